# TensorFlow's ops that reshape, reorder or pad one tensor, or give it unchanged.
version: 1
dialect: ge
ops:
  - op: Identity
    doc: x itself.
    sig: (T x) -> T
    like: onnx.Identity
    body: return x
    examples:
      - Identity(i32[1, 2]) -> i32[1, 2]

  - op: IdentityN
    doc: The inputs themselves.
    sig: (tensor... x) -> tensor...
    like: return [onnx.Identity(part) for part of x]
    body: return x
    examples:
      - IdentityN(f32[1], i32[2]) -> f32[1], i32[2]

  - op: BroadcastTo
    doc: x, stretched to this shape.
    sig: (T x, ints shape) -> T
    like: onnx.Expand
    body: |
      check broadcast(x.shape, shape) == shape, "shape ", x.shape, " does not broadcast to ", shape
      return expand(x, shape)
    examples:
      - BroadcastTo(f32[1, 2], i32[2, 2]) -> f32[[1, 2], [1, 2]]

  - op: Reshape
    doc: x with another shape, in which one size may be -1.
    sig: (T x, ints shape) -> T
    like: onnx.Reshape(x, shape, allowzero=true)
    body: return infer_reshape(x, shape)
    examples:
      - Reshape(f32[[1, 2], [3, 4]], i32[-1]) -> f32[1, 2, 3, 4]

  - op: Transpose
    doc: Axis i of the result is axis perm[i] of x.
    sig: (T x, ints perm) -> T
    like: onnx.Transpose
    body: return transpose(x, perm)
    examples:
      - Transpose(f32[[1, 2], [3, 4]], i32[1, 0]) -> f32[[1, 3], [2, 4]]

  - op: ExpandDims
    doc: Inserts an axis of size 1.
    sig: (T x, int axis) -> T
    like: onnx.Unsqueeze
    body: return unsqueeze(x, [axis])
    examples:
      - ExpandDims(f32[1, 2], i32(-1)) -> f32[[1], [2]]

  - op: Squeeze
    doc: Removes axes of size 1, by default all.
    sig: (T x; ints? squeeze_dims) -> T
    like: onnx.Squeeze(x, squeeze_dims)
    body: return squeeze(x, none if squeeze_dims == none or len(squeeze_dims) == 0 else squeeze_dims)
    examples:
      - Squeeze(f32[[[1], [2]]], squeeze_dims=[2]) -> f32[[1, 2]]

  - op: Pad
    doc: Widens each axis by a row of `paddings`, with a value that is 0 by default.
    sig: (T x, ints paddings, T? value) -> T
    like: onnx.Pad(x, [paddings[::2], paddings[1::2]], value)
    body: |
      check paddings >= 0, "the paddings ", paddings, " include a negative one"
      return pad(x, paddings[::2], paddings[1::2], value)
    examples:
      - Pad(f32[1, 2], i32[[1, 2]]) -> f32[0, 1, 2, 0, 0]

  - op: MirrorPad
    doc: Like `Pad`, with a mirror image. "SYMMETRIC" repeats the edge and "REFLECT" does not.
    sig: (T x, ints paddings; str mode) -> T
    like: onnx.Pad(x, [paddings[::2], paddings[1::2]], mode="reflect") if mode == "REFLECT" else none
    body: |
      check mode in ["REFLECT", "SYMMETRIC"], "unknown mode ", mode
      check paddings >= 0, "the paddings ", paddings, " include a negative one"
      return pad(x, paddings[::2], paddings[1::2], mode="reflect" if mode == "REFLECT" else "symmetric")
    examples:
      - MirrorPad(f32[1, 2, 3], i32[[2, 1]], mode="REFLECT") -> f32[3, 2, 1, 2, 3, 2]

  - op: SpaceToBatchND
    doc: Pads the spatial axes, then moves each place within a block to a batch of its own.
    sig: (T x, ints block, ints paddings) -> T
    body: |
      rank = len(block)
      P = ge.Pad(x, [0, 0, paddings, zeros(2 * max(x.rank - rank - 1, 0))])
      sizes = P.shape[1:1 + rank]
      check min(block) > 0 and sizes % block == zeros(rank), "blocks of ", block, " do not tile ", sizes
      Y[k in block, n in x.shape[0], o in sizes // block, s in x.shape[1 + rank:]] = P[n, o * block + k, s]
      return reshape(Y, [product(block) * x.shape[0], Y.shape[1 + rank:]])
    examples:
      - SpaceToBatchND(f32[[1, 2, 3]], i32[2], i32[[1, 0]]) -> f32[[0, 2], [1, 3]]

  - op: BatchToSpaceND
    doc: The inverse of `SpaceToBatchND`, which crops where that pads.
    sig: (T x, ints block, ints crops) -> T
    body: |
      rank = len(block)
      check x.rank > rank and len(crops) == 2 * rank and min(crops) >= 0, "the block and the crops do not fit shape ", x.shape
      check min(block) > 0 and x.shape[0] % product(block) == 0, "the batch does not fill blocks of ", block
      N, first = x.shape[0] // product(block), crops[::2]
      X = reshape(x, [block, N, x.shape[1:]])
      Y[n in N, i in x.shape[1:1 + rank] * block - first - crops[1::2], s in x.shape[1 + rank:]] = X[
          (i + first) % block, n, (i + first) // block, s]
      return Y
    examples:
      - BatchToSpaceND(f32[[0, 2], [1, 3]], i32[2], i32[[1, 0]]) -> f32[[1, 2, 3]]

  - op: DepthToSpace
    doc: Moves channels into square blocks of pixels.
    sig: (T x; int block_size, str data_format="NHWC") -> T
    body: |
      is_last = is_channels_last(data_format)
      return channels_last(depth_to_space(channels_first(x, is_last), block_size), is_last)
    examples:
      - DepthToSpace(f32[[[[1, 2, 3, 4]]]], block_size=2) -> f32[[[[1], [2]], [[3], [4]]]]

  - op: SpaceToDepth
    doc: The inverse of `DepthToSpace`.
    sig: (T x; int block_size, str data_format="NHWC") -> T
    body: |
      is_last = is_channels_last(data_format)
      return channels_last(space_to_depth(channels_first(x, is_last), block_size), is_last)
    examples:
      - SpaceToDepth(f32[[[[1], [2]], [[3], [4]]]], block_size=2) -> f32[[[[1, 2, 3, 4]]]]

  - op: Roll
    doc: Moves the elements along each axis by its shift; those that leave at one end enter at the other.
    sig: (T x, ints shift, ints axis) -> T
    body: |
      check len(shift) == len(axis), "there must be one shift for each axis"
      moves = zeros(x.rank)
      for j in len(axis):
        a = resolve_axis(axis[j], x.rank)
        moves[a] = moves[a] + shift[j]
      Y[i in x.shape] = x.at((i - moves) % max(x.shape, 1))
      return Y
    examples:
      - Roll(i32[1, 2, 3], i32(1), i32(0)) -> i32[3, 1, 2]

  - op: ReverseSequence
    doc: Reverses the first `lengths[b]` elements along `seq_dim`, for each b along `batch_dim`.
    sig: (T x, Index lengths; int seq_dim, int batch_dim=0) -> T
    body: |
      s, b = resolve_axis(seq_dim, x.rank), resolve_axis(batch_dim, x.rank)
      check s != b and lengths.shape == [x.shape[b]], "the axes must differ, and each row have a length"
      check (lengths >= 0) & (i64(lengths) <= x.shape[s]), "a length is out of range"
      def source(t, length): return where(t < length, length - 1 - t, t)
      Y[i in x.shape] = x.at([i[:s], source(i[s], i64(lengths[i[b]])), i[s+1:]])
      return Y
    examples:
      - ReverseSequence(i32[[1, 2, 3]], i32[2], seq_dim=1) -> i32[[2, 1, 3]]

  - op: MatrixBandPart
    doc: Zeroes what lies more than `lower` below the diagonal or `upper` above it. A negative bound keeps that side.
    sig: (T x, Index lower, Index upper) -> T
    body: |
      check x.rank >= 2, "x must have rank 2 or more"
      Lower, Upper = [i64(reshape(ge.scalar(V), [])) for V of [lower, upper]]
      def within(distance, bound): return bound < 0 or distance <= bound
      Y[i in x.shape] = where(within(i[-2] - i[-1], Lower[]) and within(i[-1] - i[-2], Upper[]), x[i], T(0))
      return Y
    examples:
      - MatrixBandPart(i32[[1, 2], [3, 4]], i32(-1), i32(0)) -> i32[[1, 0], [3, 4]]
