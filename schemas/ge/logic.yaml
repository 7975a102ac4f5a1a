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
