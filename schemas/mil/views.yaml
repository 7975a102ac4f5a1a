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
    like: onnx.Reshape
    body: |
      old = [ones(len(shape)), x.shape][x.rank:]
      return infer_reshape(x, [where(shape[a] == 0, old[a], shape[a]) for a in len(shape)])
    examples:
      - reshape(f32[[1, 2], [3, 4]], shape=[-1, 1, 0]) -> f32[[[1, 2]], [[3, 4]]]

  - op: transpose
    doc: Axis i of the result is axis perm[i] of x.
    sig: (T x, ints perm) -> T
    like: onnx.Transpose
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
    like: onnx.Squeeze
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
    like: onnx.Concat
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
    like: onnx.Split
    body: |
      if split_sizes != none: return split(x, split_sizes, axis)
      return split_exactly(x, output_count if num_splits == none else num_splits, axis)
    examples:
      - split(f32[1, 2, 3], axis=0, split_sizes=[1, 2]) -> f32[1], f32[2, 3]

  - op: pad
    doc: Widens the last axes, each by a pair of `pad`, in mode "constant", "reflect" or "replicate".
    sig: (T x, ints pad; str mode="constant", T? constant_val) -> T
    like: onnx.Pad
    body: |
      check len(pad) % 2 == 0 and len(pad) <= 2 * x.rank, "the pads do not fit rank ", x.rank
      pairs = [zeros(2 * x.rank - len(pad)), pad]
      return pad(x, pairs[::2], pairs[1::2], constant_val, "edge" if mode == "replicate" else mode)
    examples:
      - pad(f32[[1, 2]], pad=[1, 2], mode="replicate") -> f32[[1, 1, 2, 2, 2]]

  - op: pixel_shuffle
    doc: Moves channels into square blocks, as PyTorch does.
    sig: (T x; int upscale_factor) -> T
    like: onnx.DepthToSpace
    body: return depth_to_space(x, upscale_factor, true)
    examples:
      - pixel_shuffle(f32[[[[1]], [[2]], [[3]], [[4]]]], upscale_factor=2) -> f32[[[[1, 2], [3, 4]]]]
