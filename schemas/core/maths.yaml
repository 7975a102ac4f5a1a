# Functions of numbers that are not built into the language.
#
# Library calls do not vectorise, so the common functions are branch-free polynomials. The
# coefficients are minimax or Chebyshev fits. Each stated error holds whether or not `fma` is fused.
version: 1
dialect: core
ops:
  - op: exp
    doc: >-
      e to the power of x. In f32 it is within 2.8 ULP, and a subnormal result may become 0. In f64 it
      is within 1.2 ULP.
    sig: (T x) -> T
    types: &floats {T: [float]}
    elementwise: true
    body: |
      if T == f64:
        # 2^n comes in two factors, so that neither overflows or vanishes before the result does.
        n, rest = split_exp(min(max(x, -750), 710))
        half, scale = power_of_two(n, 0.5)
        other_half, other_scale = power_of_two(n - half, 1)
        return (1 + rest) * scale * other_scale
      # x = n log(2) + r. Rounding n down makes 2^n overflow and vanish where the result does.
      v = min(max(f32(x), -88), 89)
      n, scale = power_of_two(fma(v, 1.44269504, -0.49999997), 1)
      r = fma(n, -1.42860677e-6, fma(n, -0.693145751953125, v))
      return scale * polynomial(r, [0.011783243, 0.03887314, 0.16766317, 0.4998466, 1.0000076, 1])
    examples:
      - exp(f32[0, 1, -inf, 89]) -> f32[1, 2.7182818, 0, inf]

  - op: log
    doc: The natural logarithm. In f32 it is within 3.2 ULP, and in f64 within 1.5.
    sig: (T x) -> T
    types: *floats
    elementwise: true
    body: |
      if T == f64:
        is_subnormal = x < 2.2250738585072014e-308
        n, f = split_log(where(is_subnormal, x * (1 << 52), x))
        n -= where(is_subnormal, 52, f64(0))
        # log(1 + f) = 2 atanh(s), whose first term is 2 s = f - s f.
        s = f / (2 + f)
        tail = s * s * polynomial(s * s, [0.14616449685043406, 0.15331721600556042, 0.18182889125261723,
                                          0.2222221113479508, 0.28571428625975487, 0.39999999999899505,
                                          0.666666666666667])
        return log_limits(x, fma(n, 0.6931471806019545, f + fma(s, tail - f, n * -4.2009150726810846e-11)))
      # x = 2^n (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). A subnormal x is scaled up first.
      v = f32(x)
      bits = where(v < 1.17549435e-38, bitcast(v * 8388608, i32) - (23 << 23), bitcast(v, i32))
      n = (bits - 0x3f3504f3) >> 23
      f = bitcast(bits - (n << 23), f32) - 1
      tail = polynomial(f, [-0.10078166, 0.16131942, -0.17222247, 0.19911674, -0.24973716,
                            0.33334655, -0.5000026])
      return log_limits(v, fma(f32(n), 0.69314718, fma(tail, f * f, f)))
    examples:
      - log(f32[1, 10, 0, -1, inf]) -> f32[0, 2.3025851, -inf, nan, inf]

  - op: tanh
    doc: The hyperbolic tangent. In f32 it is within 2.8 ULP, and in f64 within 3.
    sig: (T x) -> T
    types: *floats
    elementwise: true
    body: |
      if T == f64:
        n, rest = split_exp(2 * min(abs(x), 20))
        n, scale = power_of_two(n, 1)
        grown = fma(scale, rest, scale - 1)  # exp(2 |x|) - 1
        return times_sign(grown / (grown + 2), x)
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
      return times_sign(p / (p + q), f32(x))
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
    doc: >-
      The integer n nearest to x * factor, and 2^n. For an f32, that is 0 at -127 and inf at 128; for
      an f64, at -1023 and 1024.
    internal: true
    sig: (any x, float factor) -> (any, any)
    body: |
      Bits, digits, bias = [u64, 52, 1023] if x.type == f64 else [u32, 23, 127]
      # Adding 1.5 * 2^digits rounds to an integer, and leaves it in the low bits.
      shift = (3 << (digits - 1)) + bias
      rounded = x + shift if factor == 1 else fma(x, factor, shift)
      return rounded - shift, bitcast(bitcast(rounded, Bits) << digits, x.type)
    examples:
      - power_of_two(f32[1.4, -1], 2) -> f32[3, -2], f32[8, 0.25]

  - op: split_exp
    doc: For a modest f64 x, an integer n and a small r such that exp(x) = 2^n (1 + r).
    internal: true
    sig: (any x) -> (any, any)
    body: |
      n = power_of_two(x, 1.4426950408889634)
      r = fma(n, 4.2009150726810846e-11, fma(n, -0.6931471806019545, x))
      return n, fma(r * r, polynomial(r, [
          2.0914679376583935e-09, 2.510520637395701e-08, 2.7557273661348637e-07, 2.7557255425746435e-06,
          2.4801587325533363e-05, 0.00019841269874800493, 0.0013888888888883752, 0.008333333333326141,
          0.04166666666666667, 0.1666666666666667, 0.5]), r)
    examples:
      - split_exp(f64[0, 1.5]) -> f64[0, 2], f64[0, 0.12042227]

  - op: split_log
    doc: For a normal f64 x = 2^n (1 + f), with 1 + f between sqrt(1/2) and sqrt(2), n and f.
    internal: true
    sig: (any x) -> (any, any)
    body: |
      root_of_half = 0x3fe6a09e667f3bcd
      lifted = bitcast(x, u64) + ((1023 << 52) - root_of_half)
      # The exponent becomes the low bits of 2^52, since few processors convert vectors of i64.
      n = bitcast(lifted >> 52 | (1075 << 52), f64) - ((1 << 52) + 1023)
      return n, bitcast((lifted & ((1 << 52) - 1)) + root_of_half, f64) - 1
    examples:
      - split_log(f64[1, 5, 0.375]) -> f64[0, 2, -1], f64[0, 0.25, -0.25]

  - op: log_limits
    doc: y if x is positive and finite, and otherwise the logarithm of x.
    internal: true
    sig: (T x, T y) -> T
    elementwise: true
    body: return where(x > 0, where(x < inf, y, x), where(x == 0, T(-inf), nan))
    examples:
      - log_limits(f32[2, 0, -1, inf], f32(7)) -> f32[7, -inf, nan, inf]

  - op: times_sign
    doc: x, negated if the sign bit of y is set.
    internal: true
    sig: (T x, T y) -> T
    types: {T: [f32, f64]}
    elementwise: true
    body: |
      Bits = u64 if T == f64 else u32
      return bitcast(bitcast(x, Bits) ^ (bitcast(y, Bits) & (Bits(1) << (T.bits - 1))), T)
    examples:
      - times_sign(f32[1, 2, -3], f32[5, -0.0, -1]) -> f32[1, -2, 3]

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

  - op: narrow_pow
    doc: The f32 of x to the power of y. It is worked out in f64, so that exact powers are exact.
    internal: true
    sig: (f32 x, f64 y) -> f32
    elementwise: true
    body: |
      base = f64(x)
      n, f = split_log(abs(base))
      s = f / (2 + f)
      log2 = fma(s, polynomial(s * s, [0.3407120415619086, 0.41167376623771057, 0.5770835660048659,
                                       0.9617966734515485, 2.885390081789987]), n)
      log2 = where(base == 0, -inf, where(abs(base) < inf, log2, abs(base)))
      exponent = where(y == 0 or abs(base) == 1, 0, min(max(y * log2, -160), 130))
      whole, scale = power_of_two(exponent, 1)
      size = scale * polynomial(exponent - whole, [
          1.5297323760701075e-05, 0.0001546144469856913, 0.001333350238616277, 0.009618056678524637,
          0.055504108839096185, 0.24022650922288757, 0.6931471805599453, 1])
      if_whole = where(floor(y / 2) == y / 2, size, times_sign(size, base))
      return f32(where(floor(y) == y, if_whole, where(base < 0 and base > -inf, nan, size)))
    examples:
      - narrow_pow(f32[10, -2, -2, 0], f64[4, -3, 0.5, -1]) -> f32[10000, -0.125, nan, inf]

  - op: pow
    doc: >-
      x to the power of y, in the type of x. In f32 it is within 0.52 ULP, but a constant y of 3 takes two
      multiplications. Integer powers of integers wrap, and negative ones truncate.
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
      if T == f64: return libm("pow", x, f64(y))
      if T.is_float: return narrow_pow(f32(x), f64(y))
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

  - op: fmod
    doc: The exact remainder of x / y with the sign of x. It is `rem`, but vectorises in f32.
    sig: (T x, T y) -> T
    types: {T: [number]}
    elementwise: true
    body: |
      if T.arithmetic != f32: return rem(x, y)
      # In f64, a quotient below 2^26 truncates to the right integer, and its product is exact.
      a, b = abs(f64(x)), abs(f64(y))
      rest = times_sign(f32(a - trunc(a / b) * b), f32(x))
      is_modest = abs(f32(x)) < abs(f32(y)) * (1 << 26) and abs(f32(y)) < inf
      return where(is_modest, rest, rem(f32(x), f32(y)))
    examples:
      - fmod(f32[5.5, -5.5, 1e30, 3, 1], f32[-2, 2, 7, inf, 0]) -> f32[1.5, -1.5, 1, 3, nan]

  - op: floor_divide
    doc: The exact x / y rounded down, as in numpy. On floats, `x // y` rounds the quotient first.
    sig: (T x, T y) -> T
    types: {T: [number]}
    elementwise: true
    body: |
      if T.is_integer: return x // y
      x, y = T.arithmetic(x), T.arithmetic(y)
      r = fmod(x, y)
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
      r = fmod(x, y)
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
