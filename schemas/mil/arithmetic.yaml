# Core ML's element-wise binary ops. Their operands have one type, and broadcast as in numpy.
version: 1
dialect: mil
ops:
  - op: add
    doc: x + y.
    sig: &binary (T x, T y) -> T
    types: &numbers {T: [f16, f32, i32]}
    inplace: &either [[x, the result], [y, the result]]
    like: onnx.Add
    body: return x + y
    examples:
      - add(f32[[1], [2]], f32[10, 20]) -> f32[[11, 21], [12, 22]]
      - add(f32[1, 2], f32[10, 20]) -> f32[11, 22]

  - op: sub
    doc: x - y.
    sig: *binary
    types: *numbers
    inplace: *either
    like: onnx.Sub
    body: return x - y
    examples:
      - sub(i32(5), i32[1, 7]) -> i32[4, -2]
      - sub(f32[1, 2], f32[10, 20]) -> f32[-9, -18]

  - op: mul
    doc: x * y.
    sig: *binary
    types: *numbers
    inplace: *either
    like: onnx.Mul
    body: return x * y
    examples:
      - mul(f16[1.5, -2], f16(2)) -> f16[3, -4]
      - mul(f32[1, 2], f32[10, 20]) -> f32[10, 40]

  - op: real_div
    doc: x / y. Integers truncate, and their division by zero is an error.
    sig: *binary
    types: *numbers
    inplace: *either
    like: onnx.Div
    body: return checked_divide(x, y)
    examples:
      - real_div(i32[7, -7], i32(2)) -> i32[3, -3]
      - real_div(f32[1, 2], f32[4, -4]) -> f32[0.25, -0.5]

  - op: floor_div
    doc: >-
      The exact x / y rounded down, as in numpy, which is not always floor(x / y). Division of an
      integer by zero is an error.
    sig: *binary
    types: *numbers
    inplace: *either
    like: none
    elementwise: true
    body: |
      if T.is_integer: check y != 0, "division by zero"
      return floor_divide(x, y)
    examples:
      - floor_div(i32[7, -7], i32(2)) -> i32[3, -4]
      - floor_div(f32[1, -7.5], f32[0.1, 2]) -> f32[9, -4]
      - floor_div(f32[7, -7], f32[2, 2]) -> f32[3, -4]

  - op: mod
    doc: The remainder of x / y, with the sign of y. Division of an integer by zero is an error.
    sig: *binary
    types: *numbers
    inplace: *either
    like: onnx.Mod(x, y) if T.is_integer else none
    elementwise: true
    body: |
      if T.is_integer: check y != 0, "division by zero"
      r = modulo(x, y)
      return r if T.is_integer else where(r == 0, where(y < 0, T(-0.0), T(0)), r)
    examples:
      - mod(i32[7, -7], i32[-2, 2]) -> i32[-1, 1]
      - mod(f32[-7.5, 1], f32[2, 0]) -> f32[0.5, nan]

  - op: pow
    doc: x to the power of y. For integers the product wraps, and a negative y is an error.
    sig: *binary
    types: *numbers
    inplace: *either
    like: onnx.Pow(x, y) if T.is_float else none
    elementwise: true
    body: |
      if T.is_float: return pow(x, y)
      check y >= 0, "an integer exponent is negative"
      power, square = T(1), x
      for bit in 31:
        power *= where((y >> bit) & 1 == 1, square, 1)
        square *= square
      return power
    examples:
      - pow(f32[2, 4], f32[-2, 0.5]) -> f32[0.25, 2]
      - pow(i32[3, 2, 2], i32[4, 31, 64]) -> i32[81, -2147483648, 0]

  - op: maximum
    doc: The larger of x and y, or NaN if either is.
    sig: *binary
    types: *numbers
    inplace: *either
    like: onnx.Max
    body: return max(x, y)
    examples:
      - maximum(f32[1, 3, nan], f32(2)) -> f32[2, 3, nan]
      - maximum(i32[1, 5], i32[3, 0]) -> i32[3, 5]

  - op: minimum
    doc: The smaller of x and y, or NaN if either is.
    sig: *binary
    types: *numbers
    inplace: *either
    like: onnx.Min
    body: return min(x, y)
    examples:
      - minimum(f32[1, 3, nan], f32(2)) -> f32[1, 2, nan]
      - minimum(i32[1, 5], i32[3, 0]) -> i32[1, 0]

  - op: equal
    doc: Whether x == y.
    sig: &test (T x, T y) -> bool
    types: *numbers
    like: onnx.Equal
    body: return x == y
    examples:
      - equal(f32[1, 2, 3, nan], f32(2)) -> bool[false, true, false, false]

  - op: not_equal
    doc: Whether x != y.
    sig: *test
    types: *numbers
    like: onnx.Not(onnx.Equal(x, y))
    body: return x != y
    examples:
      - not_equal(f32[1, 2, 3, nan], f32(2)) -> bool[true, false, true, true]

  - op: less
    doc: Whether x < y.
    sig: *test
    types: *numbers
    like: onnx.Less
    body: return x < y
    examples:
      - less(f32[1, 2, 3, nan], f32(2)) -> bool[true, false, false, false]

  - op: less_equal
    doc: Whether x <= y.
    sig: *test
    types: *numbers
    like: onnx.LessOrEqual
    body: return x <= y
    examples:
      - less_equal(f32[1, 2, 3, nan], f32(2)) -> bool[true, true, false, false]

  - op: greater
    doc: Whether x > y.
    sig: *test
    types: *numbers
    like: onnx.Greater
    body: return x > y
    examples:
      - greater(f32[1, 2, 3, nan], f32(2)) -> bool[false, false, true, false]

  - op: greater_equal
    doc: Whether x >= y.
    sig: *test
    types: *numbers
    like: onnx.GreaterOrEqual
    body: return x >= y
    examples:
      - greater_equal(f32[1, 2, 3, nan], f32(2)) -> bool[false, true, true, false]

  - op: logical_and
    doc: Whether both of x and y are true.
    sig: *binary
    types: &bools {T: [bool]}
    inplace: *either
    like: onnx.And
    body: return x & y
    examples:
      - logical_and(bool[[false], [true]], bool[false, true]) -> bool[[false, false], [false, true]]
      - logical_and(bool[true, true], bool[false, true]) -> bool[false, true]

  - op: logical_or
    doc: Whether either of x and y is true.
    sig: *binary
    types: *bools
    inplace: *either
    like: onnx.Or
    body: return x | y
    examples:
      - logical_or(bool[[false], [true]], bool[false, true]) -> bool[[false, true], [true, true]]
      - logical_or(bool[false, false], bool[false, true]) -> bool[false, true]

  - op: logical_xor
    doc: Whether exactly one of x and y is true.
    sig: *binary
    types: *bools
    inplace: *either
    like: onnx.Xor
    body: return x ^ y
    examples:
      - logical_xor(bool[[false], [true]], bool[false, true]) -> bool[[false, true], [true, false]]
      - logical_xor(bool[true, true], bool[false, true]) -> bool[true, false]
