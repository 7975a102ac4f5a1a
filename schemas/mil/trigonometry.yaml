# Core ML's circular and hyperbolic functions, element by element.
version: 1
dialect: mil
ops:
  - op: sin
    doc: The sine of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Sin
    body: return sin(x)
    examples:
      - sin(f32[0, 0.5]) -> f32[0, 0.47942554]

  - op: cos
    doc: The cosine of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Cos
    body: return cos(x)
    examples:
      - cos(f32[0, 0.5]) -> f32[1, 0.87758256]

  - op: tan
    doc: The tangent of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Tan
    body: return tan(x)
    examples:
      - tan(f32[0, 0.5]) -> f32[0, 0.54630249]

  - op: asin
    doc: The inverse sine of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Asin
    body: return libm("asin", x)
    examples:
      - asin(f32[0, 0.5]) -> f32[0, 0.52359878]

  - op: acos
    doc: The inverse cosine of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Acos
    body: return libm("acos", x)
    examples:
      - acos(f32[0, 0.5]) -> f32[1.5707963, 1.0471976]

  - op: atan
    doc: The inverse tangent of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Atan
    body: return atan(x)
    examples:
      - atan(f32[0, 0.5]) -> f32[0, 0.46364761]

  - op: sinh
    doc: The hyperbolic sine of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Sinh
    body: return libm("sinh", x)
    examples:
      - sinh(f32[0, 0.5]) -> f32[0, 0.52109531]

  - op: cosh
    doc: The hyperbolic cosine of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Cosh
    body: return libm("cosh", x)
    examples:
      - cosh(f32[0, 0.5]) -> f32[1, 1.127626]

  - op: atanh
    doc: The inverse hyperbolic tangent of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Atanh
    body: return libm("atanh", x)
    examples:
      - atanh(f32[0, 0.5]) -> f32[0, 0.54930614]
