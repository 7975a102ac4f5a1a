# Reductions. The axes are an attribute in older opsets and an input in newer ones.
version: 1
dialect: onnx
opset: 29
ops:
  - op: reduced_axes
    doc: The axes that a reduction runs over. Giving none means all, or with `noop` none.
    internal: true
    sig: (ints? axes, int rank, bool noop) -> ints
    body: |
      if axes != none and len(axes) > 0: return axes
      return [] if noop else range(rank)
    examples:
      - i64[reduced_axes(none, 2, false)] -> i64[0, 1]

  - op: ReduceSum
    doc: The sum.
    sig: &reduction (T X, ints? axes; bool keepdims=true, bool noop_with_empty_axes=false) -> T
    types: {T: [number]}
    body: return reduce_sum(X, onnx.reduced_axes(axes, X.rank, noop_with_empty_axes), keepdims)
    examples:
      - ReduceSum(f32[[1, 2], [3, 4]], [0]) -> f32[[4, 6]]
      - ReduceSum(f32[[1, 2], [3, 4]], noop_with_empty_axes=1) -> f32[[1, 2], [3, 4]]
      - ReduceSum(f32[[1, 2], [3, 4]], [2]) -> error "out of range"

  - op: ReduceMean
    doc: The mean.
    sig: *reduction
    types: {T: [number]}
    body: return reduce_mean(X, onnx.reduced_axes(axes, X.rank, noop_with_empty_axes), keepdims)
    examples:
      - ReduceMean(f32[[1, 2], [3, 4]], keepdims=0) -> f32(2.5)

  - op: ReduceProd
    doc: The product.
    sig: *reduction
    types: {T: [number]}
    body: return reduce_product(X, onnx.reduced_axes(axes, X.rank, noop_with_empty_axes), keepdims)
    examples:
      - ReduceProd(f32[[1, 2], [3, 4]], [-1]) -> f32[[2], [12]]

  - op: ReduceMax
    doc: The largest element.
    sig: *reduction
    types: {T: [number, bool]}
    body: return reduce_max(X, onnx.reduced_axes(axes, X.rank, noop_with_empty_axes), keepdims)
    examples:
      - ReduceMax(f32[[1, 2], [3, 4]], [1], keepdims=0) -> f32[2, 4]

  - op: ReduceMin
    doc: The smallest element.
    sig: *reduction
    types: {T: [number, bool]}
    body: return reduce_min(X, onnx.reduced_axes(axes, X.rank, noop_with_empty_axes), keepdims)
    examples:
      - ReduceMin(f32[[1, 2], [3, 4]], [1], keepdims=0) -> f32[1, 3]

  - op: ReduceL1
    doc: The sum of the magnitudes.
    sig: *reduction
    types: {T: [number]}
    body: return reduce_norm(X, onnx.reduced_axes(axes, X.rank, noop_with_empty_axes), keepdims, p=1)
    examples:
      - ReduceL1(f32[3, -4]) -> f32[7]

  - op: ReduceL2
    doc: The square root of the sum of the squares.
    sig: *reduction
    types: {T: [number]}
    body: return reduce_norm(X, onnx.reduced_axes(axes, X.rank, noop_with_empty_axes), keepdims, p=2)
    examples:
      - ReduceL2(f32[3, -4]) -> f32[5]

  - op: ReduceSumSquare
    doc: The sum of the squares.
    sig: *reduction
    types: {T: [number]}
    body: |
      V = T.arithmetic(X)
      return T(reduce_sum(V * V, onnx.reduced_axes(axes, X.rank, noop_with_empty_axes), keepdims))
    examples:
      - ReduceSumSquare(f32[3, -4]) -> f32[25]

  - op: ReduceLogSum
    doc: The logarithm of the sum.
    sig: *reduction
    types: {T: [number]}
    body: |
      V = T.arithmetic(X) if T.is_float else f64(X)
      return T(log(reduce_sum(V, onnx.reduced_axes(axes, X.rank, noop_with_empty_axes), keepdims)))
    examples:
      - ReduceLogSum(f32[3, 7]) -> f32[2.3025851]

  - op: ReduceLogSumExp
    doc: The logarithm of the sum of the exponentials.
    sig: *reduction
    types: {T: [number]}
    body: return reduce_log_sum_exp(X, onnx.reduced_axes(axes, X.rank, noop_with_empty_axes), keepdims)
    examples:
      - ReduceLogSumExp(f32[1, 2]) -> f32[2.3132617]

  - op: ArgMax
    doc: The position of the first, or last, largest element along an axis.
    sig: &search (T X; int axis=0, bool keepdims=true, bool select_last_index=false) -> i64
    types: {T: [number]}
    body: return arg_max(X, axis, keepdims, select_last_index)
    examples:
      - ArgMax(f32[1, 3, 3], select_last_index=1) -> i64[2]

  - op: ArgMin
    doc: The position of the first, or last, smallest element along an axis.
    sig: *search
    types: {T: [number]}
    body: return arg_min(X, axis, keepdims, select_last_index)
    examples:
      - ArgMin(f32[2, 1, 1], keepdims=0) -> i64(1)
