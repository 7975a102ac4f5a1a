# Arithmetic on tensors that broadcast as in numpy.
version: 1
dialect: onnx
opset: 29
ops:
  - op: Add
    since: 7
    doc: A + B.
    sig: (T A, T B) -> T
    types: {T: [number]}
    body: return A + B
    examples:
      - Add(f32[[1], [2]], f32[10, 20]) -> f32[[11, 21], [12, 22]]

  - op: Sub
    since: 7
    doc: A - B.
    sig: (T A, T B) -> T
    types: {T: [number]}
    body: return A - B
    examples:
      - Sub(u8[5, 1], u8(2)) -> u8[3, 255]

  - op: Mul
    since: 7
    doc: A * B.
    sig: (T A, T B) -> T
    types: {T: [number]}
    body: return A * B
    examples:
      - Mul(f32[2, -3], f32(4)) -> f32[8, -12]

  - op: Div
    since: 7
    doc: A / B, which for integers is truncated.
    sig: (T A, T B) -> T
    types: {T: [number]}
    body: return A / B
    examples:
      - Div(i32[7, -7], i32(2)) -> i32[3, -3]

  - op: Pow
    since: 7
    doc: A to the power of B, in the type of A.
    sig: (T A, U B) -> T
    types: {T: [number], U: [number]}
    body: return pow(A, B)
    examples:
      - Pow(f32[2, 4], f32[3, -0.5]) -> f32[8, 0.5]
      - Pow(i64[2, 3], f32(2)) -> i64[4, 9]

  - op: Mod
    since: 10
    doc: The remainder of A / B, with the sign of B, or with `fmod` that of A.
    sig: (T A, T B; bool fmod=false) -> T
    types: {T: [number]}
    body: return fmod(A, B) if fmod else modulo(A, B)
    examples:
      - Mod(i32[7, -7], i32[-3, 3]) -> i32[-2, 2]
      - Mod(f32[7.5, -7.5], f32(2), fmod=1) -> f32[1.5, -1.5]

  - op: Max
    doc: The largest of the inputs at each position, or NaN if one is.
    sig: (T... Inputs) -> T
    types: {T: [number]}
    body: return max(Inputs)
    examples:
      - Max(f32[1, 5, nan], f32(2), f32[3, 0, 0]) -> f32[3, 5, nan]

  - op: Min
    doc: The smallest of the inputs at each position, or NaN if one is.
    sig: (T... Inputs) -> T
    types: {T: [number]}
    body: return min(Inputs)
    examples:
      - Min(i32[1, 5], i32(2)) -> i32[1, 2]

  - op: Sum
    doc: The sum of the inputs at each position.
    sig: (T... Inputs) -> T
    types: {T: [float]}
    body: return T(sum([T.arithmetic(X) for X of Inputs]))
    examples:
      - Sum(f32[1, 2], f32(10), f32[100, 200]) -> f32[111, 212]

  - op: Mean
    doc: The mean of the inputs at each position.
    sig: (T... Inputs) -> T
    types: {T: [float]}
    body: return T(sum([T.arithmetic(X) for X of Inputs]) / len(Inputs))
    examples:
      - Mean(f32[1, 2], f32[2, 6]) -> f32[1.5, 4]

  - op: Abs
    doc: The magnitude.
    sig: (T X) -> T
    types: {T: [number]}
    body: return abs(X)
    examples:
      - Abs(f32[-2, 3]) -> f32[2, 3]

  - op: Neg
    doc: The negation.
    sig: (T X) -> T
    types: {T: [float, signed]}
    body: return -X
    examples:
      - Neg(f32[-2, 3]) -> f32[2, -3]

  - op: Sign
    since: 9
    doc: The sign, as -1, 0 or 1.
    sig: (T X) -> T
    types: {T: [number]}
    body: return sign(X)
    examples:
      - Sign(f32[-2, 0, 3]) -> f32[-1, 0, 1]

  - op: Reciprocal
    doc: 1 / X.
    sig: (T X) -> T
    types: {T: [float]}
    body: return 1 / X
    examples:
      - Reciprocal(f32[-2, 4]) -> f32[-0.5, 0.25]

  - op: Floor
    doc: Rounds down to an integer.
    sig: (T X) -> T
    types: {T: [float]}
    body: return floor(X)
    examples:
      - Floor(f32[-1.5, 1.5]) -> f32[-2, 1]

  - op: Ceil
    doc: Rounds up to an integer.
    sig: (T X) -> T
    types: {T: [float]}
    body: return ceil(X)
    examples:
      - Ceil(f32[-1.5, 1.5]) -> f32[-1, 2]

  - op: Round
    since: 11
    doc: Rounds to the nearest integer, and halves to the even one.
    sig: (T X) -> T
    types: {T: [float]}
    body: return round(X)
    examples:
      - Round(f32[-1.5, 2.5, 2.6]) -> f32[-2, 2, 3]

  - op: Clip
    since: 11
    doc: X, raised to at least `min` and then lowered to at most `max`.
    sig: (T X, T? min, T? max) -> T
    types: {T: [number]}
    body: |
      if min != none: X = max(X, reshape(min, []))
      return X if max == none else min(X, reshape(max, []))
    examples:
      - Clip(f32[-1, 3, 7], f32(0), f32(6)) -> f32[0, 3, 6]
      - Clip(i8[-1, 7], none, i8(6)) -> i8[-1, 6]
