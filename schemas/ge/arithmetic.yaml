# TensorFlow's arithmetic on several tensors.
version: 1
dialect: ge
ops:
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
    types: {T: [number]}
    like: onnx.Pow
    body: |
      if T.is_integer: check y >= 0, "an integer has a negative power"
      return pow(x, y)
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

  - op: BiasAdd
    doc: Adds a bias to each channel.
    sig: (T x, T bias; str data_format="NHWC") -> T
    types: {T: [number]}
    like: onnx.Add(x, bias if data_format == "NHWC" else align(bias, x.rank))
    body: |
      axis = resolve_axis(-1 if is_channels_last(data_format) else 1, x.rank)
      check bias.shape == [x.shape[axis]], "the bias has shape ", bias.shape, ", but there are ", x.shape[axis], " channels"
      return x + align(bias, x.rank, axis)
    examples:
      - BiasAdd(f32[[1, 2], [3, 4]], f32[10, 20]) -> f32[[11, 22], [13, 24]]

  - op: Div
    doc: x / y, truncated for integers.
    sig: (T x, T y) -> T
    types: {T: [number]}
    like: onnx.Div
    body: return checked_divide(x, y)
    examples:
      - Div(i32[7, -7], i32(2)) -> i32[3, -3]

  - op: TruncateDiv
    doc: x / y, rounded towards 0.
    sig: (T x, T y) -> T
    types: {T: [number]}
    body: return trunc(x / y) if T.is_float else checked_divide(x, y)
    examples:
      - TruncateDiv(f32[7, -7], f32(2)) -> f32[3, -3]

  - op: FloorDiv
    doc: x / y, rounded down.
    sig: (T x, T y) -> T
    types: {T: [number]}
    body: |
      if T.is_integer: check y != 0, "division by zero"
      return x // y
    examples:
      - FloorDiv(i32[7, -7], i32(2)) -> i32[3, -4]
      - FloorDiv(i32[7], i32[0]) -> error "division by zero"

  - op: FloorMod
    doc: The remainder of x / y with the sign of y.
    sig: (T x, T y) -> T
    types: {T: [number]}
    body: |
      if T.is_integer: check y != 0, "division by zero"
      return modulo(x, y)
    examples:
      - FloorMod(i32[7, -7], i32(3)) -> i32[1, 2]

  - op: Mod
    doc: The remainder of x / y with the sign of x.
    sig: (T x, T y) -> T
    types: {T: [number]}
    body: |
      if T.is_integer: check y != 0, "division by zero"
      return fmod(x, y) if T.is_float else rem(x, y)
    examples:
      - Mod(i32[7, -7], i32(3)) -> i32[1, -1]

  - op: DivNoNan
    doc: x / y, or 0 where y is 0.
    sig: (T x, T y) -> T
    types: {T: [float]}
    elementwise: true
    body: return where(y == 0, 0, x / y)
    examples:
      - DivNoNan(f32[1, 1], f32[2, 0]) -> f32[0.5, 0]

  - op: MulNoNan
    doc: x * y, or 0 where y is 0.
    sig: (T x, T y) -> T
    types: {T: [float]}
    elementwise: true
    body: return where(y == 0, 0, x * y)
    examples:
      - MulNoNan(f32[3, inf], f32[2, 0]) -> f32[6, 0]

  - op: Xdivy
    doc: x / y, or 0 where x is 0.
    sig: (T x, T y) -> T
    types: {T: [float]}
    elementwise: true
    body: return where(x == 0, 0, x / y)
    examples:
      - Xdivy(f32[1, 0], f32[2, 0]) -> f32[0.5, 0]

  - op: Xlogy
    doc: x * log(y), or 0 where x is 0.
    sig: (T x, T y) -> T
    types: {T: [float]}
    elementwise: true
    body: return where(x == 0, 0, x * log(y))
    examples:
      - Xlogy(f32[2, 0], f32[2, 0]) -> f32[1.3862944, 0]

  - op: Xlog1py
    doc: x * log(1 + y), or 0 where x is 0.
    sig: (T x, T y) -> T
    types: {T: [float]}
    elementwise: true
    body: return where(x == 0, 0, x * log1p(y))
    examples:
      - Xlog1py(f32[2, 0], f32[1, -1]) -> f32[1.3862944, 0]

  - op: ClipByValue
    doc: x, held between two bounds.
    sig: (T x, T low, T high) -> T
    types: {T: [number]}
    body: return max(min(x, high), low)
    examples:
      - ClipByValue(f32[-2, 1, 5], f32(0), f32(3)) -> f32[0, 1, 3]
