# Running totals, and updates at given indices.
version: 1
dialect: onnx
opset: 29
ops:
  - op: CumSum
    doc: Running sums along an axis.
    sig: &running (T x, int axis; int exclusive=0, int reverse=0) -> T
    types: &numbers {T: [number]}
    body: return scan(x, axis, "add", 0, exclusive != 0, reverse != 0)
    examples:
      - CumSum(f32[1, 2, 3], 0, exclusive=1, reverse=1) -> f32[5, 3, 0]

  - op: CumProd
    doc: Running products along an axis.
    sig: *running
    types: *numbers
    body: return scan(x, axis, "mul", 1, exclusive != 0, reverse != 0)
    examples:
      - CumProd(i32[[2, 3, 4]], -1) -> i32[[2, 6, 24]]

  - op: LogCumSumExp
    since: 29
    doc: The logarithms of the running sums of exponentials along an axis.
    sig: (T X; int axis=0) -> T
    types: {T: [float]}
    body: return scan(X, axis, "log_add_exp", -inf)
    examples:
      - LogCumSumExp(f32[-inf, 1000, 1000]) -> f32[-inf, 1000, 1000.6931]

  - op: scatter_with
    internal: true
    doc: >
      What `scatter(data, updates, how)` gives for a reduction. A "mean" takes in the old value, and rounds
      integers down.
    sig: (T data, T updates; graph scatter, str reduction) -> T
    body: |
      if reduction != "mean": return scatter(data, updates, reduction)[0]
      check T.is_float or T.is_integer, "a mean needs real numbers, not ", T
      def total(Old, New): return scatter(Old, New, "add")[0]
      Count = total(expand(i64(1), data.shape), expand(i64(1), updates.shape))
      if T.is_float: return T(total(f64(data), f64(updates)) / f64(Count))
      if T.bits < 64: return T(total(i64(data), i64(updates)) // Count)
      # The halves are summed apart, so that neither sum overflows.
      High, Low = total(data >> 32, updates >> 32), total(data & 0xffffffff, updates & 0xffffffff)
      return (High // T(Count) << 32) + ((High % T(Count) << 32) + Low) // T(Count)
    examples:
      - |
        def first(Old, New, how): return [scatter_elements(Old, i64[0, 0], New, 0, how)]
        scatter_with(i8[100, 7], i8[100, 102], scatter=first, reduction="mean") -> i8[100, 7]

  - op: ScatterND
    doc: The data with the slices that the indices name replaced by the updates, or combined with them.
    sig: (T data, Index indices, T updates; str reduction="none") -> T
    body: |
      def scatter(Old, New, how): return [scatter_nd(Old, indices, New, how)]
      return onnx.scatter_with(data, updates, scatter, reduction)
    examples:
      - ScatterND(f32[1, 2, 3], i64[[2], [0]], f32[9, 8]) -> f32[8, 2, 9]
      - ScatterND(i64[9223372036854775807, -2], i32[[0], [1]], i64[9223372036854775805, -1], reduction="mean")
        -> i64[9223372036854775806, -2]

  - op: ScatterElements
    doc: The data with elements along an axis replaced by the updates, or combined with them.
    sig: (T data, Index indices, T updates; int axis=0, str reduction="none") -> T
    body: |
      def scatter(Old, New, how): return [scatter_elements(Old, indices, New, axis, how)]
      return onnx.scatter_with(data, updates, scatter, reduction)
    examples:
      - ScatterElements(f32[[1, 2, 3]], i64[[1, -2]], f32[[10, 20]], axis=1, reduction="add") -> f32[[1, 32, 3]]

  - op: Scatter
    doc: The old name of ScatterElements.
    sig: (T data, Index indices, T updates; int axis=0) -> T
    body: return scatter_elements(data, indices, updates, axis)
    examples:
      - Scatter(f32[1, 2, 3], i64[1], f32[7]) -> f32[1, 7, 3]

  - op: TensorScatter
    doc: >
      A cache with the update written along an axis, from a position for each row of the batch. In
      "circular" mode the positions wrap around.
    sig: (T past_cache, T update, i64? write_indices; int axis=-2, str mode="linear") -> T
    body: |
      a = resolve_axis(axis, past_cache.rank)
      Before, room, After = past_cache.shape[:a], past_cache.shape[a], past_cache.shape[a+1:]
      check a > 0, "the axis cannot be that of the batch"
      check mode in ["linear", "circular"], "unknown mode '", mode, "'"
      check update.rank == past_cache.rank, "the update and the cache differ in rank"
      count = update.shape[a]
      check update.shape == [Before, count, After] and count <= room, "the update does not fit the cache"
      Starts = expand(i64(0), Before[:1]) if write_indices == none else write_indices
      check Starts.shape == Before[:1], "there must be one write index for each row of the batch"
      if mode == "linear": check (Starts >= 0) & (Starts <= room - count), "a write index is out of range"
      def element(p, i, s):
        j = i - Starts[p[0]] if mode == "linear" else (i - Starts[p[0]]) % room
        return update.at([p, j, s], outside=past_cache[p, i, s])
      Y[p in Before, i in room, s in After] = element(p, i, s)
      return Y
    examples:
      - TensorScatter(f32[[1, 2, 3]], f32[[8, 9]], i64[2], axis=1, mode="circular") -> f32[[9, 2, 8]]

  - op: MaxUnpool
    doc: >
      Zeros, with each element of X at the row-major offset that I gives, as MaxPool reports them. The
      result has `output_shape`, or else the shape that the kernel, strides and pads imply.
    sig: (T X, i64 I, ints? output_shape; ints kernel_shape, ints? strides, ints? pads) -> T
    types: {T: [float]}
    body: |
      rank = len(kernel_shape)
      check X.rank == rank + 2 and I.shape == X.shape, "the input, the indices and the kernel do not fit together"
      step, pads = per_axis(strides, rank, 1, "strides"), per_axis(pads, 2 * rank, 0, "pads")
      Shape = [X.shape[:2], (X.shape[2:] - 1) * step + kernel_shape - pads[:rank] - pads[rank:]]
      if output_shape != none: Shape = output_shape
      check len(Shape) == X.rank, "output_shape does not have the input's rank"
      Flat = scatter_elements(expand(T(0), [product(Shape)]), reshape(I, [X.size]), reshape(X, [X.size]))
      return reshape(Flat, Shape)
    examples:
      - MaxUnpool(f32[[[5, 6]]], i64[[[1, 2]]], kernel_shape=[2], strides=[2]) -> f32[[[0, 5, 6, 0]]]
      - MaxUnpool(f32[[[[5]]]], i64[[[[3]]]], [1, 1, 2, 3], kernel_shape=[2, 2]) -> f32[[[[0, 0, 0], [5, 0, 0]]]]
