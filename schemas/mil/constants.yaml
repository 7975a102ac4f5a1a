# Core ML's ops that make a tensor from a shape or a few numbers.
version: 1
dialect: mil
ops:
  - op: shape
    doc: The sizes of x.
    sig: (T x) -> i32
    like: i32(onnx.Shape(x))
    body: return i32[x.shape]
    examples:
      - shape(f32[[1, 2, 3]]) -> i32[1, 3]

  - op: fill
    doc: A tensor of this shape with one value throughout.
    sig: (ints shape, T value=0.0) -> T
    like: onnx.ConstantOfShape(shape, reshape(value, [1]))
    body: return expand(reshape(value, []), shape)
    examples:
      - fill(i32[2], f32(7)) -> f32[7, 7]

  - op: range_1d
    doc: start, start + step and so on, up to but not including `end`.
    sig: (T end, T start, T step) -> T
    types: {T: [number]}
    like: onnx.Range(start, end, step)
    body: return arange(start, end, step)
    examples:
      - range_1d(i32(7), i32(1), i32(2)) -> i32[1, 3, 5]

  - op: fill_like
    doc: A tensor of the shape of another, with one value throughout.
    sig: (tensor ref_tensor, T value=0.0) -> T
    body: return mil.fill(ref_tensor.shape, value)
    examples:
      - fill_like(f32[1, 2], i32(7)) -> i32[7, 7]

  - op: one_hot
    doc: >-
      Inserts an axis that is `on_value`, by default 1, where the indices point, and `off_value`
      elsewhere.
    sig: >-
      (Index indices, int one_hot_vector_size; int axis=-1, tensor? on_value, tensor? off_value) ->
      tensor
    like: onnx.OneHot(indices, one_hot_vector_size, i32[0, 1], axis) if on_value == none else none
    body: |
      On = i32(1) if on_value == none else on_value
      return one_hot(indices, one_hot_vector_size, On, On.type(0) if off_value == none else off_value, axis)
    examples:
      - one_hot(i32[2, 0], 3) -> i32[[0, 0, 1], [1, 0, 0]]
