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
