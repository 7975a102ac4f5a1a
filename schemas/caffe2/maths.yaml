# Caffe2's signs, roots, exponentials, scaling and sums, element by element.
version: 1
dialect: caffe2
ops:
  - op: Abs
    doc: The magnitude of X.
    sig: (T X) -> T
    types: {T: [number]}
    like: onnx.Abs
    body: return abs(X)
    examples:
      - Abs(f32[-2, 3]) -> f32[2, 3]

  - op: Negative
    doc: X with the opposite sign.
    sig: (T X) -> T
    types: {T: [number]}
    like: onnx.Neg
    body: return -X
    examples:
      - Negative(f32[-2, 3]) -> f32[2, -3]

  - op: Exp
    doc: e to the power of X.
    sig: (T X) -> T
    types: {T: [float]}
    like: onnx.Exp
    body: return exp(X)
    examples:
      - Exp(f32[0, 1]) -> f32[1, 2.7182818]

  - op: Log
    doc: The natural logarithm of X.
    sig: (T X) -> T
    types: {T: [float]}
    like: onnx.Log
    body: return log(X)
    examples:
      - Log(f32[1, 2]) -> f32[0, 0.69314718]

  - op: Sqrt
    doc: The square root of X.
    sig: (T X) -> T
    types: {T: [float]}
    like: onnx.Sqrt
    body: return sqrt(X)
    examples:
      - Sqrt(f32[4, 9]) -> f32[2, 3]

  - op: Sqr
    doc: X times itself.
    sig: (T X) -> T
    types: {T: [number]}
    body: return X * X
    examples:
      - Sqr(f32[-2, 3]) -> f32[4, 9]

  - op: Sum
    doc: The sum of tensors of one shape.
    sig: (T... X) -> T
    types: {T: [number]}
    like: onnx.Sum
    body: return ge.AddN(X)
    examples:
      - Sum(f32[1], f32[2], f32[4]) -> f32[7]

  - op: Scale
    doc: X times a number.
    sig: (T X; float scale=1.0) -> T
    types: {T: [float]}
    like: onnx.Mul(X, T(scale))
    body: return X * scale
    examples:
      - Scale(f32[1, 2], scale=0.5) -> f32[0.5, 1]

  - op: Mean
    doc: The mean of tensors of one shape.
    sig: (T... X) -> T
    types: {T: [float]}
    like: onnx.Mean
    body: return ge.AddN(X) / len(X)
    examples:
      - Mean(f32[1], f32[2]) -> f32[1.5]

  - op: Pow
    doc: X to the power of `exponent`, or else of Y, which is broadcast as by `Add`.
    sig: (T X, T? Y; float? exponent, bool broadcast=false, int axis=-1, str axis_str="", str order="NCHW") -> T
    types: {T: [float]}
    like: onnx.Pow(X, T(exponent)) if Y == none else none
    body: |
      check (Y == none) != (exponent == none), "give either a second input or exponent"
      return pow(X, T(exponent) if Y == none else caffe2.placed(X.shape, Y, broadcast, axis, axis_str, order))
    examples:
      - Pow(f32[2, 3], exponent=2.0) -> f32[4, 9]
