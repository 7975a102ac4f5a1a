# Functions of numbers that are not built into the language.
#
# In f32, the first five are branch-free polynomials, because library calls do not vectorise. The
# coefficients are minimax fits. Each stated error holds whether or not `fma` is fused.
version: 1
dialect: core
ops:
  - op: exp
    doc: e to the power of x. In f32 it is within 2.8 ULP, and a subnormal result may become 0.
    sig: (T x) -> T
    types: &floats {T: [float]}
    elementwise: true
    body: |
      if T == f64: return libm("exp", x)
      # x = n log(2) + r. Rounding n down makes 2^n overflow and vanish where the result does.
      v = min(max(f32(x), -88), 89)
      n, scale = power_of_two(fma(v, 1.44269504, -0.49999997), 1)
      r = fma(n, -1.42860677e-6, fma(n, -0.693145751953125, v))
      return scale * polynomial(r, [0.011783243, 0.03887314, 0.16766317, 0.4998466, 1.0000076, 1])
    examples:
      - exp(f32[0, 1, -inf, 89]) -> f32[1, 2.7182818, 0, inf]

  - op: log
    doc: The natural logarithm. In f32 it is within 3.2 ULP.
    sig: (T x) -> T
    types: *floats
    elementwise: true
    body: |
      if T == f64: return libm("log", x)
      # x = 2^n (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). A subnormal x is scaled up first.
      v = f32(x)
      bits = where(v < 1.17549435e-38, bitcast(v * 8388608, i32) - (23 << 23), bitcast(v, i32))
      n = (bits - 0x3f3504f3) >> 23
      f = bitcast(bits - (n << 23), f32) - 1
      tail = polynomial(f, [-0.10078166, 0.16131942, -0.17222247, 0.19911674, -0.24973716,
                            0.33334655, -0.5000026])
      y = fma(f32(n), 0.69314718, fma(tail, f * f, f))
      return where(v > 0, where(v < inf, y, v), where(v == 0, f32(-inf), nan))
    examples:
      - log(f32[1, 10, 0, -1, inf]) -> f32[0, 2.3025851, -inf, nan, inf]

  - op: tanh
    doc: The hyperbolic tangent. In f32 it is within 2.8 ULP.
    sig: (T x) -> T
    types: *floats
    elementwise: true
    body: |
      if T == f64: return libm("tanh", x)
      # The addition formula on x = n log(2) / 2 + r, whose first term has the tanh (2^n - 1) / (2^n + 1).
      v = min(max(f32(x), -10), 10)
      n, scale = power_of_two(v, 2.88539008)
      r = fma(n, -0.34657359, v)
      t = r * polynomial(r * r, [0.1311057, -0.33331272, 1])
      below, above = -(1 - scale), scale + 1  # the negation keeps the sign of a zero x
      return fma(above, t, below) / fma(below, t, above)
    examples:
      - tanh(f32[0, 0.5, -inf]) -> f32[0, 0.46211716, -1]

  - op: erf
    doc: The error function. In f32 it is within 3.8 ULP.
    sig: (T x) -> T
    types: *floats
    elementwise: true
    body: |
      if T == f64: return libm("erf", x)
      # p / q approximates erf / (1 - erf), so rounding in them matters less as erf nears 1.
      a = min(abs(f32(x)), 3.84)
      p = a * polynomial(a, [0.0016513235, -0.0003621838, 0.007408019, 0.012179567, 0.045978267,
                             0.16984458, -0.2741056, 1.1283791])
      q = polynomial(a, [-0.001666499, 0.029568017, -0.21105213, 0.7580987, -1.3713063, 1])
      return bitcast(bitcast(p / (p + q), u32) | (bitcast(f32(x), u32) & 0x80000000), f32)
    examples:
      - erf(f32[0, 0.5, -2, inf]) -> f32[0, 0.52049988, -0.99532227, 1]

  - op: sigmoid
    doc: 1 / (1 + exp(-x)). In f32 it is within 3.6 ULP, and a subnormal result may become 0.
    sig: (T x) -> T
    types: *floats
    elementwise: true
    body: |
      if T == f64: return 1 / (1 + exp(-x))
      # As in `exp`, but rounding n to nearest, which is shorter and good enough at both ends.
      v = min(max(f32(x), -89), 20)
      n, scale = power_of_two(v, -1.44269504)
      r = fma(n, 1.42860677e-6, fma(n, 0.693145751953125, v))
      p = polynomial(r, [-0.008289616, 0.04189815, -0.16667649, 0.49999148, -0.9999997, 1])
      return 1 / fma(p, scale, 1)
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

  - op: power_of_two
    doc: For an f32 x, the integer n nearest to x * factor, and 2^n, which is 0 at -127 and inf at 128.
    internal: true
    sig: (any x, float factor) -> (any, any)
    body: |
      # Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits; 127 is the exponent's bias.
      shift = 12582912 + 127
      rounded = x + shift if factor == 1 else fma(x, factor, shift)
      return rounded - shift, bitcast(bitcast(rounded, u32) << 23, f32)
    examples:
      - power_of_two(f32[1.4, -1], 2) -> f32[3, -2], f32[8, 0.25]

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
      call. Integer powers of integers wrap, and negative ones truncate.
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
      if T.is_float: return T(libm("pow", f64(x), f64(y)))
      if U.is_float:  # f64 does not hold every square or cube
        return x if y == 1 else (x * x if y == 2 else (x * x * x if y == 3 else T(libm("pow", f64(x), f64(y)))))
      # The powers of an odd x repeat within 2^bits, and those of an even x have wrapped to 0 by 64.
      power, square = T(1), x
      for bit in min(T.bits, U.bits):
        power *= where((y >> bit) & 1 == 1, square, 1)
        square *= square
      return where((y < 0 and abs(x) != 1) or (y >= 64 and x & 1 == 0), 0, power)
    examples:
      - pow(f32[2, 9, -2], f32[-2, 0.5, 3]) -> f32[0.25, 3, -8]
      - pow(f32[-3, 4], f32(2)) -> f32[9, 16]
      - pow(i64[3, -1, 2, 0], i64[39, -101, -1, 0]) -> i64[4052555153018976267, -1, 0, 1]
      - pow(i64[3037000499], f32[2]) -> i64[9223372030926249001]
      - pow(u8[3, 3, 2, 7], i32[200, 128, 256, 1001]) -> u8[161, 1, 0, 71]

  - op: floor_divide
    doc: The exact x / y rounded down, as in numpy. On floats, `x // y` rounds the quotient first.
    sig: (T x, T y) -> T
    types: {T: [number]}
    elementwise: true
    body: |
      if T.is_integer: return x // y
      x, y = T.arithmetic(x), T.arithmetic(y)
      r = rem(x, y)
      q = (x - r) / y - where(r != 0 and (r < 0) != (y < 0), 1, 0)
      whole = floor(q) + where(q - floor(q) > 0.5, 1, 0)
      return where(y == 0, x / y, where(q == 0, x / y * 0, whole))  # a zero keeps the quotient's sign
    examples:
      - floor_divide(f64[1, -7.5, 1], f64[0.1, 2, -inf]) -> f64[9, -4, -1]
      - floor_divide(i32[7, -7], i32(2)) -> i32[3, -4]

  - op: sign
    doc: -1, 0 or 1; NaN stays NaN.
    sig: (T x) -> T
    types: {T: [number]}
    elementwise: true
    body: return where(x > 0, 1, where(x < 0, -T(1), x))
    examples:
      - sign(f32[-3, 0, 0.5, nan]) -> f32[-1, 0, 1, nan]

  - op: checked_divide
    doc: x / y, where the division of an integer by zero is an error.
    sig: (T x, T y) -> T
    types: {T: [number]}
    elementwise: true
    body: |
      if T.is_integer: check y != 0, "division by zero"
      return x / y
    examples:
      - checked_divide(i32[7, -7], i32[2, 0]) -> error "division by zero"

  - op: modulo
    doc: The remainder of x / y with the sign of y.
    sig: (T x, T y) -> T
    types: {T: [number]}
    elementwise: true
    body: |
      if T.is_integer: return x % y
      r = rem(x, y)
      return where(r == 0, where(y < 0, -abs(r), abs(r)), where((r < 0) != (y < 0), r + y, r))
    examples:
      - modulo(f32[5.5, -5.5], f32[-2, 2]) -> f32[-0.5, 0.5]

  - op: least
    doc: The value that no other of a type is below.
    internal: true
    sig: (type Of) -> any
    body: return Of(-inf) if Of.is_float else Of(Of.lowest)
    examples:
      - expand(least(i8), [1]) -> i8[-128]
