# Caffe2's reductions.
version: 1
dialect: caffe2
ops:
  - op: ReduceSum
    doc: The sum over the axes, by default all.
    sig: (T X; ints? axes, bool keepdims=true) -> T
    types: {T: [number]}
    like: onnx.ReduceSum
    body: return reduce_sum(X, none if axes == none or len(axes) == 0 else axes, keepdims)
    examples:
      - ReduceSum(f32[[1, 2], [3, 4]], axes=[1], keepdims=0) -> f32[3, 7]

  - op: ReduceMean
    doc: The mean over the axes, by default all.
    sig: (T X; ints? axes, bool keepdims=true) -> T
    types: {T: [number]}
    like: onnx.ReduceMean
    body: return reduce_mean(X, none if axes == none or len(axes) == 0 else axes, keepdims)
    examples:
      - ReduceMean(f32[[1, 2], [3, 4]], axes=[1], keepdims=0) -> f32[1.5, 3.5]

  - op: ReduceMax
    doc: The largest element over the axes, by default all.
    sig: (T X; ints? axes, bool keepdims=true) -> T
    types: {T: [number]}
    like: onnx.ReduceMax
    body: return reduce_max(X, none if axes == none or len(axes) == 0 else axes, keepdims)
    examples:
      - ReduceMax(f32[[1, 2], [3, 4]], axes=[1], keepdims=0) -> f32[2, 4]

  - op: ReduceMin
    doc: The smallest element over the axes, by default all.
    sig: (T X; ints? axes, bool keepdims=true) -> T
    types: {T: [number]}
    like: onnx.ReduceMin
    body: return reduce_min(X, none if axes == none or len(axes) == 0 else axes, keepdims)
    examples:
      - ReduceMin(f32[[1, 2], [3, 4]], axes=[1], keepdims=0) -> f32[1, 3]

  - op: ReduceFrontSum
    doc: The sum over the first axes.
    sig: &ends (T X; int num_reduce_dim=1) -> T
    types: {T: [number]}
    body: return reduce_sum(X, range(num_reduce_dim))
    examples:
      - ReduceFrontSum(f32[[1, 2], [3, 4]]) -> f32[4, 6]

  - op: ReduceFrontMean
    doc: The mean over the first axes.
    sig: *ends
    types: {T: [number]}
    body: return reduce_mean(X, range(num_reduce_dim))
    examples:
      - ReduceFrontMean(f32[[1, 2], [3, 4]]) -> f32[2, 3]

  - op: ReduceFrontMax
    doc: The largest element over the first axes.
    sig: *ends
    types: {T: [number]}
    body: return reduce_max(X, range(num_reduce_dim))
    examples:
      - ReduceFrontMax(f32[[1, 2], [3, 4]]) -> f32[3, 4]

  - op: ReduceBackSum
    doc: The sum over the last axes.
    sig: *ends
    types: {T: [number]}
    body: return reduce_sum(X, range(X.rank - num_reduce_dim, X.rank))
    examples:
      - ReduceBackSum(f32[[1, 2], [3, 4]]) -> f32[3, 7]

  - op: ReduceBackMean
    doc: The mean over the last axes.
    sig: *ends
    types: {T: [number]}
    body: return reduce_mean(X, range(X.rank - num_reduce_dim, X.rank))
    examples:
      - ReduceBackMean(f32[[1, 2], [3, 4]]) -> f32[1.5, 3.5]

  - op: ReduceBackMax
    doc: The largest element over the last axes.
    sig: *ends
    types: {T: [number]}
    body: return reduce_max(X, range(X.rank - num_reduce_dim, X.rank))
    examples:
      - ReduceBackMax(f32[[1, 2], [3, 4]]) -> f32[2, 4]

  - op: ArgMax
    doc: The position of the first largest element along an axis.
    sig: (T X; int axis=-1, bool keepdims=true) -> i64
    types: {T: [number]}
    like: onnx.ArgMax
    body: return arg_max(X, axis, keepdims)
    examples:
      - ArgMax(f32[[1, 3, 2]]) -> i64[[1]]

  - op: TopK
    doc: The k largest elements along an axis, best first, and their positions.
    sig: (T X, int k; int axis=-1) -> (T, i64)
    types: {T: [number]}
    like: onnx.TopK
    body: return top_k(X, k, axis)
    examples:
      - TopK(f32[1, 3, 2], k=2) -> f32[3, 2], i64[1, 2]
