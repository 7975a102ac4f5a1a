# Arithmetic and comparisons, which broadcast.
version: 1
dialect: tflite
ops:
  - op: on_common_grid
    internal: true
    doc: Two quantised numbers in steps of one size, which is twice the larger scale over 2^spare. Also gives that size.
    sig: (any a, any b, floats? a_grid, floats? b_grid, int spare) -> (any, any, any)
    body: |
      twice = 2 * f64(max(tflite.grid(a_grid), tflite.grid(b_grid)))
      def steps(q, pair):
        scale, zero = tflite.grid(pair)
        if 2 * f64(scale) == twice and spare > 0: return (i32(q) - zero) << (spare - 1)
        return tflite.rescale((i32(q) - zero) << spare, f64(scale) / twice)
      return steps(a, a_grid), steps(b, b_grid), twice / (1 << spare)
    examples:
      - i32[on_common_grid(i8(5), i8(5), [1, 1], [2, 0], 4)] -> i32[16]

  - op: add_or_subtract
    internal: true
    doc: a plus `sign` times b.
    sig: (T a, T b; int sign, str activation, bool pot_scale_int16, floats? a_grid, floats? b_grid, floats? y_grid) -> T
    elementwise: true
    body: |
      def join(left, right): return left + right if sign > 0 else left - right
      if not tflite.is_quantised(T, y_grid): return tflite.activate(join(a, b), activation)
      y_scale = f64(tflite.grid(y_grid))
      powers = libm("log2", [f64(tflite.grid(a_grid)), f64(tflite.grid(b_grid)), y_scale])
      if T == i16 and pot_scale_int16 and max(abs(powers - round(powers))) < 0.001:
        counts = i32(round(powers[2]) - round(powers[:2]))
        check counts >= 0, "the result's scale is finer than an input's"
        steps = join(tflite.shift_rounding(i32(a), counts[0]), tflite.shift_rounding(i32(b), counts[1]))
      else:
        left, right, size = tflite.on_common_grid(a, b, a_grid, b_grid, 15 if T == i16 else 20)
        steps = tflite.rescale(join(left, right), size / y_scale)
      return tflite.settle(steps, T, y_grid, activation)
    examples:
      - add_or_subtract(i16[3], i16[-5], 1, "NONE", true, [1, 0], [0.5, 0], [1, 0]) -> i16[0]

  - op: ADD
    doc: a + b. Quantised inputs are first brought to one fine grid.
    sig: &sum (T a, T b; str activation="NONE", bool pot_scale_int16=false, floats? a_grid, floats? b_grid, floats? y_grid) -> T
    types: &numbers {T: [number]}
    like: onnx.Add(a, b) if T.is_float and activation == "NONE" else none
    body: return tflite.add_or_subtract(a, b, 1, activation, pot_scale_int16, a_grid, b_grid, y_grid)
    examples:
      - ADD(i8[5, 100], i8[4], a_grid=[1, 1], b_grid=[0.5, 0], y_grid=[0.5, -1]) -> i8[11, 127]
      - ADD(f32[5, 1], f32[2]) -> f32[7, 3]

  - op: SUB
    doc: a - b, in the way of `ADD`.
    sig: *sum
    types: *numbers
    like: onnx.Sub(a, b) if T.is_float and activation == "NONE" else none
    body: return tflite.add_or_subtract(a, b, -1, activation, pot_scale_int16, a_grid, b_grid, y_grid)
    examples:
      - SUB(f32[5, 1], f32[2], activation="RELU") -> f32[3, 0]
      - SUB(f32[5, 1], f32[2]) -> f32[3, -1]

  - op: MUL
    doc: a * b.
    sig: (T a, T b; str activation="NONE", floats? a_grid, floats? b_grid, floats? y_grid, type? y_type) -> tensor
    types: *numbers
    elementwise: true
    like: onnx.Mul(a, b) if T.is_float and activation == "NONE" else none
    body: |
      if not tflite.is_quantised(T, y_grid): return tflite.activate(a * b, activation)
      a_scale, a_zero = tflite.grid(a_grid)
      b_scale, b_zero = tflite.grid(b_grid)
      steps = tflite.rescale((i32(a) - a_zero) * (i32(b) - b_zero), tflite.ratio(a_grid, y_grid, b_scale))
      return tflite.settle(steps, T if y_type == none else y_type, y_grid, activation)
    examples:
      - MUL(i8[5, -3], i8[4], a_grid=[1, 1], b_grid=[0.5, 0], y_grid=[2, 0]) -> i8[4, -4]
      - MUL(f32[5, 1], f32[2]) -> f32[10, 2]

  - op: DIV
    doc: a / b. Plain integers are truncated.
    sig: (T a, T b; str activation="NONE", floats? a_grid, floats? b_grid, floats? y_grid) -> T
    types: *numbers
    like: onnx.Div(a, b) if T.is_float and activation == "NONE" else none
    body: |
      if not tflite.is_quantised(T, y_grid): return tflite.activate(checked_divide(a, b), activation)
      a_scale, a_zero = tflite.grid(a_grid)
      b_scale, b_zero = tflite.grid(b_grid)
      scale = f64(a_scale) / (f64(b_scale) * f64(tflite.grid(y_grid)))
      check b != T(b_zero), "division by zero"
      def quotient(p, q):
        top, bottom = where(i32(q) < b_zero, a_zero - i32(p), i32(p) - a_zero), abs(i32(q) - b_zero)
        room = tflite.leading_zeros(where(top < 0, ~top, top) * 2 + 1)
        exponent = tflite.exponent(scale) - (31 - tflite.leading_zeros(bottom)) - room
        steps = tflite.multiply(high_product(top << room, tflite.reciprocal(bottom)), tflite.multiplier(scale), exponent)
        return tflite.settle(steps, T, y_grid, activation)
      return map(quotient, a, b)
    examples:
      - DIV(i8[12, -30], i8[3], a_grid=[1, 0], b_grid=[1, 0], y_grid=[0.5, 0]) -> i8[8, -20]
      - DIV(f32[5, 1], f32[2]) -> f32[2.5, 0.5]

  - op: SQUARED_DIFFERENCE
    doc: (a - b)^2.
    sig: (T a, T b; floats? a_grid, floats? b_grid, floats? y_grid) -> T
    types: *numbers
    elementwise: true
    body: |
      if not tflite.is_quantised(T, y_grid): return (a - b) * (a - b)
      left, right, size = tflite.on_common_grid(a, b, a_grid, b_grid, 0 if T == i16 else 7)
      return tflite.settle(tflite.rescale((left - right) * (left - right), size * size / f64(tflite.grid(y_grid))), T, y_grid)
    examples:
      - SQUARED_DIFFERENCE(i8[5], i8[2], a_grid=[1, 0], b_grid=[1, 0], y_grid=[1, 0]) -> i8[9]

  - op: comparable
    internal: true
    doc: Numbers that compare as a and b do.
    sig: (T a, T b; floats? a_grid, floats? b_grid) -> (tensor, tensor)
    body: |
      if not tflite.is_quantised(T, a_grid): return a, b
      def steps(Q, pair):
        scale, zero = tflite.grid(pair)
        return tflite.rescale((i32(Q) - zero) << 8, scale)
      return steps(a, a_grid), steps(b, b_grid)
    examples:
      - comparable(i8[3], i8[3], [0.5, 1], [0.25, 0]) -> i32[256], i32[192]

  - op: EQUAL
    doc: a == b.
    sig: &comparison (T a, T b; floats? a_grid, floats? b_grid) -> bool
    body: |
      Left, Right = tflite.comparable(a, b, a_grid, b_grid)
      return Left == Right
    examples:
      - EQUAL(f32[1, 2], f32[2]) -> bool[false, true]

  - op: NOT_EQUAL
    doc: a != b.
    sig: *comparison
    body: |
      Left, Right = tflite.comparable(a, b, a_grid, b_grid)
      return Left != Right
    examples:
      - NOT_EQUAL(f32[1, 2], f32[2]) -> bool[true, false]

  - op: LESS
    doc: a < b.
    sig: *comparison
    body: |
      Left, Right = tflite.comparable(a, b, a_grid, b_grid)
      return Left < Right
    examples:
      - LESS(f32[1, 2], f32[2]) -> bool[true, false]

  - op: LESS_EQUAL
    doc: a <= b.
    sig: *comparison
    body: |
      Left, Right = tflite.comparable(a, b, a_grid, b_grid)
      return Left <= Right
    examples:
      - LESS_EQUAL(f32[1, 2], f32[2]) -> bool[true, true]

  - op: GREATER
    doc: a > b.
    sig: *comparison
    body: |
      Left, Right = tflite.comparable(a, b, a_grid, b_grid)
      return Left > Right
    examples:
      - GREATER(f32[1, 2], f32[2]) -> bool[false, false]

  - op: GREATER_EQUAL
    doc: a >= b.
    sig: *comparison
    body: |
      Left, Right = tflite.comparable(a, b, a_grid, b_grid)
      return Left >= Right
    examples:
      - GREATER_EQUAL(f32[1, 2], f32[2]) -> bool[false, true]

  - op: MAXIMUM
    doc: The larger of a and b, which share a grid.
    sig: (T a, T b) -> T
    types: *numbers
    body: return max(a, b)
    examples:
      - MAXIMUM(i8[1, 5], i8[3]) -> i8[3, 5]

  - op: MINIMUM
    doc: The smaller of a and b, which share a grid.
    sig: (T a, T b) -> T
    types: *numbers
    body: return min(a, b)
    examples:
      - MINIMUM(i8[1, 5], i8[3]) -> i8[1, 3]

  - op: FLOOR_DIV
    doc: a / b, rounded down.
    sig: (T a, T b) -> T
    types: *numbers
    body: return floor(a / b) if T.is_float else floor_divide(a, b)
    examples:
      - FLOOR_DIV(i32[7, -7], i32[2]) -> i32[3, -4]

  - op: FLOOR_MOD
    doc: The remainder of `FLOOR_DIV`, which has the sign of b.
    sig: (T a, T b) -> T
    types: *numbers
    body: return modulo(a, b)
    examples:
      - FLOOR_MOD(i32[7, -7], i32[3]) -> i32[1, 2]

  - op: POW
    doc: a to the power of b.
    sig: (T a, T b) -> T
    types: {T: [f32, i32]}
    body: return pow(a, b)
    examples:
      - POW(f32[2, 9], f32[3, 0.5]) -> f32[8, 3]

  - op: ADD_N
    doc: The sum of all the inputs.
    sig: (T... x) -> T
    types: {T: [f32, i32]}
    body: return sum(x)
    examples:
      - ADD_N(f32[1], f32[2], f32[4]) -> f32[7]

  - op: LOGICAL_AND
    doc: a and b.
    sig: (T a, T b) -> T
    types: &truths {T: [bool]}
    body: return a & b
    examples:
      - LOGICAL_AND(bool[true, false], bool[true]) -> bool[true, false]

  - op: LOGICAL_OR
    doc: a or b.
    sig: (T a, T b) -> T
    types: *truths
    body: return a | b
    examples:
      - LOGICAL_OR(bool[true, false], bool[false]) -> bool[true, false]

  - op: LOGICAL_NOT
    doc: Not x.
    sig: (T x) -> T
    types: *truths
    body: return ~x
    examples:
      - LOGICAL_NOT(bool[true, false]) -> bool[false, true]

  - op: SELECT_V2
    doc: a where the condition holds, and otherwise b.
    sig: (B condition, T a, T b) -> T
    types: &choice {B: [bool]}
    body: return where(condition, a, b)
    examples:
      - SELECT_V2(bool[true, false], i8[1], i8[2, 3]) -> i8[1, 3]

  - op: SELECT
    doc: Like `SELECT_V2`, but a vector of conditions picks whole rows.
    sig: (B condition, T a, T b) -> T
    types: *choice
    body: return where(align(condition, a.rank, 0) if condition.rank == 1 and a.rank > 1 else condition, a, b)
    examples:
      - SELECT(bool[true, false], i8[[1], [2]], i8[[3], [4]]) -> i8[[1], [4]]

  - op: CAST
    doc: x as another type. Grids take no part.
    sig: (T x; type y_type) -> tensor
    body: return y_type(x)
    examples:
      - CAST(f32[1.9, -1.9], y_type=i32) -> i32[1, -1]
