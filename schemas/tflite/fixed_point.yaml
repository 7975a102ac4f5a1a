# The integer arithmetic of LiteRT's reference kernels. A fraction of `bits` bits, with no whole part,
# is an integer over 2^(bits - 1). Whatever its width, it is held in an i32.
version: 1
dialect: tflite
ops:
  - op: round_away
    internal: true
    doc: The nearest whole number. Halves go away from zero.
    sig: (T x) -> T
    types: {T: [f32, f64]}
    elementwise: true
    body: return trunc(x) + trunc(2 * (x - trunc(x))) if abs(x) < 1e18 else x
    examples:
      - round_away(f32[0.5, -2.5, 0.49999997, inf]) -> f32[1, -3, 0, inf]

  - op: clamp_to
    internal: true
    doc: x, saturated to the range of a type. It keeps its own.
    sig: (T x; type Of) -> T
    elementwise: true
    body: return min(max(x, T(Of.lowest)), T(Of.highest))
    examples:
      - clamp_to(i32[-200, 5, 200], i8) -> i32[-128, 5, 127]

  - op: shift_rounding
    internal: true
    doc: x over 2^count, rounded. Halves go away from zero.
    sig: (i32 x, i32 count) -> i32
    elementwise: true
    body: |
      if known(count) and count == 0: return x
      if known(count) and 1 < count < 32: return (((max(x, -2147483647) + (x >> 31)) >> (count - 1)) + 1) >> 1
      mask = (i32(1) << count) - 1
      return where(count > 31, 0, (x >> count) + ((x & mask) > (mask >> 1) - (x >> 31)))
    examples:
      - shift_rounding(i32[5, -5, -5, 7, -1], i32[1, 1, 0, 2, 40]) -> i32[3, -3, -5, 2, 0]
      - shift_rounding(i32[6, -6, -5, -2147483648], 2) -> i32[2, -2, -1, -536870912]

  - op: shift_saturating
    internal: true
    doc: x times 2^count, saturated to `bits` bits.
    sig: (i32 x; int count, int bits=32) -> i32
    elementwise: true
    body: |
      most = (1 << (bits - 1)) - 1
      return where(x > most >> count, most, max(x, ~(most >> count)) << count)
    examples:
      - shift_saturating(i32[3, 8192, -9000], 2, 16) -> i32[12, 32767, -32768]

  - op: leading_zeros
    internal: true
    doc: The number of zeros above the highest set bit of a positive x.
    sig: (i32 x) -> i32
    elementwise: true
    body: |
      count = i32(0)
      for step of [16, 8, 4, 2, 1]:
        is_low = x >> (32 - step) == 0
        count, x = where(is_low, count + step, count), where(is_low, x << step, x)
      return count
    examples:
      - leading_zeros(i32[1, 255, 256, 2147483647]) -> i32[31, 24, 23, 1]

  - op: exponent
    internal: true
    doc: The e for which a scale is `multiplier` times 2^(e - 31).
    sig: (f64 scale) -> i32
    elementwise: true
    body: |
      # The sum rounds the digits to 31, and may carry into the exponent.
      e = i32((bitcast(abs(scale), u64) + (1 << 21)) >> 52) - 1022
      return max(e, -31)
    examples:
      - exponent(f64[0.75, 0.1, 1, 0.99999999999]) -> i32[0, -3, 1, 1]

  - op: multiplier
    internal: true
    doc: The first 31 binary digits of a scale, rounded. Below 2^-32, a scale counts as 0.
    sig: (f64 scale) -> i32
    elementwise: true
    body: |
      rounded = bitcast(abs(scale), u64) + (1 << 21)
      digits = i32((rounded >> 22) & 0x3fffffff) | 0x40000000
      return where(rounded >> 52 < 1022 - 31, 0, where(scale < 0, -digits, digits))
    examples:
      - multiplier(f64[0.75, -1, 0.1, 1e-12]) -> i32[1610612736, -1073741824, 1717986918, 0]

  - op: multiply
    internal: true
    doc: x times a `multiplier` and 2^(exponent - 31). It rounds twice, after the product and after the shift.
    sig: (i32 x, i32 multiplier, i32 exponent) -> i32
    elementwise: true
    body: return tflite.shift_rounding(high_product(x << max(exponent, 0), multiplier), max(-exponent, 0))
    examples:
      - multiply(i32[5, -5, 100], 1073741824, -1) -> i32[2, -1, 25]

  - op: rescale
    internal: true
    doc: x times a constant, as `multiply` rounds it.
    sig: (i32 x; float scale) -> i32
    elementwise: true
    body: return tflite.multiply(x, tflite.multiplier(f64(scale)), tflite.exponent(f64(scale)))
    examples:
      - rescale(i32[5, 1000], 0.1) -> i32[1, 100]

  - op: times
    internal: true
    doc: The rounded product of two fractions.
    sig: (i32 a, i32 b; int bits=32) -> i32
    elementwise: true
    body: return high_product(a, b << (32 - bits))
    examples:
      - times(i32[16384], i32[-8192], 16) -> i32[-4096]

  - op: fraction
    internal: true
    doc: A constant as a fraction. One of 16 bits is rounded from that of 32.
    sig: (float value, int bits=32) -> i32
    body: return tflite.shift_rounding(i32(round(value * 2147483648)), 32 - bits)
    examples:
      - i32[fraction(0.25, 16)] -> i32[8192]

  - op: exp_of_negative
    internal: true
    doc: The exponential, as a fraction, of an x that is at most 0 and has `whole` bits before its point.
    sig: (i32 x; int whole, int bits=32) -> i32
    elementwise: true
    body: |
      def times(a, b): return tflite.times(a, b, bits)
      def power(y): return tflite.fraction(libm("exp", y), bits)
      point, most = bits - 1 - whole, (1 << (bits - 1)) - 1
      quarter = 1 << (point - 2)
      # x is a part in [-1/4, 0), which takes a series about -1/8, less a number of quarters.
      part = (x & (quarter - 1)) - quarter
      t = (part << whole) + (1 << (bits - 4))
      square = times(t, t)
      higher = tflite.shift_rounding(times(square, square), 2) + times(square, t)
      series = t + tflite.shift_rounding(times(higher, tflite.fraction(1 / 3, bits)) + square, 1)
      y = min(power(-0.125) + times(series, power(-0.125)), most)
      for bit in min(whole, 5) + 2:
        y = where((part - x) & (quarter << bit) != 0, times(y, power(-(1 << bit) / 4)), y)
      if whole > 5: y = where(x < -32 << point, 0, y)
      return where(x == 0, most, y)
    examples:
      - exp_of_negative(i32[0, -4096], 3, 16) >> 4 -> i32[2047, 753]

  - op: two_over_one_plus
    internal: true
    doc: 2 / (1 + x) of a fraction that is not negative, by three of Newton's steps. It has two bits before its point.
    sig: (i32 x; int bits=32) -> i32
    elementwise: true
    body: |
      half = (x >> 1) + (1 << (bits - 2))
      y = tflite.fraction(12 / 17, bits) + tflite.times(half, tflite.fraction(-8 / 17, bits), bits)
      for step in 3:
        error = (1 << (bits - 3)) - tflite.times(half, y, bits)
        y = y + tflite.shift_saturating(tflite.times(y, error, bits), 2, bits)
      return y
    examples:
      - two_over_one_plus(i32[1073741824]) >> 19 -> i32[1365]

  - op: reciprocal
    internal: true
    doc: 1 / x as a fraction, once the positive x has been shifted into [1, 2).
    sig: (i32 x) -> i32
    elementwise: true
    body: return tflite.shift_saturating(tflite.two_over_one_plus((x << tflite.leading_zeros(x)) & 0x7fffffff), 1)
    examples:
      - reciprocal(i32[3, 96]) >> 21 -> i32[682, 682]

  - op: over_root
    internal: true
    doc: y times 2^count, over the square root of the integer x. An x of 0 counts as 1.
    sig: (i32 y, i32 x; int count) -> i32
    elementwise: true
    body: |
      # An even shift brings x into [2^27, 2^29). Newton's steps have three bits before their point.
      pairs = ((tflite.leading_zeros(max(x, 1)) - 1) >> 1) - 1
      half = tflite.shift_rounding(where(pairs < 0, x >> 2, x << (2 * pairs)) >> 1, 1)
      root = i32(1 << 28)
      for step in 5:
        cube = tflite.shift_saturating(high_product(high_product(root, root), root), 6)
        root = tflite.shift_saturating(high_product(root, 3 << 27) - high_product(half, cube), 3)
      root = high_product(root, tflite.fraction(sqrt(0.5))) << max(pairs - 11, 0)
      return tflite.multiply(y, where(x > 1, root, 2147483647), where(x > 1, min(pairs - 11, 0), 0) + count)
    examples:
      - over_root(i32[3, 3], i32[25, 0], 7) -> i32[77, 384]

  - op: logarithm
    internal: true
    doc: The logarithm, with 5 bits before its point, of an x that is at least 1 and has 12.
    sig: (i32 x) -> i32
    elementwise: true
    body: |
      def times(a, b): return high_product(a, b)
      root, fourth_root = tflite.fraction(sqrt(0.5)), tflite.fraction(sqrt(sqrt(0.5)))
      # x is r times a power of the root of 2. The power has six bits before its point.
      above, below = tflite.leading_zeros(x), tflite.leading_zeros(times(x, root)) - 1
      r = tflite.shift_saturating(times(x << (above - 1), root), 1)
      r = min(r, where(below < above, x << below, 2147483647))
      power = max(((12 - above) << 25) + (1 << 23), ((12 - below) << 25) - (1 << 23))
      p, q = (r >> 1) + (fourth_root >> 1) + ((r | fourth_root) & 1), 2 * (r - fourth_root)
      square = times(q, q)
      top = times(q, r) + times(times(q, square), 117049297)
      bottom = times(p, 1057819769 + q + times(square, 127690142)) + times(q, 638450708)
      rest = times(tflite.shift_rounding(top, 6), tflite.shift_saturating(tflite.two_over_one_plus(bottom), 1))
      return tflite.shift_saturating(times(power, tflite.fraction(libm("log", 2.0))) + rest, 1)
    examples:
      - logarithm(i32[1048576, 5242880]) >> 16 -> i32[709, 2357]
