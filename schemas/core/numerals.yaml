# Numbers as decimal text, and back. No locale has a say.
version: 1
dialect: core
ops:
  - op: format_integers
    internal: true
    doc: Each integer in decimal.
    sig: (T X) -> string
    types: {T: [integer]}
    body: |
      Bytes, Lengths = buffer(u8, [X.size + 1, 20], u8(0)), buffer(i64, X.shape)
      kernel i in X.shape:
        row = ravel(i, X.shape)
        var rest = u64(0) - u64(X[i]) if X[i] < 0 else u64(X[i])
        var length = 0
        while length == 0 or rest != 0:
          length += 1
          Bytes[row, 20 - length] = u8(48 + rest % 10)
          rest = rest / 10
        if X[i] < 0: Bytes[row, 19 - length] = 45
        Lengths[i] = length + (X[i] < 0)
      Starts[i in X.shape] = 20 * ravel(i, X.shape) + 20 - Lengths[i]
      return strings_at(Bytes, Starts, Lengths, 20)
    examples:
      - format_integers(i64[0, -12, i64.lowest]) -> string["0", "-12", "-9223372036854775808"]

  - op: times_power_of_ten
    internal: true
    doc: x times 10 to the n. It is rounded once where n is within 22 of 0.
    sig: (f64 x, i64 n) -> f64
    elementwise: true
    body: |
      first = libm("pow", f64(10), f64(min(abs(n), 300)))
      second = libm("pow", f64(10), f64(min(max(abs(n) - 300, 0), 300)))
      return x / second / first if n < 0 else x * first * second

  - op: format_floats
    internal: true
    doc: Each float as C's "%.8g" has it, or "NaN", "INF" or "-INF".
    sig: (f64 X) -> string
    body: |
      Bytes, Lengths = buffer(u8, [X.size + 1, 16], u8(0)), buffer(i64, X.shape)
      def eight_digits(x, exponent):
        scaled, power = times_power_of_ten(x, 7 - exponent), times_power_of_ten(f64(1), abs(7 - exponent))
        # What the scaling has rounded away decides a seeming tie.
        lost = fma(x, power, -scaled) if exponent <= 7 else fma(-scaled, power, x)
        is_false_tie = (scaled - floor(scaled) == 0.5) & (abs(lost) > 0)
        return i64(floor(scaled) + f64(lost > 0) if is_false_tie else round(scaled))
      kernel i in X.shape:
        x = abs(X[i]) if abs(X[i]) < inf else f64(0)
        var length = 0
        def put(character):
          Bytes[ravel(i, X.shape), length] = u8(character)
          length += 1
        var exponent = i64(floor(libm("log10", x))) if x > 0 else i64(0)
        if eight_digits(x, exponent) >= 100000000: exponent += 1
        var digits = eight_digits(x, exponent)
        is_plain = -4 <= exponent and exponent < 8
        if bitcast(X[i], i64) < 0: put(45)
        var place = max(exponent, 0) if is_plain else i64(0)  # of the next digit, as a power of ten
        while place >= 0 or digits != 0:
          if place == -1: put(46)
          if is_plain and place > exponent:
            put(48)
          else:
            put(48 + digits / 10000000)
            digits = digits % 10000000 * 10
          place -= 1
        if not is_plain:
          put(101)
          put(45 if exponent < 0 else 43)
          if abs(exponent) >= 100: put(48 + abs(exponent) / 100)
          put(48 + abs(exponent) / 10 % 10)
          put(48 + abs(exponent) % 10)
        Lengths[i] = length
      Starts[i in X.shape] = 16 * ravel(i, X.shape)
      Special = where(X != X, string("NaN"), where(X < 0, string("-INF"), string("INF")))
      return where(abs(X) < inf, strings_at(Bytes, Starts, Lengths, 16), Special)
    examples:
      - format_floats(f64[0, -1.5, 100, 0.00025, 1e-5, 123456789, 1e100, -inf])
        -> string["0", "-1.5", "100", "0.00025", "1e-05", "1.2345679e+08", "1e+100", "-INF"]

  - op: format_numbers
    doc: Each number as text, in decimal. A float has at most 8 digits, and a bool is "0" or "1".
    sig: (T X) -> string
    types: {T: [number, bool, narrow]}
    body: return format_floats(f64(X)) if T.is_float else format_integers(X if T == u64 else i64(X))
    examples:
      - format_numbers(f32[0.1, nan]) -> string["0.1", "NaN"]

  - op: parse_numbers
    doc: >-
      The decimal number that each string starts with, after any white space, as an i64, a u64 or an f64.
      An f64 may be "inf" or "nan", in any case. It is the nearest one if it has at most 15 digits and
      they are scaled by at most 1e22, and otherwise within a few units of the last place.
    sig: (string X, type Result) -> tensor
    body: |
      check Result in [i64, u64, f64], "numbers are read as i64, u64 or f64"
      Starts, Lengths, byte = string_spans(X)
      Y = buffer(Result, X.shape)
      kernel i in X.shape:
        var at = Starts[i]
        def ahead(k): return where(at + k < Starts[i] + Lengths[i], i64(byte(at + k)), 0)
        def is_digit(k): return (48 <= ahead(k)) & (ahead(k) <= 57)
        def is_sign(k): return (ahead(k) == 43) | (ahead(k) == 45)
        def spells(Letters): return all([ahead(k) | 32 == Letters[k] for k of range(len(Letters))])
        while ahead(0) == 32 or (9 <= ahead(0) and ahead(0) <= 13): at += 1
        is_negative = ahead(0) == 45
        at += is_sign(0)
        is_inf, is_nan, is_hexadecimal = spells([105, 110, 102]), spells([110, 97, 110]), spells([48, 120])
        var digits = u64(0)
        var exponent = i64(0)
        var has_digit = false
        def take_digits(are_decimals):
          while is_digit(0):
            digit = u64(ahead(0) - 48)
            fits = exponent <= 0 and digits <= (u64.highest - digit) / 10
            if fits: digits = digits * 10 + digit
            exponent += (1 - fits) - are_decimals
            has_digit = true
            at += 1
        take_digits(0)
        if Result == f64:
          if ahead(0) == 46:
            at += 1
            take_digits(1)
          check (has_digit or is_inf or is_nan) and not is_hexadecimal, "a string is not a decimal number"
          if spells([101]) and is_digit(1 + is_sign(1)):
            direction = -1 if ahead(1) == 45 else 1
            at += 1 + is_sign(1)
            var written = i64(0)
            while is_digit(0):
              written = min(written * 10 + ahead(0) - 48, 1 << 40)
              at += 1
            exponent += direction * written
          size = inf if is_inf else nan if is_nan else times_power_of_ten(f64(digits), exponent)
          Y[i] = -size if is_negative else size
        else:
          check has_digit, "a string is not a decimal number"
          check exponent == 0 and digits <= u64(Result.highest) + u64(is_negative and Result == i64), "a string's number does not fit in 64 bits"
          Y[i] = Result(u64(0) - digits if is_negative else digits)
      return Y
    examples:
      - parse_numbers(string[" -12", "+7.9", "9223372036854775807"], i64) -> i64[-12, 7, i64.highest]
      - parse_numbers(string["-1.5e3", ".25", "INF", "nan", "1e"], f64) -> f64[-1500, 0.25, inf, nan, 1]
      - parse_numbers(string["x"], f64) -> error "not a decimal number"
      - parse_numbers(string["9223372036854775808"], i64) -> error "does not fit"
