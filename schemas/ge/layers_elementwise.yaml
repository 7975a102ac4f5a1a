# The casts, arithmetic and activations of frozen TensorFlow graphs.
version: 1
dialect: ge
ops:
  - op: Cast
    doc: x as another type. A complex number becomes its real part.
    sig: (T x; type DstT) -> tensor
    types: {T: [number, bool, complex]}
    like: onnx.Cast
    body: return DstT(x)
    examples:
      - Cast(f32[1.9, -1.9], DstT="i32") -> i32[1, -1]

  - op: Add
    doc: x + y. The operands of all the binary ops broadcast as in numpy.
    sig: (T x, T y) -> T
    types: {T: [number, complex]}
    like: onnx.Add
    body: return x + y
    examples:
      - Add(f32[7, -7], f32(2)) -> f32[9, -5]

  - op: Sub
    doc: x - y.
    sig: (T x, T y) -> T
    types: {T: [number, complex]}
    like: onnx.Sub
    body: return x - y
    examples:
      - Sub(f32[7, -7], f32(2)) -> f32[5, -9]

  - op: Mul
    doc: x * y.
    sig: (T x, T y) -> T
    types: {T: [number, complex]}
    like: onnx.Mul
    body: return x * y
    examples:
      - Mul(f32[7, -7], f32(2)) -> f32[14, -14]

  - op: RealDiv
    doc: x / y.
    sig: (T x, T y) -> T
    types: {T: [float, complex]}
    like: onnx.Div
    body: return x / y
    examples:
      - RealDiv(f32[7, -7], f32(2)) -> f32[3.5, -3.5]

  - op: Maximum
    doc: The larger of x and y.
    sig: (T x, T y) -> T
    types: {T: [number]}
    like: onnx.Max
    body: return max(x, y)
    examples:
      - Maximum(f32[7, -7], f32(2)) -> f32[7, 2]

  - op: Minimum
    doc: The smaller of x and y.
    sig: (T x, T y) -> T
    types: {T: [number]}
    like: onnx.Min
    body: return min(x, y)
    examples:
      - Minimum(f32[7, -7], f32(2)) -> f32[2, -7]

  - op: Pow
    doc: x to the power of y.
    sig: (T x, T y) -> T
    types: {T: [float]}
    like: onnx.Pow
    body: return pow(x, y)
    examples:
      - Pow(f32[7, -7], f32(2)) -> f32[49, 49]

  - op: SquaredDifference
    doc: The square of x - y.
    sig: (T x, T y) -> T
    types: {T: [number]}
    body: return (x - y) * (x - y)
    examples:
      - SquaredDifference(f32[7, -7], f32(2)) -> f32[25, 81]

  - op: AddN
    doc: The sum of tensors of one shape.
    sig: (T... x) -> T
    types: {T: [number, complex]}
    like: onnx.Sum
    body: |
      check len(x) > 0, "there is nothing to add"
      for Term of x: check Term.shape == x[0].shape, "the shapes ", x[0].shape, " and ", Term.shape, " differ"
      return sum(x)
    examples:
      - AddN(f32[1], f32[2], f32[4]) -> f32[7]

  - op: Equal
    doc: Whether x == y.
    sig: (T x, T y) -> bool
    types: {T: [number, bool]}
    like: onnx.Equal
    body: return x == y
    examples:
      - Equal(f32[1, 2, 3], f32(2)) -> bool[false, true, false]

  - op: NotEqual
    doc: Whether x != y.
    sig: (T x, T y) -> bool
    types: {T: [number, bool]}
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

  - op: Identity
    doc: x itself.
    sig: (T x) -> T
    like: onnx.Identity
    body: return x
    examples:
      - Identity(i32[1, 2]) -> i32[1, 2]

  - op: Abs
    doc: The magnitude of x.
    sig: (T x) -> T
    types: {T: [number]}
    like: onnx.Abs
    body: return abs(x)
    examples:
      - Abs(f32[-2, 3]) -> f32[2, 3]

  - op: Neg
    doc: x with the opposite sign.
    sig: (T x) -> T
    types: {T: [number]}
    like: onnx.Neg
    body: return -x
    examples:
      - Neg(f32[-2, 3]) -> f32[2, -3]

  - op: Ceil
    doc: x rounded up.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Ceil
    body: return ceil(x)
    examples:
      - Ceil(f32[-1.5, 1.5]) -> f32[-1, 2]

  - op: Floor
    doc: x rounded down.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Floor
    body: return floor(x)
    examples:
      - Floor(f32[-1.5, 1.5]) -> f32[-2, 1]

  - op: Erf
    doc: The error function of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Erf
    body: return erf(x)
    examples:
      - Erf(f32[0, 1]) -> f32[0, 0.84270079]

  - op: Exp
    doc: e to the power of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Exp
    body: return exp(x)
    examples:
      - Exp(f32[0, 1]) -> f32[1, 2.7182818]

  - op: Log
    doc: The natural logarithm of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Log
    body: return log(x)
    examples:
      - Log(f32[1, 2]) -> f32[0, 0.69314718]

  - op: Sqrt
    doc: The square root of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Sqrt
    body: return sqrt(x)
    examples:
      - Sqrt(f32[4, 9]) -> f32[2, 3]

  - op: Square
    doc: x times itself.
    sig: (T x) -> T
    types: {T: [number]}
    body: return x * x
    examples:
      - Square(f32[-2, 3]) -> f32[4, 9]

  - op: Relu
    doc: max(x, 0).
    sig: (T x) -> T
    types: {T: [number]}
    like: onnx.Relu
    body: return max(x, 0)
    examples:
      - Relu(f32[-2, 3]) -> f32[0, 3]

  - op: Relu6
    doc: x, held between 0 and 6.
    sig: (T x) -> T
    types: {T: [number]}
    like: onnx.Clip
    body: return min(max(x, 0), 6)
    examples:
      - Relu6(f32[-2, 3, 7]) -> f32[0, 3, 6]

  - op: Sigmoid
    doc: 1 / (1 + exp(-x)).
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Sigmoid
    body: return sigmoid(x)
    examples:
      - Sigmoid(f32[0, 1]) -> f32[0.5, 0.73105858]

  - op: Softplus
    doc: log(1 + exp(x)).
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Softplus
    body: return softplus(x)
    examples:
      - Softplus(f32[0, 1]) -> f32[0.69314718, 1.3132617]

  - op: Tanh
    doc: The hyperbolic tangent of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Tanh
    body: return tanh(x)
    examples:
      - Tanh(f32[0, 1]) -> f32[0, 0.76159416]

  - op: IdentityN
    doc: The inputs themselves.
    sig: (tensor... x) -> tensor...
    like: onnx.Identity
    body: return x
    examples:
      - IdentityN(f32[1], i32[2]) -> f32[1], i32[2]

  - op: Erfc
    doc: 1 - erf(x), without losing the small values at large x.
    sig: (T x) -> T
    types: {T: [f16, bf16, f32]}
    elementwise: true
    body: |
      v = abs(f32(x))
      t = 1 / (1 + 0.5 * v)
      # The Chebyshev fit of Press and others, good to 1.2e-7.
      fit = 0.17087277
      for c of [-0.82215223, 1.48851587, -1.13520398, 0.27886807, -0.18628806, 0.09678418, 0.37409196,
                1.00002368, -1.26551223]:
        fit = fit * t + c
      tail = t * exp(fit - v * v)
      return where(x < 0, 2 - tail, tail)
    examples:
      - Erfc(f32[-1, 0, 1]) -> f32[1.8427008, 1, 0.15729921]
      - Erfc(f32[5]) * 1e12 -> f32[1.5374598]

  - op: Rsqrt
    doc: 1 / sqrt(x).
    sig: (T x) -> T
    types: {T: [float]}
    body: return 1 / sqrt(T.arithmetic(x))
    examples:
      - Rsqrt(f32[4, 16]) -> f32[0.5, 0.25]

  - op: Reciprocal
    doc: 1 / x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Reciprocal
    body: return 1 / x
    examples:
      - Reciprocal(f32[2, -4]) -> f32[0.5, -0.25]

  - op: LeakyRelu
    doc: x, times alpha where x is negative.
    sig: (T x; float alpha=0.2) -> T
    types: {T: [float]}
    like: onnx.LeakyRelu
    body: return leaky_relu(T.arithmetic(x), alpha)
    examples:
      - LeakyRelu(f32[-5, 3]) -> f32[-1, 3]

  - op: Elu
    doc: x where it is positive, otherwise exp(x) - 1.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Elu
    body: return elu(x)
    examples:
      - Elu(f32[-1, 2]) -> f32[-0.63212056, 2]
