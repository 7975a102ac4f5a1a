# Caffe2's arithmetic and logic. The binary ops share their attributes and two ways to broadcast.
version: 1
dialect: caffe2
ops:
  - op: placed
    doc: >-
      B with the shape that it acts as beside a tensor of this shape. With `broadcast` 0 that is its
      own, as in numpy. Otherwise B lies along the axes from `axis` on, which `axis_str` may name by
      a letter of `order`, and only its leading and trailing axes of size 1 stretch.
    internal: true
    sig: (ints shape, T B, bool broadcast, int axis, str axis_str, str order) -> T
    body: |
      if not broadcast: return B
      if axis_str != "":
        check axis == -1, "axis and axis_str are both given"
        check len(axis_str) == 1 and axis_str in order, "axis_str is not a letter of ", order
        axis = find(order, axis_str)
      spare = len(shape) - B.rank
      if axis == -1: axis = spare
      if not 0 <= axis <= spare:  # only a B of one element needs no place
        check spare >= 0 or B.size == 1, "B has shape ", B.shape, ", of a higher rank than ", shape
        check B.size == 1, "axis ", axis, " is out of range for shapes ", shape, " and ", B.shape
        return reshape(B, [])
      for a in B.rank:
        stretches = B.shape[:a+1] == ones(a + 1) or B.shape[a:] == ones(B.rank - a)
        check stretches or B.shape[a] == shape[axis + a], "shape ", B.shape, " does not fit ", shape, " from axis ", axis
      return unsqueeze(B, range(B.rank, len(shape) - axis))
    examples:
      - placed([2, 3], f32[1, 2], true, 0, "", "NCHW") -> f32[[1], [2]]

  - op: Add
    doc: >-
      A + B. By default the operands broadcast as in numpy. With `broadcast`, the result has the shape
      of A, and B lies along its axes from `axis` on; -1 means the last ones. `axis_str` may name that
      axis by a letter of `order`. Only B's leading and trailing axes of size 1 then stretch, and a B
      of one element is a scalar.
    sig: &binary (T A, T B; bool broadcast=false, int axis=-1, str axis_str="", str order="NCHW") -> T
    types: &numbers {T: [i32, i64, f32, f64]}
    inplace: &either [[A, the result], [B, the result]]
    like: none if broadcast else onnx.Add(A, B)
    gradient: caffe2.AddGradient
    body: return A + caffe2.placed(A.shape, B, broadcast, axis, axis_str, order)
    examples:
      - Add(f32[[1], [2]], f32[10, 20]) -> f32[[11, 21], [12, 22]]
      - Add(f32[[1, 2], [3, 4]], f32[10, 20], broadcast=1, axis=0) -> f32[[11, 12], [23, 24]]
      - Add(f32[1, 2], f32[[1, 2]], broadcast=1) -> error "higher rank"
      - Add(f32[1, 2], f32[10, 20]) -> f32[11, 22]

  - op: Sub
    doc: A - B, broadcast as by `Add`.
    sig: *binary
    types: *numbers
    inplace: *either
    like: none if broadcast else onnx.Sub(A, B)
    gradient: caffe2.SubGradient
    body: return A - caffe2.placed(A.shape, B, broadcast, axis, axis_str, order)
    examples:
      - Sub(i32[[1, 2], [3, 4]], i32[1, 5], broadcast=1) -> i32[[0, -3], [2, -1]]
      - Sub(f32[1, 2], f32[10, 20]) -> f32[-9, -18]
      - Sub(f32[[1, 2], [3, 4]], f32[1, 5], broadcast=1, axis=0) -> f32[[0, 1], [-2, -1]]

  - op: Mul
    doc: A * B, broadcast as by `Add`.
    sig: *binary
    types: *numbers
    inplace: *either
    like: none if broadcast else onnx.Mul(A, B)
    gradient: caffe2.MulGradient
    body: return A * caffe2.placed(A.shape, B, broadcast, axis, axis_str, order)
    examples:
      - Mul(f32[[1, 2], [3, 4]], f32[2, -1], broadcast=1, axis_str="N") -> f32[[2, 4], [-3, -4]]
      - Mul(f32[1, 2], f32[10, 20]) -> f32[10, 40]

  - op: Div
    doc: A / B, broadcast as by `Add`. Integers truncate, and their division by zero is an error.
    sig: *binary
    types: *numbers
    inplace: &first [[A, the result]]
    like: none if broadcast else onnx.Div(A, B)
    gradient: caffe2.DivGradient(dResult, A, B, Result, broadcast, axis, axis_str, order)
    body: return checked_divide(A, caffe2.placed(A.shape, B, broadcast, axis, axis_str, order))
    examples:
      - Div(i32[7, -7], i32(2)) -> i32[3, -3]
      - Div(i32[7, -7], i32[2, 0]) -> error "division by zero"
      - Div(f32[[1, 2], [3, 4]], f32[2, -4]) -> f32[[0.5, -0.5], [1.5, -1]]

  - op: EQ
    doc: Whether A == B, broadcast as by `Add`.
    sig: &test (T A, T B; bool broadcast=false, int axis=-1, str axis_str="", str order="NCHW") -> bool
    types: &ordered {T: [bool, i32, i64, f32, f64]}
    like: onnx.Equal
    gradient: none
    body: return A == caffe2.placed(A.shape, B, broadcast, axis, axis_str, order)
    examples:
      - EQ(f32[1, 2, 3, nan], f32(2)) -> bool[false, true, false, false]

  - op: NE
    doc: Whether A != B, broadcast as by `Add`.
    sig: *test
    types: *ordered
    like: none if broadcast else onnx.Not(onnx.Equal(A, B))
    gradient: none
    body: return A != caffe2.placed(A.shape, B, broadcast, axis, axis_str, order)
    examples:
      - NE(f32[1, 2, 3, nan], f32(2)) -> bool[true, false, true, true]

  - op: LT
    doc: Whether A < B, broadcast as by `Add`.
    sig: *test
    types: *ordered
    like: onnx.Less
    gradient: none
    body: return A < caffe2.placed(A.shape, B, broadcast, axis, axis_str, order)
    examples:
      - LT(f32[1, 2, 3, nan], f32(2)) -> bool[true, false, false, false]

  - op: LE
    doc: Whether A <= B, broadcast as by `Add`.
    sig: *test
    types: *ordered
    like: onnx.LessOrEqual
    gradient: none
    body: return A <= caffe2.placed(A.shape, B, broadcast, axis, axis_str, order)
    examples:
      - LE(f32[1, 2, 3, nan], f32(2)) -> bool[true, true, false, false]

  - op: GT
    doc: Whether A > B, broadcast as by `Add`.
    sig: *test
    types: *ordered
    like: onnx.Greater
    gradient: none
    body: return A > caffe2.placed(A.shape, B, broadcast, axis, axis_str, order)
    examples:
      - GT(f32[1, 2, 3, nan], f32(2)) -> bool[false, false, true, false]

  - op: GE
    doc: Whether A >= B, broadcast as by `Add`.
    sig: *test
    types: *ordered
    like: onnx.GreaterOrEqual
    gradient: none
    body: return A >= caffe2.placed(A.shape, B, broadcast, axis, axis_str, order)
    examples:
      - GE(f32[1, 2, 3, nan], f32(2)) -> bool[false, true, true, false]

  - op: And
    doc: Whether both of A and B are true, broadcast as by `Add`.
    sig: *binary
    types: &bools {T: [bool]}
    inplace: *first
    like: onnx.And
    gradient: none
    body: &and return A & caffe2.placed(A.shape, B, broadcast, axis, axis_str, order)
    examples:
      - And(bool[[false], [true]], bool[false, true]) -> bool[[false, false], [false, true]]
      - And(bool[true, true], bool[false, true]) -> bool[false, true]

  - op: BitwiseAnd
    doc: The bits that are set in both of A and B, broadcast as by `Add`.
    sig: *binary
    types: &bits {T: [bool, i32, i64]}
    inplace: *first
    like: onnx.BitwiseAnd
    gradient: none
    body: *and
    examples:
      - BitwiseAnd(i32[12], i32[10]) -> i32[8]
      - BitwiseAnd(i64[-1, 5], i64[6, 3]) -> i64[6, 1]

  - op: Or
    doc: Whether either of A and B is true, broadcast as by `Add`.
    sig: *binary
    types: *bools
    inplace: *first
    like: onnx.Or
    gradient: none
    body: &or return A | caffe2.placed(A.shape, B, broadcast, axis, axis_str, order)
    examples:
      - Or(bool[[false], [true]], bool[false, true]) -> bool[[false, true], [true, true]]
      - Or(bool[false, false], bool[false, true]) -> bool[false, true]

  - op: BitwiseOr
    doc: The bits that are set in either of A and B, broadcast as by `Add`.
    sig: *binary
    types: *bits
    inplace: *first
    like: onnx.BitwiseOr
    gradient: none
    body: *or
    examples:
      - BitwiseOr(i32[12], i32[10]) -> i32[14]
      - BitwiseOr(i64[-1, 5], i64[6, 3]) -> i64[-1, 7]

  - op: Xor
    doc: Whether exactly one of A and B is true, broadcast as by `Add`.
    sig: *binary
    types: *bools
    inplace: *first
    like: onnx.Xor
    gradient: none
    body: &xor return A ^ caffe2.placed(A.shape, B, broadcast, axis, axis_str, order)
    examples:
      - Xor(bool[[false], [true]], bool[false, true]) -> bool[[false, true], [true, false]]
      - Xor(bool[true, true], bool[false, true]) -> bool[true, false]

  - op: BitwiseXor
    doc: The bits that are set in exactly one of A and B, broadcast as by `Add`.
    sig: *binary
    types: *bits
    inplace: *first
    like: onnx.BitwiseXor
    gradient: none
    body: *xor
    examples:
      - BitwiseXor(i32[12], i32[10]) -> i32[6]
      - BitwiseXor(i64[-1, 5], i64[6, 3]) -> i64[-7, 6]

  - op: Not
    doc: Whether X is false.
    sig: (T X) -> T
    types: *bools
    like: onnx.Not
    gradient: none
    body: return ~X
    examples:
      - Not(bool[true, false]) -> bool[false, true]

  - op: Sign
    doc: The sign, as -1, 0 or 1. NaN stays NaN.
    sig: (T X) -> T
    types: *numbers
    like: onnx.Sign
    gradient: none
    body: return sign(X)
    examples:
      - Sign(f32[-2, 0, 3, nan]) -> f32[-1, 0, 1, nan]

  - op: alike
    doc: The tensors, of which there must be at least one, and all of one shape.
    internal: true
    sig: (T... Inputs) -> T...
    body: |
      check len(Inputs) > 0, "there are no inputs"
      for X of Inputs: check X.shape == Inputs[0].shape, "shapes ", Inputs[0].shape, " and ", X.shape, " differ"
      return Inputs
    examples:
      - alike(f32[1], f32[1, 2]) -> error "differ"

  - op: Max
    doc: The largest of the inputs at each position, or NaN if one is. They do not broadcast.
    sig: (T... Inputs) -> T
    types: *numbers
    inplace: &leading [[Inputs, the result]]
    like: onnx.Max
    body: return max(caffe2.alike(Inputs))
    examples:
      - Max(f32[1, 5, nan], f32[3, 0, 0]) -> f32[3, 5, nan]

  - op: Min
    doc: The smallest of the inputs at each position, or NaN if one is. They do not broadcast.
    sig: (T... Inputs) -> T
    types: *numbers
    inplace: *leading
    like: onnx.Min
    body: return min(caffe2.alike(Inputs))
    examples:
      - Min(i32[1, 5], i32[3, 0], i32[2, 2]) -> i32[1, 0]
