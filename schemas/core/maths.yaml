# Functions of numbers that are not built into the language.
version: 1
dialect: core
ops:
  - op: exp
    doc: e to the power of x.
    sig: (T x) -> T
    types: &floats {T: [float]}
    elementwise: true
    body: return libm("exp", x)
    examples:
      - exp(f32[0, 1, -inf, 89]) -> f32[1, 2.7182818, 0, inf]

  - op: log
    doc: The natural logarithm.
    sig: (T x) -> T
    types: *floats
    elementwise: true
    body: return libm("log", x)
    examples:
      - log(f32[1, 10, 0, -1, inf]) -> f32[0, 2.3025851, -inf, nan, inf]

  - op: tanh
    doc: The hyperbolic tangent.
    sig: (T x) -> T
    types: *floats
    elementwise: true
    body: return libm("tanh", x)
    examples:
      - tanh(f32[0, 0.5, -inf]) -> f32[0, 0.46211716, -1]

  - op: erf
    doc: The error function.
    sig: (T x) -> T
    types: *floats
    elementwise: true
    body: return libm("erf", x)
    examples:
      - erf(f32[0, 0.5, -2, inf]) -> f32[0, 0.52049988, -0.99532227, 1]

  - op: sigmoid
    doc: 1 / (1 + exp(-x)).
    sig: (T x) -> T
    types: *floats
    elementwise: true
    body: return 1 / (1 + exp(-T.arithmetic(x)))
    examples:
      - sigmoid(f32[0, 2, -inf, inf]) -> f32[0.5, 0.88079708, 0, 1]

  - op: log1p
    doc: log(1 + x), accurate for small x too.
    sig: (T x) -> T
    types: *floats
    elementwise: true
    body: |
      if T == f64: return libm("log1p", x)
      # The second term makes up for what the sum rounded away.
      u = 1 + f32(x)
      return log(u) + where(0 < u and u < 2, (f32(x) - (u - 1)) / u, 0)
    examples:
      - log1p(f32[1e-10, 1, -1, inf]) -> f32[1e-10, 0.69314718, -inf, inf]

  - op: expm1
    doc: exp(x) - 1, accurate for small x too.
    sig: (T x) -> T
    types: *floats
    elementwise: true
    body: |
      if T == f64: return libm("expm1", x)
      v = f32(x)
      series = polynomial(v, [1 / 5040, 1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1])
      return where(abs(v) < 0.35, v * series, exp(v) - 1)
    examples:
      - expm1(f32[1e-10, 0.25, 1, -inf]) -> f32[1e-10, 0.28402542, 1.7182818, -1]

  - op: polynomial
    doc: The polynomial with these coefficients, highest power first, at x.
    internal: true
    sig: (any x, floats coefficients) -> any
    body: |
      y = coefficients[0]
      for c of coefficients[1:]: y = fma(y, x, c)
      return y
    examples:
      - polynomial(f32[2], [3, 0, 1]) -> f32[13]

  - op: pow
    doc: >-
      x to the power of y, in the type of x. A constant y of -1, 0.5, 1, 2 or 3 needs no library
      call. Integer powers of integers are exact while they fit, and negative ones truncate.
    sig: (T x, U y) -> T
    types: {T: [number], U: [number]}
    elementwise: true
    body: |
      if known(y):
        if y == 1: return x
        if y == 2: return x * x
        if y == 3: return x * x * x
        if T.is_float and f64(y) == -1: return 1 / x
        if T.is_float and f64(y) == 0.5: return where(x == -inf, inf, abs(sqrt(x)))
      if T.is_float and U.arithmetic == T.arithmetic:
        return libm("pow", T.arithmetic(x), T.arithmetic(y))
      if T.is_float or U.is_float: return T(libm("pow", f64(x), f64(y)))
      # Beyond 63 only 0, 1 and -1 fit, and for those only the parity of y matters.
      bits = where(0 <= y and y < 64, y, 62 + (y & 1))
      power, square = T(1), x
      for bit in 6:
        power *= where((bits >> bit) & 1 == 1, square, 1)
        square *= square
      return where(y < 0 and abs(x) != 1, 0, power)
    examples:
      - pow(f32[2, 9, -2], f32[-2, 0.5, 3]) -> f32[0.25, 3, -8]
      - pow(f32[-3, 4], f32(2)) -> f32[9, 16]
      - pow(i64[3, -1, 2, 0], i64[39, -101, -1, 0]) -> i64[4052555153018976267, -1, 0, 1]

  - op: sign
    doc: -1, 0 or 1; NaN stays NaN.
    sig: (T x) -> T
    types: {T: [number]}
    elementwise: true
    body: return where(x > 0, 1, where(x < 0, -T(1), x))
    examples:
      - sign(f32[-3, 0, 0.5, nan]) -> f32[-1, 0, 1, nan]

  - op: modulo
    doc: The remainder of x / y with the sign of y.
    sig: (T x, T y) -> T
    types: {T: [number]}
    elementwise: true
    body: |
      if T.is_integer: return x % y
      r = rem(x, y)
      return where(r != 0 and (r < 0) != (y < 0), r + y, r)
    examples:
      - modulo(f32[5.5, -5.5], f32[-2, 2]) -> f32[-0.5, 0.5]

  - op: least
    doc: The value that no other of a type is below.
    internal: true
    sig: (type Of) -> any
    body: return Of(-inf) if Of.is_float else Of(Of.lowest)
    examples:
      - expand(least(i8), [1]) -> i8[-128]
