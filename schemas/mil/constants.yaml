# Core ML's ops that make a tensor from a shape or a few numbers.
version: 1
dialect: mil
ops:
  - op: shape
    doc: The sizes of x.
    sig: (T x) -> i32
    like: onnx.Shape
    body: return i32[x.shape]
    examples:
      - shape(f32[[1, 2, 3]]) -> i32[1, 3]

  - op: fill
    doc: A tensor of this shape with one value throughout.
    sig: (ints shape, T value=0.0) -> T
    like: onnx.ConstantOfShape
    body: return expand(reshape(value, []), shape)
    examples:
      - fill(i32[2], f32(7)) -> f32[7, 7]

  - op: range_1d
    doc: start, start + step and so on, up to but not including `end`.
    sig: (T end, T start, T step) -> T
    types: {T: [number]}
    like: onnx.Range
    body: return arange(start, end, step)
    examples:
      - range_1d(i32(7), i32(1), i32(2)) -> i32[1, 3, 5]
