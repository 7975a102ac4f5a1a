# Core ML's ops that rearrange, join and cut tensors.
version: 1
dialect: mil
ops:
  - op: identity
    doc: x itself.
    sig: (T x) -> T
    like: onnx.Identity
    body: return x
    examples:
      - identity(i32[1, 2]) -> i32[1, 2]

  - op: reshape
    doc: >-
      x with another shape. A size of -1 takes what is left, and 0 copies the size that is as far
      from the back of x, or is 1 if there is none.
    sig: (T x, ints shape) -> T
    like: none if 0 in shape else onnx.Reshape(x, shape)
    body: |
      old = [ones(len(shape)), x.shape][x.rank:]
      return infer_reshape(x, [where(shape[a] == 0, old[a], shape[a]) for a in len(shape)])
    examples:
      - reshape(f32[[1, 2], [3, 4]], shape=[-1, 1, 0]) -> f32[[[1, 2]], [[3, 4]]]
      - reshape(f32[[1, 2], [3, 4]], shape=[1, -1]) -> f32[[1, 2, 3, 4]]

  - op: transpose
    doc: Axis i of the result is axis perm[i] of x.
    sig: (T x, ints perm) -> T
    like: onnx.Transpose(x, wrap(perm, x.rank))
    body: return transpose(x, perm)
    examples:
      - transpose(f32[[1, 2], [3, 4]], perm=[-1, 0]) -> f32[[1, 3], [2, 4]]

  - op: expand_dims
    doc: Inserts axes of size 1 at these positions of the result.
    sig: (T x, ints axes) -> T
    like: onnx.Unsqueeze
    body: return unsqueeze(x, axes)
    examples:
      - expand_dims(f32[1, 2], axes=[-1]) -> f32[[1], [2]]

  - op: squeeze
    doc: Removes those of the axes, by default all, whose size is 1.
    sig: (T x, ints? axes) -> T
    like: onnx.Squeeze(x, none if axes == none else [a for a of axes if x.shape[a] == 1])
    body: |
      if axes == none: return squeeze(x)
      return squeeze(x, [a for a of resolve_axes(axes, x.rank) if is_single(x.shape[a])])
    examples:
      - squeeze(f32[[1], [2]], axes=[0, 1]) -> f32[1, 2]

  - op: tile
    doc: Repeats the whole of x along each axis.
    sig: (T x, ints reps) -> T
    like: onnx.Tile
    body: return tile(x, reps)
    examples:
      - tile(f32[1, 2], reps=[2]) -> f32[1, 2, 1, 2]

  - op: concat
    doc: Joins tensors along an axis. With `interleave` they take turns, a slice at a time.
    sig: (T... values; int axis, bool interleave=false) -> T
    like: none if interleave else onnx.Concat(values, axis=axis)
    body: |
      if not interleave: return concat(values, axis=axis)
      a = resolve_axis(axis, values[0].rank)
      Y = stack(values, axis=a + 1)
      return reshape(Y, [Y.shape[:a], Y.shape[a] * len(values), Y.shape[a+2:]])
    examples:
      - concat(f32[1, 2], f32[3], axis=0) -> f32[1, 2, 3]
      - concat(f32[1, 2], f32[3, 4], axis=0, interleave=true) -> f32[1, 3, 2, 4]

  - op: stack
    doc: Joins tensors of one shape along a new axis.
    sig: (T... values; int axis) -> T
    body: return stack(values, axis=axis)
    examples:
      - stack(f32[1, 2], f32[3, 4], axis=1) -> f32[[1, 3], [2, 4]]

  - op: split
    doc: Cuts an axis into parts of these sizes, or into so many equal ones.
    sig: (T x; int axis, int? num_splits, ints? split_sizes) -> T...
    like: onnx.Split(x, split_sizes, axis, num_splits)
    body: |
      if split_sizes != none: return split(x, split_sizes, axis)
      return split_exactly(x, output_count if num_splits == none else num_splits, axis)
    examples:
      - split(f32[1, 2, 3], axis=0, split_sizes=[1, 2]) -> f32[1], f32[2, 3]

  - op: pad
    doc: Widens the last axes, each by a pair of `pad`, in mode "constant", "reflect" or "replicate".
    sig: (T x, ints pad; str mode="constant", T? constant_val) -> T
    like: onnx.Pad(x, [pad[::2], pad[1::2]], constant_val, range(-len(pad) // 2, 0), "edge" if mode == "replicate" else mode)
    body: |
      check len(pad) % 2 == 0 and len(pad) <= 2 * x.rank, "the pads do not fit rank ", x.rank
      pairs = [zeros(2 * x.rank - len(pad)), pad]
      return pad(x, pairs[::2], pairs[1::2], constant_val, "edge" if mode == "replicate" else mode)
    examples:
      - pad(f32[[1, 2]], pad=[1, 2], mode="replicate") -> f32[[1, 1, 2, 2, 2]]

  - op: pixel_shuffle
    doc: Moves channels into square blocks, as PyTorch does.
    sig: (T x; int upscale_factor) -> T
    like: onnx.DepthToSpace(x, upscale_factor, "CRD")
    body: return depth_to_space(x, upscale_factor, true)
    examples:
      - pixel_shuffle(f32[[[[1]], [[2]], [[3]], [[4]]]], upscale_factor=2) -> f32[[[[1, 2], [3, 4]]]]

  - op: flatten2d
    doc: A matrix whose rows run over the axes before `axis`, and its columns over the rest.
    sig: (T x; int axis=1) -> T
    like: onnx.Flatten
    body: return flatten(x, axis)
    examples:
      - flatten2d(f32[[[1], [2]]]) -> f32[[1, 2]]

  - op: reshape_like
    doc: x with a shape that is joined from a slice of each other tensor's shape.
    sig: (tensor... ref_tensors; T x, ints begins, ints ends, ints end_masks) -> T
    body: |
      def sizes(i): return ref_tensors[i].shape[begins[i]:ref_tensors[i].rank if end_masks[i] else ends[i]]
      return reshape(x, [sizes(i) for i in len(ref_tensors)])
    examples:
      - reshape_like(f32[[0], [0]], x=f32[1, 2], begins=[0], ends=[0], end_masks=[1]) -> f32[[1], [2]]

  - op: reverse
    doc: Reverses the axes, by default all.
    sig: (T x, ints? axes) -> T
    body: |
      for a of range(x.rank) if axes == none else axes: x = slice(x, a, none, none, -1)
      return x
    examples:
      - reverse(f32[[1, 2], [3, 4]], axes=[1]) -> f32[[2, 1], [4, 3]]

  - op: reverse_sequence
    doc: Reverses the first steps of each row of the batch, as many as its length.
    sig: (T x, Index lengths; int seq_axis=0, int batch_axis=0) -> T
    body: |
      time, batch = resolve_axis(seq_axis, x.rank), resolve_axis(batch_axis, x.rank)
      check lengths.shape == [x.shape[batch]], "there must be one length for each row of the batch"
      check (lengths >= 0) & (i64(lengths) <= x.shape[time]), "a length is out of range"
      def source(t, length): return length - 1 - t if t < length else t
      Y[i in x.shape] = x.at([i[:time], source(i[time], i64(lengths[i[batch]])), i[time+1:]])
      return Y
    examples:
      - reverse_sequence(f32[[1, 2, 3]], i32[2], seq_axis=1) -> f32[[2, 1, 3]]

  - op: sliding_windows
    doc: Replaces an axis by two, which run over its windows and within each.
    sig: (T x; int axis, int size, int stride=1) -> T
    body: |
      a = resolve_axis(axis, x.rank)
      check stride > 0 and 0 < size and size <= x.shape[a], "the windows do not fit an axis of ", x.shape[a]
      Y[p in x.shape[:a], w in (x.shape[a] - size) // stride + 1, k in size, s in x.shape[a+1:]] = x[p, w * stride + k, s]
      return Y
    examples:
      - sliding_windows(f32[1, 2, 3], axis=0, size=2) -> f32[[1, 2], [2, 3]]

  - op: crop
    doc: Cuts a pair of margins off each of the last two axes.
    sig: (T x; ints crop_height, ints crop_width) -> T
    body: |
      x = narrow(x, -2, crop_height[0], x.shape[-2] - sum(crop_height))
      return narrow(x, -1, crop_width[0], x.shape[-1] - sum(crop_width))
    examples:
      - crop(f32[[[1, 2, 3], [4, 5, 6]]], crop_height=[1, 0], crop_width=[0, 1]) -> f32[[[4, 5]]]

  - op: pixel_unshuffle
    doc: The inverse of `pixel_shuffle`.
    sig: (T x; int downscale_factor) -> T
    body: return space_to_depth(x, downscale_factor, true)
    examples:
      - pixel_unshuffle(f32[[[[1, 2], [3, 4]]]], downscale_factor=2) -> f32[[[[1]], [[2]], [[3]], [[4]]]]

  - op: depth_to_space
    doc: Moves channels into square blocks, as TensorFlow does.
    sig: (T x; int block_size) -> T
    like: onnx.DepthToSpace(x, block_size)
    body: return depth_to_space(x, block_size)
    examples:
      - depth_to_space(f32[[[[1]], [[2]], [[3]], [[4]]]], block_size=2) -> f32[[[[1, 2], [3, 4]]]]

  - op: space_to_depth
    doc: The inverse of `depth_to_space`.
    sig: (T x; int block_size) -> T
    like: onnx.SpaceToDepth(x, block_size)
    body: return space_to_depth(x, block_size)
    examples:
      - space_to_depth(f32[[[[1, 2], [3, 4]]]], block_size=2) -> f32[[[[1]], [[2]], [[3]], [[4]]]]

  - op: space_to_batch
    doc: >-
      Pads the last two axes of [N, C, H, W], then moves each place within a block to a batch of its
      own.
    sig: (T x, ints block_shape, ints paddings) -> T
    body: return ge.SpaceToBatchND(x, [1, block_shape], [0, 0, paddings])
    examples:
      - space_to_batch(f32[[[[1, 2, 3]]]], [1, 2], [0, 0, 0, 1]) -> f32[[[[1, 3]]], [[[2, 0]]]]

  - op: batch_to_space
    doc: The inverse of `space_to_batch`, which crops where that pads.
    sig: (T x, ints block_shape, ints crops) -> T
    body: return ge.BatchToSpaceND(x, [1, block_shape], [0, 0, crops])
    examples:
      - batch_to_space(f32[[[[1, 3]]], [[[2, 0]]]], [1, 2], [0, 0, 0, 1]) -> f32[[[[1, 2, 3]]]]

  - op: read_state
    doc: What a state holds. The reader follows each `write_state`, and passes the latest value.
    sig: (T input) -> T
    body: return input
    examples:
      - read_state(f16[1, 2]) -> f16[1, 2]
