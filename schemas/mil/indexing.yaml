# Core ML's ops that choose elements by position, by indices or by a condition.
version: 1
dialect: mil
ops:
  - op: slice_by_index
    doc: >-
      Python's begin:end:stride on each axis. The masks leave out a bound, or pick the single
      position `begin`.
    sig: >-
      (T x, ints begin, ints end; ints? stride, ints? begin_mask, ints? end_mask, ints?
      squeeze_mask) -> T
    like: |
      if begin_mask != none or end_mask != none or squeeze_mask != none: return none
      return onnx.Slice(x, begin, end, none, stride)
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
      - slice_by_index(f32[1, 2, 3, 4], begin=[-1], end=[0], stride=[-2]) -> f32[4, 2]

  - op: slice_by_size
    doc: So many elements from `begin` on along each axis. A size of -1 runs to the end.
    sig: (T x, ints begin, ints size) -> T
    like: onnx.Slice(x, begin, [x.shape[a] if size[a] == -1 else begin[a] + size[a] for a in x.rank])
    body: |
      check len(begin) == x.rank and len(size) == x.rank, "begin and size need a value for each axis"
      for a in x.rank:
        start = begin[a] + x.shape[a] if begin[a] < 0 else begin[a]
        x = narrow(x, a, start, x.shape[a] - start if size[a] == -1 else size[a])
      return x
    examples:
      - slice_by_size(f32[[1, 2], [3, 4]], begin=[1, 0], size=[-1, 1]) -> f32[[3]]

  - op: gather
    doc: >-
      The slices along an axis that the indices name. They are always checked, and a negative one
      counts from the back.
    sig: (T x, Index indices; int axis=0, int batch_dims=0, bool validate_indices=false) -> T
    like: onnx.Gather(x, indices, axis) if batch_dims == 0 else none
    body: |
      if batch_dims == 0: return gather(x, indices, axis)
      a, Batch = resolve_axis(axis, x.rank), x.shape[:batch_dims]
      check 0 < batch_dims and batch_dims <= a, "batch_dims must lie between 0 and the axis"
      check indices.shape[:batch_dims] == Batch, "the batch sizes differ"
      Y[b in Batch, p in x.shape[batch_dims:a], q in indices.shape[batch_dims:], s in x.shape[a+1:]] = x[
          b, p, wrap(indices[b, q], x.shape[a]), s]
      return Y
    examples:
      - gather(f32[5, 6, 7], i32[2, 0]) -> f32[7, 5]
      - gather(f32[[1, 2], [3, 4]], i32[[1], [0]], axis=1, batch_dims=1) -> f32[[2], [3]]

  - op: select
    doc: a where `cond` holds, and b elsewhere. All three broadcast.
    sig: (B cond, T a, T b) -> T
    types: {B: [bool]}
    like: onnx.Where
    body: return where(cond, a, b)
    examples:
      - select(bool[true, false], f32[1, 2], f32(9)) -> f32[1, 9]

  - op: gather_along_axis
    doc: Each index replaces its own position along an axis, and picks that element of x.
    sig: (T x, Index indices; int axis=0, bool validate_indices=false) -> T
    like: onnx.GatherElements
    body: return gather_elements(x, indices, axis)
    examples:
      - gather_along_axis(f32[[1, 2], [3, 4]], i32[[1], [0]], axis=1) -> f32[[2], [3]]

  - op: gather_nd
    doc: Each row of the indices picks a slice by the leading axes of x, after those of the batch.
    sig: (T x, Index indices; int batch_dims=0, bool validate_indices=false) -> T
    like: onnx.GatherND
    body: return gather_nd(x, indices, batch_dims)
    examples:
      - gather_nd(f32[[1, 2], [3, 4]], i32[[1, 0]]) -> f32[3]

  - op: band_part
    doc: >-
      Keeps so many diagonals below and above the main one, and zeroes the rest. A negative number
      keeps all.
    sig: (T x; int lower=-1, int upper=-1) -> T
    body: |
      def is_kept(i, j): return (lower < 0 or i - j <= lower) and (upper < 0 or j - i <= upper)
      Y[b in x.shape[:-2], i in x.shape[-2], j in x.shape[-1]] = where(is_kept(i, j), x[b, i, j], T(0))
      return Y
    examples:
      - band_part(f32[[1, 2], [3, 4]], upper=0) -> f32[[1, 0], [3, 4]]

  - op: non_zero
    doc: The coordinates of the elements that are not zero, one row for each.
    sig: (T x) -> i32
    body: return i32(transpose(onnx.NonZero(x)))
    examples:
      - non_zero(f32[[0, 2], [3, 4]]) -> i32[[0, 1], [1, 0], [1, 1]]
