# TensorFlow's circular and hyperbolic functions.
version: 1
dialect: ge
ops:
  - op: Sin
    doc: The sine of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Sin
    body: return onnx.Sin(x)
    examples:
      - Sin(f32[1]) -> f32[0.841471]

  - op: Cos
    doc: The cosine of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Cos
    body: return onnx.Cos(x)
    examples:
      - Cos(f32[1]) -> f32[0.5403023]

  - op: Tan
    doc: The tangent of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Tan
    body: return onnx.Tan(x)
    examples:
      - Tan(f32[1]) -> f32[1.557408]

  - op: Asin
    doc: The inverse sine of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Asin
    body: return onnx.Asin(x)
    examples:
      - Asin(f32[0.5]) -> f32[0.5235988]

  - op: Acos
    doc: The inverse cosine of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Acos
    body: return onnx.Acos(x)
    examples:
      - Acos(f32[0.5]) -> f32[1.047198]

  - op: Atan
    doc: The inverse tangent of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Atan
    body: return onnx.Atan(x)
    examples:
      - Atan(f32[1]) -> f32[0.7853982]

  - op: Sinh
    doc: The hyperbolic sine of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Sinh
    body: return onnx.Sinh(x)
    examples:
      - Sinh(f32[1]) -> f32[1.175201]

  - op: Cosh
    doc: The hyperbolic cosine of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Cosh
    body: return onnx.Cosh(x)
    examples:
      - Cosh(f32[1]) -> f32[1.543081]

  - op: Asinh
    doc: The inverse hyperbolic sine of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Asinh
    body: return onnx.Asinh(x)
    examples:
      - Asinh(f32[1]) -> f32[0.8813736]

  - op: Acosh
    doc: The inverse hyperbolic cosine of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Acosh
    body: return onnx.Acosh(x)
    examples:
      - Acosh(f32[2]) -> f32[1.316958]

  - op: Atanh
    doc: The inverse hyperbolic tangent of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Atanh
    body: return onnx.Atanh(x)
    examples:
      - Atanh(f32[0.5]) -> f32[0.5493061]

  - op: Atan2
    doc: The angle of the point (x, y), from -pi to pi.
    sig: (T y, T x) -> T
    types: {T: [float]}
    elementwise: true
    body: return libm("atan2", T.arithmetic(y), T.arithmetic(x))
    examples:
      - Atan2(f32[1, -1], f32(-1)) -> f32[2.3561945, -2.3561945]
