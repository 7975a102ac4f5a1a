# TensorFlow's ops that give a tensor's size, or fill a new one.
version: 1
dialect: ge
ops:
  - op: Shape
    doc: The sizes of x.
    sig: (T x; type out_type=i32) -> tensor
    like: onnx.Shape
    body: return out_type(i64[x.shape])
    examples:
      - Shape(f32[[1, 2, 3]]) -> i32[1, 3]

  - op: Rank
    doc: The number of axes of x.
    sig: (T x) -> i32
    body: return expand(i32(x.rank), [])
    examples:
      - Rank(f32[[1, 2, 3]]) -> i32(2)

  - op: Size
    doc: The number of elements of x.
    sig: (T x; type out_type=i32) -> tensor
    like: onnx.Size
    body: return expand(out_type(x.size), [])
    examples:
      - Size(f32[[1, 2, 3]]) -> i32(3)

  - op: Fill
    doc: A tensor of this shape with one value throughout.
    sig: (ints dims, T value) -> T
    like: onnx.ConstantOfShape
    body: return expand(reshape(value, []), dims)
    examples:
      - Fill(i32[2], f32(7)) -> f32[7, 7]

  - op: ZerosLike
    doc: Zeros of the type and shape of x.
    sig: (T x) -> T
    body: return expand(T(0), x.shape)
    examples:
      - ZerosLike(f32[1, 2]) -> f32[0, 0]
