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

  - op: BiasAdd
    doc: Adds a bias to each channel.
    sig: (T x, T bias; str data_format="NHWC") -> T
    types: {T: [number]}
    like: onnx.Add
    body: |
      axis = resolve_axis(-1 if is_channels_last(data_format) else 1, x.rank)
      check bias.shape == [x.shape[axis]], "the bias has shape ", bias.shape, ", but there are ", x.shape[axis], " channels"
      return x + align(bias, x.rank, axis)
    examples:
      - BiasAdd(f32[[1, 2], [3, 4]], f32[10, 20]) -> f32[[11, 22], [13, 24]]
