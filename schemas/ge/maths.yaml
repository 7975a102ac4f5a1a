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

  - op: Expm1
    doc: exp(x) - 1, accurate for small x too.
    sig: (T x) -> T
    types: {T: [float]}
    body: return expm1(x)
    examples:
      - Expm1(f32[0, 1]) -> f32[0, 1.7182818]

  - op: Log1p
    doc: log(1 + x), accurate for small x too.
    sig: (T x) -> T
    types: {T: [float]}
    body: return log1p(x)
    examples:
      - Log1p(f32[0, 1]) -> f32[0, 0.69314718]

  - op: Sign
    doc: -1, 0 or 1, as x is negative, zero or positive.
    sig: (T x) -> T
    types: {T: [number]}
    like: onnx.Sign
    body: return sign(x)
    examples:
      - Sign(f32[-2, 0, 3]) -> f32[-1, 0, 1]

  - op: Round
    doc: The nearest whole number, and of two the even one.
    sig: (T x) -> T
    types: {T: [number]}
    like: onnx.Round
    body: return round(x) if T.is_float else x
    examples:
      - Round(f32[0.5, 1.5, -2.6]) -> f32[0, 2, -3]

  - op: IsInf
    doc: Whether x is an infinity.
    sig: (T x) -> bool
    types: {T: [float]}
    like: onnx.IsInf
    body: return abs(x) == inf
    examples:
      - IsInf(f32[-inf, nan, 1]) -> bool[true, false, false]

  - op: Lgamma
    doc: The logarithm of the magnitude of the gamma function.
    sig: (T x) -> T
    types: {T: [float]}
    elementwise: true
    body: |
      v, pi = f64(x), 3.141592653589793
      z = where(v < 0.5, -v, v - 1)
      # Lanczos' series for g = 7, reflected about one half.
      terms = [676.5203681218851, -1259.1392167224028, 771.3234287776531, -176.6150291621406, 12.507343278686905,
               -0.13857109526572012, 9.984369578019572e-6, 1.5056327351493116e-7]
      series = 0.9999999999998099 + sum([terms[k] / (z + (k + 1)) for k in 8])
      y = 0.9189385332046727 + (z + 0.5) * log(z + 7.5) - (z + 7.5) + log(series)
      reflected = log(pi) - log(abs(sin(pi * (v - round(v))))) - y
      return T(where(abs(v) == inf, inf, where(v == 1 or v == 2, 0, where(v < 0.5, reflected, y))))
    examples:
      - Lgamma(f32[1, 5, 0.5, -0.5, -1]) -> f32[0, 3.1780538, 0.57236494, 1.2655121, inf]
