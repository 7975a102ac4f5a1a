# Core ML's signs, roundings, roots, exponentials and negation, element by element.
version: 1
dialect: mil
ops:
  - op: abs
    doc: The magnitude of x.
    sig: (T x) -> T
    types: {T: [number]}
    like: onnx.Abs
    body: return abs(x)
    examples:
      - abs(f32[-2, 3]) -> f32[2, 3]

  - op: ceil
    doc: x rounded up.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Ceil
    body: return ceil(x)
    examples:
      - ceil(f32[-1.5, 1.5]) -> f32[-1, 2]

  - op: floor
    doc: x rounded down.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Floor
    body: return floor(x)
    examples:
      - floor(f32[-1.5, 1.5]) -> f32[-2, 1]

  - op: erf
    doc: The error function of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Erf
    body: return erf(x)
    examples:
      - erf(f32[0, 1]) -> f32[0, 0.84270079]

  - op: exp
    doc: e to the power of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Exp
    body: return exp(x)
    examples:
      - exp(f32[0, 1]) -> f32[1, 2.7182818]

  - op: log
    doc: The natural logarithm of x + epsilon.
    sig: (T x; float epsilon=1e-45) -> T
    types: {T: [float]}
    like: onnx.Log(x + epsilon)
    body: return log(T.arithmetic(x) + epsilon)
    examples:
      - log(f32[0, 1], epsilon=1.0) -> f32[0, 0.69314718]

  - op: sqrt
    doc: The square root of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Sqrt
    body: return sqrt(x)
    examples:
      - sqrt(f32[4, 9]) -> f32[2, 3]

  - op: rsqrt
    doc: 1 / sqrt(x + epsilon).
    sig: (T x; float epsilon=1e-12) -> T
    types: {T: [float]}
    body: return 1 / sqrt(T.arithmetic(x) + epsilon)
    examples:
      - rsqrt(f32[3, 15], epsilon=1.0) -> f32[0.5, 0.25]

  - op: square
    doc: x times itself.
    sig: (T x) -> T
    types: {T: [number]}
    body: return x * x
    examples:
      - square(f32[-2, 3]) -> f32[4, 9]

  - op: inverse
    doc: 1 / (x + epsilon).
    sig: (T x; float epsilon=1e-4) -> T
    types: {T: [float]}
    like: onnx.Reciprocal(x + epsilon)
    body: return 1 / (T.arithmetic(x) + epsilon)
    examples:
      - inverse(f32[1, 3], epsilon=1.0) -> f32[0.5, 0.25]

  - op: logical_not
    doc: The negation of x.
    sig: (T x) -> T
    types: {T: [bool]}
    like: onnx.Not
    body: return ~x
    examples:
      - logical_not(bool[true, false]) -> bool[false, true]

  - op: exp2
    doc: 2 to the power of x.
    sig: (T x) -> T
    types: {T: [number]}
    body: return pow(T(2), x)
    examples:
      - exp2(f32[-1, 3]) -> f32[0.5, 8]

  - op: round
    doc: The nearest whole number. Halves go to the even one.
    sig: (T x) -> T
    types: {T: [number]}
    like: onnx.Round
    body: return round(x) if T.is_float else x
    examples:
      - round(f32[0.5, 1.5, -2.6]) -> f32[0, 2, -3]

  - op: sign
    doc: -1, 0 or 1, as x is negative, zero or positive.
    sig: (T x) -> T
    types: {T: [number]}
    like: onnx.Sign
    body: return sign(x)
    examples:
      - sign(f32[-2, 0, 3]) -> f32[-1, 0, 1]

  - op: threshold
    doc: x, but at least alpha.
    sig: (T x, T alpha) -> T
    types: {T: [number]}
    body: return max(x, alpha)
    examples:
      - threshold(f32[-2, 3], f32(1)) -> f32[1, 3]
