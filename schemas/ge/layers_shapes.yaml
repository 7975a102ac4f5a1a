# The ops of frozen TensorFlow graphs that make, rearrange, join and cut tensors.
version: 1
dialect: ge
ops:
  - op: Shape
    doc: The sizes of x.
    sig: (T x; type out_type=i32) -> tensor
    like: onnx.Shape
    body: return out_type(i64[x.shape])
    examples:
      - Shape(f32[[1, 2, 3]]) -> i32[1, 3]

  - op: Rank
    doc: The number of axes of x.
    sig: (T x) -> i32
    body: return expand(i32(x.rank), [])
    examples:
      - Rank(f32[[1, 2, 3]]) -> i32(2)

  - op: Size
    doc: The number of elements of x.
    sig: (T x; type out_type=i32) -> tensor
    like: onnx.Size
    body: return expand(out_type(x.size), [])
    examples:
      - Size(f32[[1, 2, 3]]) -> i32(3)

  - op: Fill
    doc: A tensor of this shape with one value throughout.
    sig: (ints dims, T value) -> T
    like: onnx.ConstantOfShape
    body: return expand(reshape(value, []), dims)
    examples:
      - Fill(i32[2], f32(7)) -> f32[7, 7]

  - op: ZerosLike
    doc: Zeros of the type and shape of x.
    sig: (T x) -> T
    body: return expand(T(0), x.shape)
    examples:
      - ZerosLike(f32[1, 2]) -> f32[0, 0]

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
    like: onnx.Reshape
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
    like: onnx.Squeeze
    body: return squeeze(x, none if squeeze_dims == none or len(squeeze_dims) == 0 else squeeze_dims)
    examples:
      - Squeeze(f32[[[1], [2]]], squeeze_dims=[2]) -> f32[[1, 2]]

  - op: ConcatV2
    doc: Joins tensors along the axis that the last input gives.
    sig: (tensor... x) -> tensor
    like: onnx.Concat
    body: |
      check len(x) > 1, "there is nothing to join"
      return concat(x[:-1], axis=x[-1])
    examples:
      - ConcatV2(f32[1, 2], f32[3], i32(0)) -> f32[1, 2, 3]

  - op: Pack
    doc: Joins tensors of one shape along a new axis.
    sig: (T... x; int axis=0) -> T
    body: return stack(x, axis=axis)
    examples:
      - Pack(f32[1, 2], f32[3, 4], axis=1) -> f32[[1, 3], [2, 4]]

  - op: Unpack
    doc: The `num` slices of x along an axis.
    sig: (T x; int num, int axis=0) -> T...
    body: return [squeeze(Part, [axis]) for Part of [split(x, ones(num), axis)]]
    examples:
      - Unpack(f32[[1, 2], [3, 4]], num=2, axis=1) -> f32[1, 3], f32[2, 4]

  - op: Split
    doc: Cuts an axis into equal parts.
    sig: (int axis, T x; int num_split) -> T...
    like: onnx.Split
    body: return split_exactly(x, num_split, axis)
    examples:
      - Split(i32(0), f32[1, 2, 3, 4], num_split=2) -> f32[1, 2], f32[3, 4]

  - op: SplitV
    doc: Cuts an axis into parts of these sizes, of which one may be -1.
    sig: (T x, ints sizes, int axis; int num_split) -> T...
    like: onnx.Split
    body: |
      check len(sizes) == num_split, "there are ", len(sizes), " sizes for ", num_split, " parts"
      rest = x.shape[resolve_axis(axis, x.rank)] - sum(sizes) - 1
      return split(x, [rest if size == -1 else size for size of sizes], axis)
    examples:
      - SplitV(f32[1, 2, 3], i32[1, -1], i32(0), num_split=2) -> f32[1], f32[2, 3]

  - op: Pad
    doc: Widens each axis by a row of `paddings`, with a value that is 0 by default.
    sig: (T x, ints paddings, T? value) -> T
    like: onnx.Pad
    body: |
      check paddings >= 0, "the paddings ", paddings, " include a negative one"
      return pad(x, paddings[::2], paddings[1::2], value)
    examples:
      - Pad(f32[1, 2], i32[[1, 2]]) -> f32[0, 1, 2, 0, 0]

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

  - op: MirrorPad
    doc: Like `Pad`, with a mirror image. "SYMMETRIC" repeats the edge and "REFLECT" does not.
    sig: (T x, ints paddings; str mode) -> T
    like: onnx.Pad
    body: |
      check mode in ["REFLECT", "SYMMETRIC"], "unknown mode ", mode
      check paddings >= 0, "the paddings ", paddings, " include a negative one"
      return pad(x, paddings[::2], paddings[1::2], mode="reflect" if mode == "REFLECT" else "symmetric")
    examples:
      - MirrorPad(f32[1, 2, 3], i32[[2, 1]], mode="REFLECT") -> f32[3, 2, 1, 2, 3, 2]
