# Comparisons, and operations on bools and on bits. Operands broadcast as in numpy.
version: 1
dialect: onnx
opset: 29
ops:
  - op: Equal
    since: 7
    doc: A == B.
    sig: (T A, T B) -> bool
    types: {T: [number, bool, string]}
    body: return A == B
    examples:
      - Equal(f32[1, 2, 3, nan], f32(2)) -> bool[false, true, false, false]

  - op: Less
    since: 7
    doc: A < B.
    sig: (T A, T B) -> bool
    types: {T: [number]}
    body: return A < B
    examples:
      - Less(f32[1, 2, 3, nan], f32(2)) -> bool[true, false, false, false]

  - op: LessOrEqual
    since: 12
    doc: A <= B.
    sig: (T A, T B) -> bool
    types: {T: [number]}
    body: return A <= B
    examples:
      - LessOrEqual(f32[1, 2, 3, nan], f32(2)) -> bool[true, true, false, false]

  - op: Greater
    since: 7
    doc: A > B.
    sig: (T A, T B) -> bool
    types: {T: [number]}
    body: return A > B
    examples:
      - Greater(f32[1, 2, 3, nan], f32(2)) -> bool[false, false, true, false]

  - op: GreaterOrEqual
    since: 12
    doc: A >= B.
    sig: (T A, T B) -> bool
    types: {T: [number]}
    body: return A >= B
    examples:
      - GreaterOrEqual(f32[1, 2, 3, nan], f32(2)) -> bool[false, true, true, false]

  - op: IsNaN
    since: 9
    doc: Whether X is NaN.
    sig: (T X) -> bool
    types: {T: [float, narrow]}
    body: return X != X
    examples:
      - IsNaN(f32[1, nan, inf]) -> bool[false, true, false]

  - op: IsInf
    since: 10
    doc: Whether X is an infinity of a sign that is to be detected.
    sig: (T X; bool detect_negative=true, bool detect_positive=true) -> bool
    types: {T: [float, narrow]}
    elementwise: true
    body: |
      v = T.arithmetic(X)
      return (v == -inf and detect_negative) or (v == inf and detect_positive)
    examples:
      - IsInf(f32[-inf, nan, inf], detect_negative=0) -> bool[false, false, true]

  - op: Where
    since: 9
    doc: X where the condition holds, otherwise Y.
    sig: (tensor condition, T X, T Y) -> T
    body: |
      check condition.type == bool, "the condition must be of type bool"
      return where(condition, X, Y)
    examples:
      - Where(bool[true, false], f32[1, 2], f32(9)) -> f32[1, 9]

  - op: Not
    doc: Whether X is false.
    sig: (T X) -> T
    types: {T: [bool]}
    body: return ~X
    examples:
      - Not(bool[true, false]) -> bool[false, true]

  - op: And
    since: 7
    doc: Whether both are true.
    sig: (T A, T B) -> T
    types: {T: [bool]}
    body: return A & B
    examples:
      - And(bool[false, true, true], bool[false, false, true]) -> bool[false, false, true]

  - op: Or
    since: 7
    doc: Whether either is true.
    sig: (T A, T B) -> T
    types: {T: [bool]}
    body: return A | B
    examples:
      - Or(bool[false, true, true], bool[false, false, true]) -> bool[false, true, true]

  - op: Xor
    since: 7
    doc: Whether exactly one is true.
    sig: (T A, T B) -> T
    types: {T: [bool]}
    body: return A ^ B
    examples:
      - Xor(bool[false, true, true], bool[false, false, true]) -> bool[false, true, false]

  - op: BitwiseNot
    since: 18
    doc: Flips every bit.
    sig: (T X) -> T
    types: {T: [integer]}
    body: return ~X
    examples:
      - BitwiseNot(i8[0, 5]) -> i8[-1, -6]

  - op: BitwiseAnd
    since: 18
    doc: The bits that are set in both.
    sig: (T A, T B) -> T
    types: {T: [integer]}
    body: return A & B
    examples:
      - BitwiseAnd(u8[12], u8[10]) -> u8[8]

  - op: BitwiseOr
    since: 18
    doc: The bits that are set in either.
    sig: (T A, T B) -> T
    types: {T: [integer]}
    body: return A | B
    examples:
      - BitwiseOr(u8[12], u8[10]) -> u8[14]

  - op: BitwiseXor
    since: 18
    doc: The bits that are set in exactly one.
    sig: (T A, T B) -> T
    types: {T: [integer]}
    body: return A ^ B
    examples:
      - BitwiseXor(u8[12], u8[10]) -> u8[6]

  - op: BitShift
    since: 11
    doc: >-
      Shifts X by Y bits in the direction "LEFT" or "RIGHT". A right shift copies the sign. A negative
      Y, like one past the type's width, shifts every bit out.
    sig: (T X, T Y; str direction) -> T
    types: {T: [integer]}
    body: |
      check direction in ["LEFT", "RIGHT"], "unknown direction ", direction
      return X << Y if direction == "LEFT" else X >> Y
    examples:
      - BitShift(u8[3, 129], u8[2, 1], direction="LEFT") -> u8[12, 2]
      - BitShift(i8[-8, -8, 8], i8[1, -1, 8], direction="RIGHT") -> i8[-4, -1, 0]
