# TensorFlow's comparisons, and its operations on bools.
version: 1
dialect: ge
ops:
  - op: Equal
    doc: Whether x == y.
    sig: (T x, T y) -> bool
    types: {T: [number, bool, string]}
    like: onnx.Equal
    body: return x == y
    examples:
      - Equal(f32[1, 2, 3], f32(2)) -> bool[false, true, false]

  - op: NotEqual
    doc: Whether x != y.
    sig: (T x, T y) -> bool
    types: {T: [number, bool, string]}
    body: return x != y
    examples:
      - NotEqual(f32[1, 2, 3], f32(2)) -> bool[true, false, true]

  - op: Less
    doc: Whether x < y.
    sig: (T x, T y) -> bool
    types: {T: [number]}
    like: onnx.Less
    body: return x < y
    examples:
      - Less(f32[1, 2, 3], f32(2)) -> bool[true, false, false]

  - op: LessEqual
    doc: Whether x <= y.
    sig: (T x, T y) -> bool
    types: {T: [number]}
    like: onnx.LessOrEqual
    body: return x <= y
    examples:
      - LessEqual(f32[1, 2, 3], f32(2)) -> bool[true, true, false]

  - op: Greater
    doc: Whether x > y.
    sig: (T x, T y) -> bool
    types: {T: [number]}
    like: onnx.Greater
    body: return x > y
    examples:
      - Greater(f32[1, 2, 3], f32(2)) -> bool[false, false, true]

  - op: GreaterEqual
    doc: Whether x >= y.
    sig: (T x, T y) -> bool
    types: {T: [number]}
    like: onnx.GreaterOrEqual
    body: return x >= y
    examples:
      - GreaterEqual(f32[1, 2, 3], f32(2)) -> bool[false, true, true]

  - op: LogicalAnd
    doc: Whether both x and y hold.
    sig: (T x, T y) -> T
    types: {T: [bool]}
    like: onnx.And
    body: return x & y
    examples:
      - LogicalAnd(bool[true, false], bool(true)) -> bool[true, false]

  - op: LogicalOr
    doc: Whether x or y holds.
    sig: (T x, T y) -> T
    types: {T: [bool]}
    like: onnx.Or
    body: return x | y
    examples:
      - LogicalOr(bool[true, false], bool(false)) -> bool[true, false]

  - op: LogicalNot
    doc: The negation of x.
    sig: (T x) -> T
    types: {T: [bool]}
    like: onnx.Not
    body: return ~x
    examples:
      - LogicalNot(bool[true, false]) -> bool[false, true]

  - op: BitwiseAnd
    doc: The and of each pair of bits.
    sig: (T x, T y) -> T
    types: {T: [integer]}
    like: onnx.BitwiseAnd
    body: return x & y
    examples:
      - BitwiseAnd(i32[12], i32[10]) -> i32[8]

  - op: BitwiseOr
    doc: The or of each pair of bits.
    sig: (T x, T y) -> T
    types: {T: [integer]}
    like: onnx.BitwiseOr
    body: return x | y
    examples:
      - BitwiseOr(i32[12], i32[10]) -> i32[14]

  - op: BitwiseXor
    doc: The exclusive or of each pair of bits.
    sig: (T x, T y) -> T
    types: {T: [integer]}
    like: onnx.BitwiseXor
    body: return x ^ y
    examples:
      - BitwiseXor(i32[12], i32[10]) -> i32[6]

  - op: Invert
    doc: x with each bit flipped.
    sig: (T x) -> T
    types: {T: [integer]}
    like: onnx.BitwiseNot
    body: return ~x
    examples:
      - Invert(u8[1]) -> u8[254]

  - op: LeftShift
    doc: x shifted up by y bits, which is held between 0 and one less than the width.
    sig: (T x, T y) -> T
    types: {T: [integer]}
    elementwise: true
    body: return x << min(max(y, 0), T.bits - 1)
    examples:
      - LeftShift(u8[1, 1], u8[2, 9]) -> u8[4, 128]

  - op: RightShift
    doc: Like `LeftShift`, but down, keeping the sign.
    sig: (T x, T y) -> T
    types: {T: [integer]}
    elementwise: true
    body: return x >> min(max(y, 0), T.bits - 1)
    examples:
      - RightShift(i32[-8, 8], i32[1, -1]) -> i32[-4, 8]
