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

  - op: select
    doc: a where `cond` holds, and b elsewhere. All three broadcast.
    sig: (B cond, T a, T b) -> T
    types: {B: [bool]}
    like: onnx.Where
    body: return where(cond, a, b)
    examples:
      - select(bool[true, false], f32[1, 2], f32(9)) -> f32[1, 9]
