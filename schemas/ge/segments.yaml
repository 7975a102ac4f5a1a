# Reductions over the slices of a tensor that share a segment id.
version: 1
dialect: ge
ops:
  - op: SegmentMax
    doc: >-
      Row s is the maximum of the rows of x whose id is s, or 0 if there are none. The ids must not
      be negative or decrease, and the last one decides the number of rows. Unless the ids are
      constant, bound that number with `--dim`.
    sig: (T x, Index segment_ids) -> T
    types: {T: &real [f16, f32, f64, integer], Index: &index [i32, i64]}
    like: none
    body: &sorted |
      Ids = ge.vector(segment_ids)
      check x.shape[:1] == Ids.shape, "x has shape ", x.shape, ", but there are ", Ids.size, " ids"
      def before(i): return i64(Ids.at([i - 1], outside=-1))
      count = before(Ids.size) + 1
      Rises[i in Ids.size] = before(i) <= i64(Ids[i]) and i64(Ids[i]) < count
      check Ids >= 0, "a segment id is negative"
      check Rises, "the segment ids decrease, or are too large"
      rows = max(count, 0)
      Starts, Lengths = buffer(i64, [rows], 0), buffer(i64, [rows], 0)
      kernel:
        for i in Ids.size:
          id = i64(Ids[i])
          if id != before(i): Starts[id] = i
          Lengths[id] = i + 1 - Starts[id]
      Y = buffer(T, [rows, x.shape[1:]])
      kernel id in rows, s in x.shape[1:]:
        var peak = least(T) if Lengths[id] > 0 else T(0)
        for j in Lengths[id]: peak = max(peak, x.at([Starts[id] + j, s]))
        Y[id, s] = peak
      return Y
    examples:
      - SegmentMax(f32[-1, -3, 4], i32[1, 1, 3]) -> f32[0, -1, 0, 4]
      - SegmentMax(f32[1, 2], i32[5, -3]) -> error "negative"

  - op: SegmentMaxD
    doc: "`SegmentMax`, with `segment_ids` as an attribute."
    sig: (T x; ints segment_ids) -> T
    types: {T: [f16, f32, i32]}
    like: none
    body: *sorted
    examples:
      - SegmentMaxD(i32[3, 9, -4], segment_ids=[0, 0, 2]) -> i32[9, 0, -4]

  - op: merge_segments
    doc: Rows that begin at `start`, into which each slice of x is merged by `combine`, unless its id is negative.
    internal: true
    sig: (T x, Index Ids, int count, str how, any start) -> T
    body: |
      check x.shape[:Ids.rank] == Ids.shape, "the ids have shape ", Ids.shape, ", which does not begin ", x.shape
      check count >= 0, "num_segments is negative"
      check i64(Ids) < count, "a segment id is out of range"
      row = x.shape[Ids.rank:]
      def updates(merge):
        kernel:
          for i in Ids.shape:
            id = i64(Ids[i])
            def value(s): return x[i, s]
            if id >= 0: merge([id], value)
      return accumulate(expand(T(start), [count, row]), how, Ids.size, updates, depth=1)

  - op: UnsortedSegmentSum
    doc: >-
      Row s is the sum of the slices of x whose id is s. The shape of the ids begins that of x. A
      negative id drops its slice, and the others must be below `num_segments`. f16 is summed in f32.
    sig: &unsorted (T x, Index segment_ids, Count num_segments) -> T
    types: &numbers {T: [f16, f32, f64, integer, complex], Index: *index, Count: *index}
    like: |
      Rows = expand(T(0), [i64(num_segments[]) + 1, x.shape[1:]])  # the last takes what is dropped
      return slice(onnx.ScatterND(Rows, unsqueeze(max(segment_ids, -1), [1]), x, "add"), 0, 0, -1)
    body: &sum return ge.merge_segments(x, segment_ids, ge.scalar(num_segments), "add", 0)
    examples:
      - UnsortedSegmentSum(i32[2, 3, 4, 5], i32[2, 0, -1, 2], i32(3)) -> i32[3, 0, 7]
      - UnsortedSegmentSum(f32[1], i32[0], i32(0)) -> error "out of range"

  - op: UnsortedSegmentSumD
    doc: "`UnsortedSegmentSum`, with `num_segments` as an attribute."
    sig: &unsorted_d (T x, i32 segment_ids; int num_segments) -> T
    types: {T: [f16, f32, i8, i32, u8]}
    like: |
      Rows = expand(T(0), [num_segments + 1, x.shape[1:]])  # the last takes what is dropped
      return slice(onnx.ScatterND(Rows, unsqueeze(max(segment_ids, -1), [1]), x, "add"), 0, 0, -1)
    body: *sum
    examples:
      - UnsortedSegmentSumD(f32[[1, 2], [3, 4]], i32[0, 0], num_segments=1) -> f32[[4, 6]]

  - op: UnsortedSegmentProd
    doc: Like `UnsortedSegmentSum`, for products. An empty segment gives 1.
    sig: *unsorted
    types: *numbers
    like: |
      Rows = expand(T(1), [i64(num_segments[]) + 1, x.shape[1:]])  # the last takes what is dropped
      return slice(onnx.ScatterND(Rows, unsqueeze(max(segment_ids, -1), [1]), x, "mul"), 0, 0, -1)
    body: &prod return ge.merge_segments(x, segment_ids, ge.scalar(num_segments), "mul", 1)
    examples:
      - UnsortedSegmentProd(i32[2, 3, 4, 5], i32[2, 0, -1, 2], i32(3)) -> i32[3, 1, 10]

  - op: UnsortedSegmentProdD
    doc: "`UnsortedSegmentProd`, with `num_segments` as an attribute."
    sig: *unsorted_d
    types: &narrower {T: [f16, f32, i16, i32]}
    like: |
      Rows = expand(T(1), [num_segments + 1, x.shape[1:]])  # the last takes what is dropped
      return slice(onnx.ScatterND(Rows, unsqueeze(max(segment_ids, -1), [1]), x, "mul"), 0, 0, -1)
    body: *prod
    examples:
      - UnsortedSegmentProdD(f32[[1, 2], [3, 4]], i32[0, 0], num_segments=1) -> f32[[3, 8]]

  - op: UnsortedSegmentMax
    doc: Like `UnsortedSegmentSum`, for maxima. Each starts at the lowest finite value of the type.
    sig: *unsorted
    types: &reals {T: *real, Index: *index, Count: *index}
    like: |
      Rows = expand(T(T.lowest), [i64(num_segments[]) + 1, x.shape[1:]])  # the last takes what is dropped
      return slice(onnx.ScatterND(Rows, unsqueeze(max(segment_ids, -1), [1]), x, "max"), 0, 0, -1)
    body: &max return ge.merge_segments(x, segment_ids, ge.scalar(num_segments), "max", T.lowest)
    examples:
      - UnsortedSegmentMax(i32[2, 3, 4, 5], i32[2, 0, -1, 2], i32(3)) -> i32[3, -2147483648, 5]

  - op: UnsortedSegmentMaxD
    doc: "`UnsortedSegmentMax`, with `num_segments` as an attribute."
    sig: *unsorted_d
    types: *narrower
    like: |
      Rows = expand(T(T.lowest), [num_segments + 1, x.shape[1:]])  # the last takes what is dropped
      return slice(onnx.ScatterND(Rows, unsqueeze(max(segment_ids, -1), [1]), x, "max"), 0, 0, -1)
    body: *max
    examples:
      - UnsortedSegmentMaxD(f32[[1, 2], [3, 4]], i32[0, 0], num_segments=1) -> f32[[3, 4]]

  - op: UnsortedSegmentMin
    doc: Like `UnsortedSegmentSum`, for minima. Each starts at the highest finite value of the type.
    sig: *unsorted
    types: *reals
    like: |
      Rows = expand(T(T.highest), [i64(num_segments[]) + 1, x.shape[1:]])  # the last takes what is dropped
      return slice(onnx.ScatterND(Rows, unsqueeze(max(segment_ids, -1), [1]), x, "min"), 0, 0, -1)
    body: &min return ge.merge_segments(x, segment_ids, ge.scalar(num_segments), "min", T.highest)
    examples:
      - UnsortedSegmentMin(i32[2, 3, 4, 5], i32[2, 0, -1, 2], i32(3)) -> i32[3, 2147483647, 2]

  - op: UnsortedSegmentMinD
    doc: "`UnsortedSegmentMin`, with `num_segments` as an attribute."
    sig: *unsorted_d
    types: *narrower
    like: |
      Rows = expand(T(T.highest), [num_segments + 1, x.shape[1:]])  # the last takes what is dropped
      return slice(onnx.ScatterND(Rows, unsqueeze(max(segment_ids, -1), [1]), x, "min"), 0, 0, -1)
    body: *min
    examples:
      - UnsortedSegmentMinD(f32[[1, 2], [3, 4]], i32[0, 0], num_segments=1) -> f32[[1, 2]]

  - op: merge_sorted
    doc: >-
      `merge_segments` for ids that do not decrease, and how many rows each segment has, shaped to broadcast.
    internal: true
    sig: (T x, Index Ids, str how, any start) -> (T, i32)
    body: |
      def before(i): return i64(Ids.at([i - 1], outside=-1))
      Rises[i in ge.vector(Ids).size] = max(before(i), 0) <= i64(Ids[i])
      check Rises, "the segment ids are negative, or decrease"
      rows = max(before(Ids.size) + 1, 0)
      Counts = ge.merge_segments(expand(i32(1), Ids.shape), Ids, rows, "add", 0)
      return ge.merge_segments(x, Ids, rows, how, start), align(Counts, x.rank, 0)

  - op: SegmentSum
    doc: Like `SegmentMax`, for sums.
    sig: (T x, Index segment_ids) -> T
    types: {T: *real, Index: *index}
    body: |
      Y, Counts = ge.merge_sorted(x, segment_ids, "add", 0)
      return Y
    examples:
      - SegmentSum(f32[2, 4, 5], i32[0, 0, 2]) -> f32[6, 0, 5]

  - op: SegmentProd
    doc: Like `SegmentMax`, for products. A segment with no rows gives 1.
    sig: (T x, Index segment_ids) -> T
    types: {T: *real, Index: *index}
    body: |
      Y, Counts = ge.merge_sorted(x, segment_ids, "mul", 1)
      return Y
    examples:
      - SegmentProd(f32[2, 4, 5], i32[0, 0, 2]) -> f32[8, 1, 5]

  - op: SegmentMean
    doc: Like `SegmentMax`, for means.
    sig: (T x, Index segment_ids) -> T
    types: {T: *real, Index: *index}
    body: |
      Y, Counts = ge.merge_sorted(x, segment_ids, "add", 0)
      return Y / T(max(Counts, 1))
    examples:
      - SegmentMean(f32[2, 4, 5], i32[0, 0, 2]) -> f32[3, 0, 5]

  - op: SegmentMin
    doc: Like `SegmentMax`, for minima.
    sig: (T x, Index segment_ids) -> T
    types: {T: *real, Index: *index}
    body: |
      Y, Counts = ge.merge_sorted(x, segment_ids, "min", inf if T.is_float else T.highest)
      return where(Counts > 0, Y, T(0))
    examples:
      - SegmentMin(f32[2, 4, 5], i32[0, 0, 2]) -> f32[2, 0, 5]

  - op: DenseBincount
    doc: >-
      For each row of x, how often each number below `size` occurs, or the sum of its weights unless those are
      empty. With `binary_output`, whether it occurs.
    sig: (Index x, int size, T weights; bool binary_output=false) -> T
    types: {T: [number]}
    body: |
      check x.rank == 1 or x.rank == 2, "x must be a vector or a matrix"
      check x >= 0, "x has a negative element"
      rows = x.shape[:-1]
      Bins[r in rows, j in x.shape[-1]] = where(i64(x[r, j]) < size, ravel(r, rows) * size + i64(x[r, j]), -1)
      Weights = expand(T(1), x.shape) if binary_output or weights.size == 0 else reshape(weights, x.shape)
      return reshape(ge.merge_segments(Weights, Bins, product(rows) * size, "max" if binary_output else "add", 0), [rows, size])
    examples:
      - DenseBincount(i32[1, 1, 5], 3, f32[2, 3, 4]) -> f32[0, 5, 0]
