# Gathers, scatters, row updates and selection by a condition. Only row updates take negative indices.
version: 1
dialect: ge
ops:
  - op: GatherV2
    doc: >-
      Replaces an axis of x by the axes of `indices`, taking the slices that they name. None may be negative.
      The two share their first `batch_dims` axes.
    sig: (T x, Index indices, Axis axis; int batch_dims=0) -> T
    types: {T: &basic [f16, f32, f64, integer, complex, bool], Index: &index [i32, i64], Axis: *index}
    like: onnx.Gather(x, indices, axis) if batch_dims == 0 else none
    body: &gather |
      a = resolve_axis(ge.scalar(axis), x.rank)
      b = batch_dims + indices.rank if batch_dims < 0 else batch_dims
      check 0 <= b and b <= min(a, indices.rank), "batch_dims is out of range"
      check x.shape[:b] == indices.shape[:b], "x and the indices differ in their first ", b, " axes"
      Y[p in x.shape[:a], q in indices.shape[b:], s in x.shape[a+1:]] = x[p, indices[p[:b], q], s]
      return Y
    examples:
      - GatherV2(f32[[1, 2], [3, 4]], i32[1], i32(-1)) -> f32[[2], [4]]
      - GatherV2(f32[[1, 2], [3, 4]], i32[1, 0], i32(1), batch_dims=1) -> f32[2, 3]
      - GatherV2(f32[1, 2], i32[-1], i32(0)) -> error "out of range"

  - op: GatherV2D
    doc: "`GatherV2`, with `axis` as an attribute."
    sig: (T x, Index indices; int axis, int batch_dims=0) -> T
    types: {T: [f16, f32, integer], Index: *index}
    like: onnx.Gather
    body: *gather
    examples:
      - GatherV2D(f32[[1, 2], [3, 4]], i32(0), axis=1) -> f32[1, 3]

  - op: Gather
    doc: "`GatherV2` along axis 0. The indices are checked whatever `validate_indices` says."
    sig: (T x, Index indices; bool validate_indices=true) -> T
    types: &indexed {T: *basic, Index: *index}
    like: onnx.Gather
    body: return ge.GatherV2(x, indices, i32(0))
    examples:
      - Gather(f32[[1, 2], [3, 4]], i32[1, 1]) -> f32[[3, 4], [3, 4]]

  - op: GatherNd
    doc: Each row along the last axis of `indices` addresses the leading axes of x. No index may be negative.
    sig: (T x, Index indices) -> T
    types: *indexed
    like: onnx.GatherND
    body: |
      check x.rank >= 1 and indices.rank >= 1, "x and the indices need at least one axis"
      depth = indices.shape[-1]
      check depth <= x.rank, "an index has ", depth, " coordinates for a tensor of rank ", x.rank
      Y[q in indices.shape[:-1], s in x.shape[depth:]] = x[[indices[q, j] for j in depth], s]
      return Y
    examples:
      - GatherNd(i32[[1, 2], [3, 4]], i32[[0, 0], [1, 1]]) -> i32[1, 4]

  - op: ScatterNonAliasingAdd
    doc: >-
      x, with each slice of `updates` added where its row of `indices` points, so duplicates add up.
      No index may be negative. f16 is summed in f32.
    sig: (T x, Index indices, T updates) -> T
    types: {T: &number [f16, f32, f64, integer, complex], Index: [integer]}
    inplace: &inplace [[x, the result]]
    like: onnx.ScatterND(x, indices, updates, "add")
    body: return ge.merge_slices(x, indices, updates, "add")
    examples:
      - ScatterNonAliasingAdd(f32[1, 2], i32[[1], [1]], f32[10, 20]) -> f32[1, 32]

  - op: blank
    doc: Zeros of this type and shape.
    internal: true
    sig: (type Of, ints shape) -> tensor
    body: |
      check shape >= 0, "the shape ", shape, " has a negative size"
      return expand(Of(0), shape)

  - op: ScatterNd
    doc: "`ScatterNonAliasingAdd` of the updates x into zeros of this shape."
    sig: (Index indices, T x, Shape shape) -> T
    types: {T: *number, Index: [integer], Shape: [integer]}
    like: onnx.ScatterND(expand(T(0), i64(elements(shape))), i64(indices), x, "add")
    body: &scatter return ge.ScatterNonAliasingAdd(ge.blank(T, ge.vector(shape)), indices, x)
    examples:
      - ScatterNd(i32[[1], [3], [1]], f32[5, 6, 7], i32[4]) -> f32[0, 12, 0, 6]
      - ScatterNd(u8[[1]], f32[5], i16[2]) -> f32[0, 5]
      - ScatterNd(i32[[0]], f32[5], i32[0]) -> error "out of range"

  - op: ScatterNdD
    doc: "`ScatterNd`, with `shape` as an attribute."
    sig: (Index indices, T x; ints shape) -> T
    types: {T: [f16, f32, i16, i32], Index: *index}
    like: onnx.ScatterND(expand(T(0), shape), indices, x, "add")
    body: *scatter
    examples:
      - ScatterNdD(i32[[1, 0]], i32[5], shape=[2, 2]) -> i32[[0, 0], [5, 0]]

  - op: update_rows
    doc: x with the rows of v merged in by `combine`, in order, at `indices` modulo the number of rows.
    internal: true
    sig: (T x, Index indices, T v, str how) -> T
    body: |
      check x.rank >= 1 and indices.rank == 1, "x needs at least one axis, and the indices exactly one"
      check v.shape == [indices.size, x.shape[1:]], "v has shape ", v.shape, ", not ", [indices.size, x.shape[1:]]
      def updates(merge):
        kernel:
          for j in (indices.size if x.shape[0] > 0 else 0):
            row = i64(indices[j]) % max(x.shape[0], 1)
            def value(s): return v[j, s]
            merge([row], value)
      return accumulate(x, how, indices.size, updates, depth=1)

  - op: InplaceUpdate
    doc: >-
      x, with row `indices[j]` replaced by row j of v, in order, so the last update wins. An index is
      taken modulo the number of rows.
    sig: &rows (T x, i32 indices, T v) -> T
    types: {T: *basic}
    inplace: *inplace
    like: onnx.ScatterND(x, unsqueeze(indices % x.shape[0], [1]), v)
    body: &update return ge.update_rows(x, indices, v, "none")
    examples:
      - InplaceUpdate(i32[0, 0, 0], i32[-1, 2, 3], i32[1, 2, 3]) -> i32[3, 0, 2]

  - op: InplaceUpdateD
    doc: "`InplaceUpdate`, with `indices` as an attribute."
    sig: &rows_d (T x, T v; ints indices) -> T
    types: &rows_d_types {T: [f16, f32, i32]}
    inplace: *inplace
    like: onnx.ScatterND(x, unsqueeze(i64[indices % x.shape[0]], [1]), v)
    body: *update
    examples:
      - InplaceUpdateD(f32[[1, 2], [3, 4]], f32[[8, 9]], indices=[1]) -> f32[[1, 2], [8, 9]]

  - op: InplaceAdd
    doc: Like `InplaceUpdate`, but adds the rows of v, so duplicates add up.
    sig: *rows
    types: {T: *number}
    inplace: *inplace
    like: onnx.ScatterND(x, unsqueeze(indices % x.shape[0], [1]), v, "add")
    body: &add return ge.update_rows(x, indices, v, "add")
    examples:
      - InplaceAdd(f32[1, 2], i32[1, 1], f32[10, 20]) -> f32[1, 32]

  - op: InplaceAddD
    doc: "`InplaceAdd`, with `indices` as an attribute."
    sig: *rows_d
    types: *rows_d_types
    inplace: *inplace
    like: onnx.ScatterND(x, unsqueeze(i64[indices % x.shape[0]], [1]), v, "add")
    body: *add
    examples:
      - InplaceAddD(i32[1, 2], i32[10], indices=[0]) -> i32[11, 2]

  - op: InplaceSub
    doc: Like `InplaceUpdate`, but subtracts the rows of v.
    sig: *rows
    types: {T: *number}
    inplace: *inplace
    like: onnx.ScatterND(x, unsqueeze(indices % x.shape[0], [1]), -v, "add")
    body: &sub return ge.update_rows(x, indices, v, "sub")
    examples:
      - InplaceSub(f32[1, 2], i32[-1], f32[10]) -> f32[1, -8]

  - op: InplaceSubD
    doc: "`InplaceSub`, with `indices` as an attribute."
    sig: *rows_d
    types: *rows_d_types
    inplace: *inplace
    like: onnx.ScatterND(x, unsqueeze(i64[indices % x.shape[0]], [1]), -v, "add")
    body: *sub
    examples:
      - InplaceSubD(i32[1, 2], i32[10], indices=[0]) -> i32[-9, 2]

  - op: Select
    doc: >-
      x1 where the condition is true, and otherwise x2, which has the same shape. The condition is a
      scalar, or has that shape too, or is a vector that picks whole rows.
    sig: (B condition, T x1, T x2) -> T
    types: &choice {B: [bool], T: *basic}
    like: onnx.Where(unsqueeze(condition, range(condition.rank, x1.rank)), x1, x2)
    body: |
      check x1.shape == x2.shape, "shapes ", x1.shape, " and ", x2.shape, " differ"
      wanted = x1.shape[:condition.rank] if condition.rank <= 1 else x1.shape
      check condition.shape == wanted, "a condition of shape ", condition.shape, " does not fit ", x1.shape
      return where(unsqueeze(condition, range(condition.rank, x1.rank)), x1, x2)
    examples:
      - Select(bool[true, false], i32[[1, 2], [3, 4]], i32[[5, 6], [7, 8]]) -> i32[[1, 2], [7, 8]]

  - op: SelectV2
    doc: x1 where the condition is true, and otherwise x2. All three broadcast as in numpy.
    sig: (B condition, T x1, T x2) -> T
    types: *choice
    like: onnx.Where
    body: return where(condition, x1, x2)
    examples:
      - SelectV2(bool[true, false], i32[[1, 2], [3, 4]], i32(0)) -> i32[[1, 0], [3, 0]]

  - op: merge_slices
    doc: x, with each slice of `updates` merged in by `combine` where its row of `indices` points.
    internal: true
    sig: (T x, Index indices, T updates, str how) -> T
    body: |
      check indices.rank >= 1, "the indices need at least one axis"
      depth = indices.shape[-1]
      check 1 <= depth and depth <= x.rank, "an index has ", depth, " coordinates for a tensor of rank ", x.rank
      Inside[u in indices.shape[:-1]] = all([0 <= i64(indices[u, d]) < x.shape[d] for d in depth])
      check Inside, "an index is out of range"
      return scatter_nd(x, indices, updates, how)

  - op: TensorScatterUpdate
    doc: Like `ScatterNonAliasingAdd`, but replaces the slices.
    sig: (T x, Index indices, T updates) -> T
    body: return ge.merge_slices(x, indices, updates, "none")
    examples:
      - TensorScatterUpdate(f32[1, 2], i32[[1]], f32[5]) -> f32[1, 5]

  - op: TensorScatterSub
    doc: Like `ScatterNonAliasingAdd`, but subtracts.
    sig: (T x, Index indices, T updates) -> T
    types: {T: *number}
    body: return ge.merge_slices(x, indices, updates, "sub")
    examples:
      - TensorScatterSub(f32[1, 2], i32[[1]], f32[5]) -> f32[1, -3]

  - op: TensorScatterMin
    doc: Like `ScatterNonAliasingAdd`, but keeps the smaller.
    sig: (T x, Index indices, T updates) -> T
    types: {T: [number]}
    body: return ge.merge_slices(x, indices, updates, "min")
    examples:
      - TensorScatterMin(f32[1, 2], i32[[1]], f32[5]) -> f32[1, 2]

  - op: TensorScatterMax
    doc: Like `ScatterNonAliasingAdd`, but keeps the larger.
    sig: (T x, Index indices, T updates) -> T
    types: {T: [number]}
    body: return ge.merge_slices(x, indices, updates, "max")
    examples:
      - TensorScatterMax(f32[1, 2], i32[[1]], f32[5]) -> f32[1, 5]

  - op: Where
    doc: A row of coordinates for each element that is not zero.
    sig: (T x) -> i64
    body: return transpose(onnx.NonZero(x))
    examples:
      - Where(bool[[false, true], [true, false]]) -> i64[[0, 1], [1, 0]]
