# Roots, exponentials and trigonometry, element by element.
version: 1
dialect: onnx
opset: 29
ops:
  - op: Sqrt
    doc: The square root.
    sig: (T X) -> T
    types: {T: [float]}
    body: return sqrt(X)
    examples:
      - Sqrt(f32[4, 2]) -> f32[2, 1.4142136]

  - op: Exp
    doc: e to the power of X.
    sig: (T X) -> T
    types: {T: [float]}
    body: return exp(X)
    examples:
      - Exp(f32[0, -1.5]) -> f32[1, 0.22313016]

  - op: Log
    doc: The natural logarithm.
    sig: (T X) -> T
    types: {T: [float]}
    body: return log(X)
    examples:
      - Log(f32[1, 0.3]) -> f32[0, -1.2039728]

  - op: Expm1
    since: 29
    doc: exp(X) - 1, accurate for small X too.
    sig: (T X) -> T
    types: {T: [float]}
    body: return expm1(X)
    examples:
      - Expm1(f32[1e-8, 1]) -> f32[1e-8, 1.7182818]

  - op: Log1p
    since: 29
    doc: log(1 + X), accurate for small X too.
    sig: (T X) -> T
    types: {T: [float]}
    elementwise: true
    body: return where(X == 0, X, log1p(X))  # -0 keeps its sign
    examples:
      - Log1p(f32[1e-8, 1, -1]) -> f32[1e-8, 0.69314718, -inf]

  - op: Erf
    since: 9
    doc: The error function. For integers it is truncated.
    sig: (T X) -> T
    types: {T: [number]}
    body: return erf(X) if T.is_float else T(erf(f64(X)))
    examples:
      - Erf(i32[-9, 0, 1, 9]) -> i32[-1, 0, 0, 1]
      - Erf(f32[0.3, -1.5]) -> f32[0.32862676, -0.96610515]

  - op: Tanh
    doc: The hyperbolic tangent.
    sig: (T X) -> T
    types: {T: [float]}
    body: return tanh(X)
    examples:
      - Tanh(f32[0.3, -1.5]) -> f32[0.29131261, -0.90514825]

  - op: Sin
    since: 7
    doc: The sine.
    sig: (T X) -> T
    types: {T: [float]}
    body: return sin(X)
    examples:
      - Sin(f32[0.5, -0.25]) -> f32[0.47942554, -0.24740396]

  - op: Cos
    since: 7
    doc: The cosine.
    sig: (T X) -> T
    types: {T: [float]}
    body: return cos(X)
    examples:
      - Cos(f32[0.5, -0.25]) -> f32[0.87758256, 0.96891242]

  - op: Tan
    since: 7
    doc: The tangent.
    sig: (T X) -> T
    types: {T: [float]}
    body: return tan(X)
    examples:
      - Tan(f32[0.5, -0.25]) -> f32[0.54630249, -0.25534192]

  - op: Asin
    since: 7
    doc: The inverse sine.
    sig: (T X) -> T
    types: {T: [float]}
    body: return libm("asin", X)
    examples:
      - Asin(f32[0.5, -0.25]) -> f32[0.52359878, -0.25268026]

  - op: Acos
    since: 7
    doc: The inverse cosine.
    sig: (T X) -> T
    types: {T: [float]}
    body: return libm("acos", X)
    examples:
      - Acos(f32[0.5, -0.25]) -> f32[1.0471976, 1.8234766]

  - op: Atan
    since: 7
    doc: The inverse tangent.
    sig: (T X) -> T
    types: {T: [float]}
    body: return atan(X)
    examples:
      - Atan(f32[0.5, -0.25]) -> f32[0.46364761, -0.24497866]

  - op: Sinh
    since: 9
    doc: The hyperbolic sine.
    sig: (T X) -> T
    types: {T: [float]}
    body: return libm("sinh", X)
    examples:
      - Sinh(f32[0.5, -0.25]) -> f32[0.52109531, -0.25261232]

  - op: Cosh
    since: 9
    doc: The hyperbolic cosine.
    sig: (T X) -> T
    types: {T: [float]}
    body: return libm("cosh", X)
    examples:
      - Cosh(f32[0.5, -0.25]) -> f32[1.127626, 1.0314131]

  - op: Asinh
    since: 9
    doc: The inverse hyperbolic sine.
    sig: (T X) -> T
    types: {T: [float]}
    body: return libm("asinh", X)
    examples:
      - Asinh(f32[0.5, -0.25]) -> f32[0.48121183, -0.24746646]

  - op: Acosh
    since: 9
    doc: The inverse hyperbolic cosine.
    sig: (T X) -> T
    types: {T: [float]}
    body: return libm("acosh", X)
    examples:
      - Acosh(f32[1, 2]) -> f32[0, 1.3169579]

  - op: Atanh
    since: 9
    doc: The inverse hyperbolic tangent.
    sig: (T X) -> T
    types: {T: [float]}
    body: return libm("atanh", X)
    examples:
      - Atanh(f32[0.5, -0.25]) -> f32[0.54930614, -0.25541281]
