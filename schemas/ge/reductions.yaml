# TensorFlow's reductions.
version: 1
dialect: ge
ops:
  - op: Sum
    doc: The sum over the axes.
    sig: (T x, ints axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceSum(x, axes, keep_dims, true)
    body: return reduce_sum(x, axes, keep_dims)
    examples:
      - Sum(f32[[1, 2], [3, 4]], i32(1)) -> f32[3, 7]

  - op: Mean
    doc: The mean over the axes.
    sig: (T x, ints axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceMean(x, axes, keep_dims, true)
    body: return reduce_mean(x, axes, keep_dims)
    examples:
      - Mean(f32[[1, 2], [3, 4]], i32(1)) -> f32[1.5, 3.5]

  - op: Max
    doc: The largest element over the axes.
    sig: (T x, ints axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceMax(x, axes, keep_dims, true)
    body: return reduce_max(x, axes, keep_dims)
    examples:
      - Max(f32[[1, 2], [3, 4]], i32(1)) -> f32[2, 4]

  - op: Min
    doc: The smallest element over the axes.
    sig: (T x, ints axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceMin(x, axes, keep_dims, true)
    body: return reduce_min(x, axes, keep_dims)
    examples:
      - Min(f32[[1, 2], [3, 4]], i32(1)) -> f32[1, 3]

  - op: Prod
    doc: The product over the axes.
    sig: (T x, ints axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceProd(x, axes, keep_dims, true)
    body: return reduce_product(x, axes, keep_dims)
    examples:
      - Prod(f32[[1, 2], [3, 4]], i32(1)) -> f32[2, 12]

  - op: ArgMax
    doc: The position of the first largest element along an axis.
    sig: (T x, int dimension; type output_type=i64) -> tensor
    types: {T: [number, bool]}
    like: output_type(onnx.ArgMax(x, dimension, keepdims=false))
    body: return output_type(arg_max(x, dimension))
    examples:
      - ArgMax(f32[[1, 3, 2]], i32(1)) -> i64[1]

  - op: ArgMin
    doc: The position of the first smallest element along an axis.
    sig: (T x, int dimension; type output_type=i64) -> tensor
    types: {T: [number, bool]}
    like: output_type(onnx.ArgMin(x, dimension, keepdims=false))
    body: return output_type(arg_min(x, dimension))
    examples:
      - ArgMin(f32[[1, 3, 2]], i32(1)) -> i64[0]

  - op: EuclideanNorm
    doc: The root of the sum of the squares over the axes.
    sig: (T x, ints axes; bool keep_dims=false) -> T
    types: {T: [float]}
    body: return reduce_norm(x, axes, keep_dims)
    examples:
      - EuclideanNorm(f32[[3, 4]], i32(1)) -> f32[5]

  - op: L2Loss
    doc: Half the sum of the squares.
    sig: (T x) -> T
    types: {T: [float]}
    body: return reduce_sum(x * x, range(x.rank)) / 2
    examples:
      - L2Loss(f32[3, 4]) -> f32(12.5)
