# TensorFlow's signs, roundings, roots and exponentials, element by element.
version: 1
dialect: ge
ops:
  - op: Abs
    doc: The magnitude of x.
    sig: (T x) -> T
    types: {T: [number]}
    like: onnx.Abs
    body: return abs(x)
    examples:
      - Abs(f32[-2, 3]) -> f32[2, 3]

  - op: Neg
    doc: x with the opposite sign.
    sig: (T x) -> T
    types: {T: [number]}
    like: onnx.Neg
    body: return -x
    examples:
      - Neg(f32[-2, 3]) -> f32[2, -3]

  - op: Ceil
    doc: x rounded up.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Ceil
    body: return ceil(x)
    examples:
      - Ceil(f32[-1.5, 1.5]) -> f32[-1, 2]

  - op: Floor
    doc: x rounded down.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Floor
    body: return floor(x)
    examples:
      - Floor(f32[-1.5, 1.5]) -> f32[-2, 1]

  - op: Erf
    doc: The error function of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Erf
    body: return erf(x)
    examples:
      - Erf(f32[0, 1]) -> f32[0, 0.84270079]

  - op: Erfc
    doc: 1 - erf(x), without losing the small values at large x.
    sig: (T x) -> T
    types: {T: [f16, bf16, f32]}
    elementwise: true
    body: |
      v = abs(f32(x))
      t = 1 / (1 + 0.5 * v)
      # The Chebyshev fit of Press and others, good to 1.2e-7.
      fit = 0.17087277
      for c of [-0.82215223, 1.48851587, -1.13520398, 0.27886807, -0.18628806, 0.09678418, 0.37409196,
                1.00002368, -1.26551223]:
        fit = fit * t + c
      tail = t * exp(fit - v * v)
      return where(x < 0, 2 - tail, tail)
    examples:
      - Erfc(f32[-1, 0, 1]) -> f32[1.8427008, 1, 0.15729921]
      - Erfc(f32[5]) * 1e12 -> f32[1.5374598]

  - op: Exp
    doc: e to the power of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Exp
    body: return exp(x)
    examples:
      - Exp(f32[0, 1]) -> f32[1, 2.7182818]

  - op: Log
    doc: The natural logarithm of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Log
    body: return log(x)
    examples:
      - Log(f32[1, 2]) -> f32[0, 0.69314718]

  - op: Sqrt
    doc: The square root of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Sqrt
    body: return sqrt(x)
    examples:
      - Sqrt(f32[4, 9]) -> f32[2, 3]

  - op: Rsqrt
    doc: 1 / sqrt(x).
    sig: (T x) -> T
    types: {T: [float]}
    body: return 1 / sqrt(T.arithmetic(x))
    examples:
      - Rsqrt(f32[4, 16]) -> f32[0.5, 0.25]

  - op: Square
    doc: x times itself.
    sig: (T x) -> T
    types: {T: [number]}
    body: return x * x
    examples:
      - Square(f32[-2, 3]) -> f32[4, 9]

  - op: Reciprocal
    doc: 1 / x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Reciprocal
    body: return 1 / x
    examples:
      - Reciprocal(f32[2, -4]) -> f32[0.5, -0.25]
