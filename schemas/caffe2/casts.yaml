# Caffe2's element types, and the ops that take one as an attribute.
version: 1
dialect: caffe2
ops:
  - op: element_type
    doc: The type that has this number, or this name, in TensorProto.DataType.
    internal: true
    sig: (any code) -> type
    body: |
      types = [none, f32, i32, u8, none, bool, u8, i8, u16, i16, i64, none, f16, f64]
      names = ["", "float", "int32", "byte", "", "bool", "uint8", "int8", "uint16", "int16", "int64", "", "float16", "double"]
      place = find(names, code) if kind(code) == "string" else code
      check 0 < place and place < len(types) and types[place] != none, "the element type ", code, " is not supported"
      return types[place]
    examples:
      - expand(element_type(2)(1), [1]) -> i32[1]

  - op: Cast
    doc: X as the type that `to` numbers or names.
    sig: (T X; any to, any from_type) -> tensor
    types: {T: [number, bool]}
    like: onnx.CastLike(X, caffe2.element_type(to)(0))
    body: return caffe2.element_type(to)(X)
    examples:
      - Cast(f32[1.9, -1.9], to=2) -> i32[1, -1]

  - op: ConstantFill
    doc: >-
      One value throughout a tensor. Its shape is `shape`; or else that of X, or with
      `input_as_shape` the values of X, followed by `extra_shape`.
    sig: >-
      (tensor? X; ints? shape, any value=0.0, int? dtype, bool input_as_shape=false, ints?
      extra_shape) -> tensor
    like: onnx.ConstantOfShape(shape, f32[value]) if X == none and dtype == none else none
    body: |
      if X != none: shape = [elements(X) if input_as_shape else X.shape, [] if extra_shape == none else extra_shape]
      To = caffe2.element_type(dtype) if dtype != none else f32 if value.type.is_float else i64
      return expand(To(value), [] if shape == none else shape)
    examples:
      - ConstantFill(shape=[2], value=1.5) -> f32[1.5, 1.5]
      - ConstantFill(f32[[1, 2]], value=7, dtype=2) -> i32[[7, 7]]

  - op: FloatToHalf
    doc: X as f16. With `clip`, what is too large becomes the largest finite number.
    sig: (f32 X; bool clip=false) -> f16
    body: return f16(min(max(X, -65504), 65504) if clip else X)
    examples:
      - FloatToHalf(f32[2049, 1e6], clip=1) -> f16[2048, 65504]

  - op: HalfToFloat
    doc: X as f32.
    sig: (f16 X) -> f32
    body: return f32(X)
    examples:
      - HalfToFloat(f16[1.5]) -> f32[1.5]
