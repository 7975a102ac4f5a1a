# Ops that only move elements, so keep their grid. Most are TensorFlow's, which `ge` has.
version: 1
dialect: tflite
ops:
  - op: RESHAPE
    doc: x in the shape of the second input, if that is a vector, or else in `new_shape`. One size may be -1.
    sig: (T x, Index? shape; ints? new_shape) -> T
    body: |
      if shape != none and shape.rank == 1: return ge.Reshape(x, shape)
      check new_shape != none, "it has no shape"
      return ge.Reshape(x, [] if new_shape == [0] else new_shape)
    examples:
      - RESHAPE(i8[1, 2], i32[-1, 1]) -> i8[[1], [2]]

  - op: SQUEEZE
    doc: Drops these axes of size 1, or else all such.
    sig: (T x; ints? squeeze_dims) -> T
    body: return ge.Squeeze(x, squeeze_dims)
    examples:
      - SQUEEZE(i8[[1, 2]]) -> i8[1, 2]

  - op: EXPAND_DIMS
    doc: Adds an axis of size 1.
    sig: (T x, int axis) -> T
    body: return unsqueeze(x, [axis])
    examples:
      - EXPAND_DIMS(i8[1, 2], -1) -> i8[[1], [2]]

  - op: TRANSPOSE
    doc: Puts the axes in this order.
    sig: (T x, ints perm) -> T
    body: return transpose(x, perm)
    examples:
      - TRANSPOSE(i8[[1, 2]], i32[1, 0]) -> i8[[1], [2]]

  - op: SHAPE
    doc: The sizes of the axes of x.
    sig: (T x; type y_type=i32) -> tensor
    body: return y_type[x.shape]
    examples:
      - SHAPE(i8[[1, 2]]) -> i32[1, 2]

  - op: BROADCAST_TO
    doc: x, broadcast to a shape.
    sig: (T x, ints shape) -> T
    body: return ge.BroadcastTo(x, shape)
    examples:
      - BROADCAST_TO(i8[7], i32[2]) -> i8[7, 7]

  - op: BROADCAST_ARGS
    doc: The shape that two shapes broadcast to.
    sig: (Index a, Index b) -> Index
    body: return Index[broadcast(tflite.integers(a), tflite.integers(b))]
    examples:
      - BROADCAST_ARGS(i32[2, 1], i32[3]) -> i32[2, 3]

  - op: integers
    internal: true
    doc: The elements of a tensor, as sizes.
    sig: (ints items) -> ints
    body: return items
    examples:
      - i64[integers(i32[2, 1])] -> i64[2, 1]

  - op: FILL
    doc: A tensor of this shape, filled with one value.
    sig: (ints shape, T value) -> T
    body: return expand(reshape(value, []), shape)
    examples:
      - FILL(i32[2], f32(7)) -> f32[7, 7]

  - op: ZEROS_LIKE
    doc: Zeros of the shape and type of x.
    sig: (T x) -> T
    body: return expand(T(0), x.shape)
    examples:
      - ZEROS_LIKE(f32[1, 2]) -> f32[0, 0]

  - op: RANGE
    doc: The numbers from `start` on, in steps of `delta`, short of `limit`.
    sig: (T start, T limit, T delta) -> T
    body: return ge.Range(start, limit, delta)
    examples:
      - RANGE(i32(1), i32(6), i32(2)) -> i32[1, 3, 5]

  - op: TILE
    doc: x, repeated along each axis.
    sig: (T x, ints repeats) -> T
    body: return tile(x, repeats)
    examples:
      - TILE(i8[1, 2], i32[2]) -> i8[1, 2, 1, 2]

  - op: REVERSE_V2
    doc: Reverses x along these axes.
    sig: (T x, ints axes) -> T
    body: |
      for a of resolve_axes(axes, x.rank): x = slice(x, a, step=-1)
      return x
    examples:
      - REVERSE_V2(i8[1, 2], i32[0]) -> i8[2, 1]

  - op: PADV2
    doc: Widens each axis by a row of `paddings`, with a value that by default stands for 0.
    sig: &pad (T x, ints paddings, T? value; floats? y_grid) -> T
    body: return ge.Pad(x, paddings, reshape(value, []) if value != none else T(0 if y_grid == none else y_grid[1]))
    examples:
      - PADV2(i8[1], i32[[1, 0]], i8[7]) -> i8[7, 1]

  - op: PAD
    doc: The same as `PADV2`.
    sig: *pad
    body: return tflite.PADV2(x, paddings, value, y_grid)
    examples:
      - PAD(i8[1], i32[[1, 0]], y_grid=[0.5, 3]) -> i8[3, 1]

  - op: MIRROR_PAD
    doc: Like `PAD`, with a mirror image. "SYMMETRIC" repeats the edge and "REFLECT" does not.
    sig: (T x, ints paddings; str mode="REFLECT") -> T
    body: return ge.MirrorPad(x, paddings, mode)
    examples:
      - MIRROR_PAD(i8[1, 2], i32[[1, 0]]) -> i8[2, 1, 2]

  - op: CONCATENATION
    doc: Joins the inputs along an axis. Only u8 may have other grids than the result's, and is then rescaled.
    sig: (T... x; int axis=0, str activation="NONE", floats? x_grid, floats? y_grid) -> T
    body: |
      check activation == "NONE", "a fused activation is not supported here"
      def regridded(j):
        if T != u8 or x_grid == none or x_grid[2 * j:2 * j + 2] == y_grid: return x[j]
        scale, zero = tflite.grid(x_grid[2 * j:2 * j + 2])
        ratio = scale * (1 / tflite.grid(y_grid))
        def moved(q): return u8(tflite.round_away(f32(q) * ratio + f32(-zero) * ratio) + y_grid[1])
        return tflite.by_table(x[j], moved)
      return concat([regridded(j) for j in len(x)], axis=axis)
    examples:
      - CONCATENATION(u8[4], u8[4], x_grid=[1, 0, 2, 1], y_grid=[1, 0]) -> u8[4, 6]

  - op: PACK
    doc: Stacks the inputs along a new axis.
    sig: (T... x; int axis=0) -> T
    body: return stack(x, axis=axis)
    examples:
      - PACK(i8[1], i8[2]) -> i8[[1], [2]]

  - op: UNPACK
    doc: The `num` slices of x along an axis, without that axis.
    sig: (T x; int num, int axis=0) -> T...
    body: return ge.Unpack(x, num, axis)
    examples:
      - UNPACK(i8[[1], [2]], num=2) -> i8[1], i8[2]

  - op: SPLIT
    doc: Cuts x into equal parts along an axis.
    sig: (int axis, T x; int num_splits) -> T...
    body: return split_exactly(x, num_splits, axis)
    examples:
      - SPLIT(0, i8[1, 2], num_splits=2) -> i8[1], i8[2]

  - op: SPLIT_V
    doc: Cuts x into parts of these sizes along an axis. One size may be -1.
    sig: (T x, ints sizes, int axis; int num_splits) -> T...
    body: return ge.SplitV(x, sizes, axis, num_splits)
    examples:
      - SPLIT_V(i8[1, 2, 3], i32[1, -1], 0, num_splits=2) -> i8[1], i8[2, 3]

  - op: SLICE
    doc: A block of x. A size of -1 reaches the end.
    sig: (T x, Index begin, Index size) -> T
    body: |
      first, count = tflite.integers(ge.vector(begin)), tflite.integers(ge.vector(size))
      check len(first) == x.rank and len(count) == x.rank, "the beginning and the size do not fit rank ", x.rank
      check all((0 <= first) & (first <= x.shape) & (-1 <= count) & (count <= x.shape)), "cannot take ", count, " from position ", first, " of ", x.shape
      # The clamps change nothing, but bound a size that comes from the data, as in a Keras RNN's loop.
      return ge.window(x, min(max(first, 0), x.shape), min(max(count, -1), x.shape))
    examples:
      - SLICE(i8[1, 2, 3], i32[1], i32[-1]) -> i8[2, 3]

  - op: STRIDED_SLICE
    doc: As `ge.StridedSlice`. With `offset`, each end counts from its beginning.
    sig: >-
      (T x, Index begin, Index end, Index strides; int begin_mask=0, int end_mask=0, int ellipsis_mask=0,
      int new_axis_mask=0, int shrink_axis_mask=0, bool offset=false) -> T
    body: return ge.StridedSlice(x, begin, begin + end if offset else end, strides, begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)
    examples:
      - STRIDED_SLICE(i8[1, 2, 3], i32[1], i32[1], i32[1], offset=true) -> i8[2]

  - op: DYNAMIC_UPDATE_SLICE
    doc: x with a block replaced. A start is moved as far as it takes for the block to fit.
    sig: (T x, T update, Index starts) -> T
    body: |
      check update.rank == x.rank and starts.shape == [x.rank] and all(update.shape <= x.shape), "the block does not fit"
      first = min(max(tflite.integers(starts), 0), x.shape - update.shape)
      Y[i in x.shape] = update.at(i - first) if all((first <= i) & (i < first + update.shape)) else x[i]
      return Y
    examples:
      - DYNAMIC_UPDATE_SLICE(i8[1, 2, 3], i8[8, 9], i32[5]) -> i8[1, 8, 9]

  - op: GATHER
    doc: The slices of x at these indices along an axis. The first `batch_dims` axes of the two go together.
    sig: (T x, Index indices; int axis=0, int batch_dims=0) -> T
    body: |
      a, b = resolve_axis(axis, x.rank), batch_dims + (indices.rank if batch_dims < 0 else 0)
      check 0 <= b <= a and x.shape[:b] == indices.shape[:b], "the batch axes do not agree"
      Y[n in x.shape[:b], p in x.shape[b:a], i in indices.shape[b:], s in x.shape[a + 1:]] = x[n, p, indices[n, i], s]
      return Y
    examples:
      - GATHER(i8[[1, 2], [3, 4]], i32[1, 0], axis=1, batch_dims=1) -> i8[2, 3]

  - op: GATHER_ND
    doc: The slices of x that the rows of `indices` point to.
    sig: (T x, Index indices) -> T
    body: return ge.GatherNd(x, indices)
    examples:
      - GATHER_ND(i8[[1, 2], [3, 4]], i32[[1, 0]]) -> i8[3]

  - op: EMBEDDING_LOOKUP
    doc: The rows of w at these indices, dequantised if the result is f32.
    sig: (Index indices, T w; f32? w_scales, ints w_zeros=[0], int w_axis=0, type? y_type) -> tensor
    body: return tflite.GATHER(tflite.DEQUANTIZE(w, w_scales, [0], w_axis) if y_type == f32 and T != f32 else w, indices)
    examples:
      - EMBEDDING_LOOKUP(i32[1], i8[[1], [4]], w_scales=[1, 0.5], y_type=f32) -> f32[[2]]

  - op: ONE_HOT
    doc: Adds an axis of size `depth`, which holds `on` where x points and `off` elsewhere.
    sig: (Index x, i32 depth, T on, T off; int axis=-1) -> T
    body: return ge.OneHot(x, depth, on, off, axis)
    examples:
      - ONE_HOT(i32[1], i32(2), f32(5), f32(0)) -> f32[[0, 5]]

  - op: SPACE_TO_DEPTH
    doc: Moves each square block of pixels into the channels.
    sig: (T x; int block_size) -> T
    body: return channels_last(space_to_depth(channels_first(x), block_size))
    examples:
      - SPACE_TO_DEPTH(i8[[[[1], [2]], [[3], [4]]]], block_size=2) -> i8[[[[1, 2, 3, 4]]]]

  - op: DEPTH_TO_SPACE
    doc: The inverse of `SPACE_TO_DEPTH`.
    sig: (T x; int block_size) -> T
    body: return channels_last(depth_to_space(channels_first(x), block_size))
    examples:
      - DEPTH_TO_SPACE(i8[[[[1, 2, 3, 4]]]], block_size=2) -> i8[[[[1], [2]], [[3], [4]]]]

  - op: SPACE_TO_BATCH_ND
    doc: Pads the spatial axes, then moves each place within a block to a batch of its own.
    sig: (T x, ints block, ints paddings; floats? y_grid) -> T
    body: |
      Padded = tflite.PAD(x, [0, 0, paddings, zeros(2 * max(x.rank - len(block) - 1, 0))], none, y_grid)
      return ge.SpaceToBatchND(Padded, block, 0 * paddings)
    examples:
      - SPACE_TO_BATCH_ND(i8[[[1]]], i32[2], i32[[0, 1]], y_grid=[1, 3]) -> i8[[[1]], [[3]]]

  - op: BATCH_TO_SPACE_ND
    doc: The inverse of `SPACE_TO_BATCH_ND`.
    sig: (T x, ints block, ints crops) -> T
    body: return ge.BatchToSpaceND(x, block, crops)
    examples:
      - BATCH_TO_SPACE_ND(i8[[[1]], [[3]]], i32[2], i32[[0, 1]]) -> i8[[[1]]]
