# Core ML's ops that make, rearrange, join and cut tensors.
version: 1
dialect: mil
ops:
  - op: shape
    doc: The sizes of x.
    sig: (T x) -> i32
    like: onnx.Shape
    body: return i32[x.shape]
    examples:
      - shape(f32[[1, 2, 3]]) -> i32[1, 3]

  - op: fill
    doc: A tensor of this shape with one value throughout.
    sig: (ints shape, T value=0.0) -> T
    like: onnx.ConstantOfShape
    body: return expand(reshape(value, []), shape)
    examples:
      - fill(i32[2], f32(7)) -> f32[7, 7]

  - op: range_1d
    doc: start, start + step and so on, up to but not including `end`.
    sig: (T end, T start, T step) -> T
    types: {T: [number]}
    like: onnx.Range
    body: return arange(start, end, step)
    examples:
      - range_1d(i32(7), i32(1), i32(2)) -> i32[1, 3, 5]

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
      return squeeze(x, [a for a of resolve_axes(axes, x.rank) if not known(x.shape[a]) or x.shape[a] == 1])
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

  - op: slice_by_index
    doc: >-
      Python's begin:end:stride on each axis. The masks leave out a bound, or pick the single
      position `begin`.
    sig: >-
      (T x, ints begin, ints end; ints? stride, ints? begin_mask, ints? end_mask, ints?
      squeeze_mask) -> T
    like: onnx.Slice
    body: |
      rank = x.rank
      check len(begin) == rank and len(end) == rank, "begin and end need a value for each of ", rank, " axes"
      step, picked = per_axis(stride, rank, 1, "stride"), per_axis(squeeze_mask, rank, 0, "squeeze_mask")
      from_start, to_end = per_axis(begin_mask, rank, 0, "begin_mask"), per_axis(end_mask, rank, 0, "end_mask")
      for a in rank:
        if picked[a]: x = narrow(x, a, 0 if from_start[a] else wrap(begin[a], x.shape[a]), 1)
        else: x = slice(x, a, none if from_start[a] else begin[a], none if to_end[a] else end[a], step[a])
      return squeeze(x, [a for a in rank if picked[a]])
    examples:
      - slice_by_index(f32[[1, 2], [3, 4]], begin=[-1, 1], end=[0, 0], end_mask=[0, 1], squeeze_mask=[1, 0]) -> f32[4]

  - op: slice_by_size
    doc: So many elements from `begin` on along each axis. A size of -1 runs to the end.
    sig: (T x, ints begin, ints size) -> T
    like: onnx.Slice
    body: |
      check len(begin) == x.rank and len(size) == x.rank, "begin and size need a value for each axis"
      for a in x.rank:
        start = begin[a] + x.shape[a] if begin[a] < 0 else begin[a]
        x = narrow(x, a, start, x.shape[a] - start if size[a] == -1 else size[a])
      return x
    examples:
      - slice_by_size(f32[[1, 2], [3, 4]], begin=[1, 0], size=[-1, 1]) -> f32[[3]]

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

  - op: gather
    doc: >-
      The slices along an axis that the indices name. They are always checked, and a negative one
      counts from the back.
    sig: (T x, Index indices; int axis=0, int batch_dims=0, bool validate_indices=false) -> T
    like: onnx.Gather
    body: |
      check batch_dims == 0, "batch_dims is not supported"
      return gather(x, indices, axis)
    examples:
      - gather(f32[5, 6, 7], i32[2, 0]) -> f32[7, 5]

  - op: pixel_shuffle
    doc: Moves channels into square blocks, as PyTorch does.
    sig: (T x; int upscale_factor) -> T
    like: onnx.DepthToSpace
    body: return depth_to_space(x, upscale_factor, true)
    examples:
      - pixel_shuffle(f32[[[[1]], [[2]], [[3]], [[4]]]], upscale_factor=2) -> f32[[[[1, 2], [3, 4]]]]

  - op: upsample_bilinear
    doc: Scales the last two axes by linear interpolation.
    sig: >-
      (T x; float scale_factor_height=1.0, float scale_factor_width=1.0, bool align_corners=true,
      bool? half_pixel_centers) -> T
    types: {T: [float]}
    like: onnx.Resize
    body: |
      sizes = i64(floor(f32(x.shape[-2:]) * f32([scale_factor_height, scale_factor_width])))
      is_centred = not align_corners if half_pixel_centers == none else half_pixel_centers
      return resize_linearly(x, [-2, -1], sizes, align_corners, is_centred)
    examples:
      - upsample_bilinear(f32[[[0, 4]]], scale_factor_width=2, align_corners=false) -> f32[[[0, 1, 3, 4]]]

  - op: upsample_nearest_neighbor
    doc: Repeats each element along the last two axes, a whole number of times.
    sig: (T x; float scale_factor_height=1.0, float scale_factor_width=1.0) -> T
    like: onnx.Resize
    body: |
      factors = [scale_factor_height, scale_factor_width]
      check floor(factors) == factors and min(factors) >= 1, "only whole scale factors are supported"
      return repeat_each(repeat_each(x, x.rank - 2, i64(factors[0])), x.rank - 1, i64(factors[1]))
    examples:
      - upsample_nearest_neighbor(f32[[[1, 2]]], scale_factor_width=2) -> f32[[[1, 1, 2, 2]]]
