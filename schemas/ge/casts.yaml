# TensorFlow's conversion between element types.
version: 1
dialect: ge
ops:
  - op: Cast
    doc: x as another type. A complex number becomes its real part.
    sig: (T x; type DstT) -> tensor
    types: {T: [number, bool, complex]}
    like: onnx.CastLike(x, DstT(0))
    body: return DstT(x)
    examples:
      - Cast(f32[1.9, -1.9], DstT="i32") -> i32[1, -1]
