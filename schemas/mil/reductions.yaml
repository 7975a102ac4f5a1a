# Core ML's reductions.
version: 1
dialect: mil
ops:
  - op: reduce_sum
    doc: The sum over the axes, by default all.
    sig: (T x, ints? axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceSum(x, axes, keep_dims)
    body: return reduce_sum(x, axes, keep_dims)
    examples:
      - reduce_sum(f32[[1, 2], [3, 4]], axes=[1]) -> f32[3, 7]

  - op: reduce_mean
    doc: The mean over the axes, by default all.
    sig: (T x, ints? axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceMean(x, axes, keep_dims)
    body: return reduce_mean(x, axes, keep_dims)
    examples:
      - reduce_mean(f32[[1, 2], [3, 4]], axes=[1]) -> f32[1.5, 3.5]

  - op: reduce_max
    doc: The largest element over the axes, by default all.
    sig: (T x, ints? axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceMax(x, axes, keep_dims)
    body: return reduce_max(x, axes, keep_dims)
    examples:
      - reduce_max(f32[[1, 2], [3, 4]], axes=[1]) -> f32[2, 4]

  - op: reduce_min
    doc: The smallest element over the axes, by default all.
    sig: (T x, ints? axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceMin(x, axes, keep_dims)
    body: return reduce_min(x, axes, keep_dims)
    examples:
      - reduce_min(f32[[1, 2], [3, 4]], axes=[1]) -> f32[1, 3]

  - op: reduce_prod
    doc: The product over the axes, by default all.
    sig: (T x, ints? axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceProd(x, axes, keep_dims)
    body: return reduce_product(x, axes, keep_dims)
    examples:
      - reduce_prod(f32[[1, 2], [3, 4]], axes=[1]) -> f32[2, 12]

  - op: reduce_argmax
    doc: The position of the first largest element along an axis.
    sig: (T x; int axis=-1, bool keep_dims=false, str output_dtype="int32") -> tensor
    types: {T: [number]}
    like: i32(onnx.ArgMax(x, axis, keep_dims))
    body: return mil.cast(arg_max(x, axis, keep_dims), output_dtype)
    examples:
      - reduce_argmax(f32[[1, 3, 2]]) -> i32[1]

  - op: reduce_argmin
    doc: The position of the first smallest element along an axis.
    sig: (T x; int axis=-1, bool keep_dims=false, str output_dtype="int32") -> tensor
    types: {T: [number]}
    like: i32(onnx.ArgMin(x, axis, keep_dims))
    body: return mil.cast(arg_min(x, axis, keep_dims), output_dtype)
    examples:
      - reduce_argmin(f32[[3, 1, 2]]) -> i32[1]

  - op: reduce_l1_norm
    doc: The sum of the magnitudes over the axes, by default all.
    sig: (T x, ints? axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceL1(x, axes, keep_dims)
    body: return reduce_sum(abs(x), axes, keep_dims)
    examples:
      - reduce_l1_norm(f32[[3, -4]], axes=[1]) -> f32[7]

  - op: reduce_l2_norm
    doc: The root of the sum of the squares over the axes, by default all.
    sig: (T x, ints? axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceL2(x, axes, keep_dims)
    body: return reduce_norm(x, axes, keep_dims)
    examples:
      - reduce_l2_norm(f32[[3, -4]], axes=[1]) -> f32[5]

  - op: reduce_sum_square
    doc: The sum of the squares over the axes, by default all.
    sig: (T x, ints? axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceSumSquare(x, axes, keep_dims)
    body: |
      V = T.arithmetic(x)
      return T(reduce_sum(V * V, axes, keep_dims))
    examples:
      - reduce_sum_square(f32[[3, -4]], axes=[1]) -> f32[25]

  - op: reduce_log_sum
    doc: The logarithm of the sum over the axes, by default all.
    sig: (T x, ints? axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceLogSum(x, axes, keep_dims)
    body: return T(log(reduce_sum(T.arithmetic(x) if T.is_float else f64(x), axes, keep_dims)))
    examples:
      - reduce_log_sum(f32[[3, 4]], axes=[1]) -> f32[1.9459101]

  - op: reduce_log_sum_exp
    doc: The logarithm of the sum of the exponentials over the axes, by default all.
    sig: (T x, ints? axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceLogSumExp(x, axes, keep_dims)
    body: return reduce_log_sum_exp(x, axes, keep_dims)
    examples:
      - reduce_log_sum_exp(f32[[100, 100]], axes=[1]) -> f32[100.69315]

  - op: cumsum
    doc: Running sums along an axis. An exclusive one leaves out the element at its own position.
    sig: (T x; int axis=0, bool exclusive=false, bool reverse=false) -> T
    types: {T: [number]}
    like: onnx.CumSum
    body: return scan(x, axis, exclusive=exclusive, reverse=reverse)
    examples:
      - cumsum(f32[1, 2, 3]) -> f32[1, 3, 6]
      - cumsum(f32[1, 2, 3], exclusive=true, reverse=true) -> f32[5, 3, 0]
