# Core ML's reductions.
version: 1
dialect: mil
ops:
  - op: reduce_sum
    doc: The sum over the axes, by default all.
    sig: (T x, ints? axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceSum
    body: return reduce_sum(x, axes, keep_dims)
    examples:
      - reduce_sum(f32[[1, 2], [3, 4]], axes=[1]) -> f32[3, 7]

  - op: reduce_mean
    doc: The mean over the axes, by default all.
    sig: (T x, ints? axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceMean
    body: return reduce_mean(x, axes, keep_dims)
    examples:
      - reduce_mean(f32[[1, 2], [3, 4]], axes=[1]) -> f32[1.5, 3.5]

  - op: reduce_max
    doc: The largest element over the axes, by default all.
    sig: (T x, ints? axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceMax
    body: return reduce_max(x, axes, keep_dims)
    examples:
      - reduce_max(f32[[1, 2], [3, 4]], axes=[1]) -> f32[2, 4]

  - op: reduce_min
    doc: The smallest element over the axes, by default all.
    sig: (T x, ints? axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceMin
    body: return reduce_min(x, axes, keep_dims)
    examples:
      - reduce_min(f32[[1, 2], [3, 4]], axes=[1]) -> f32[1, 3]

  - op: reduce_prod
    doc: The product over the axes, by default all.
    sig: (T x, ints? axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceProd
    body: return reduce_product(x, axes, keep_dims)
    examples:
      - reduce_prod(f32[[1, 2], [3, 4]], axes=[1]) -> f32[2, 12]

  - op: reduce_argmax
    doc: The position of the first largest element along an axis.
    sig: (T x; int axis=-1, bool keep_dims=false, str output_dtype="int32") -> tensor
    types: {T: [number]}
    like: onnx.ArgMax
    body: return mil.cast(arg_max(x, axis, keep_dims), output_dtype)
    examples:
      - reduce_argmax(f32[[1, 3, 2]]) -> i32[1]
