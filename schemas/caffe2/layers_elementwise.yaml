# Caffe2's constants, casts, functions of one tensor and activations.
version: 1
dialect: caffe2
ops:
  - op: element_type
    doc: The type that has this number, or this name, in TensorProto.DataType.
    internal: true
    sig: (any code) -> type
    body: |
      types = [none, f32, i32, u8, none, bool, u8, i8, u16, i16, i64, none, f16, f64]
      names = ["", "float", "int32", "byte", "", "bool", "uint8", "int8", "uint16", "int16", "int64", "", "float16", "double"]
      place = find(names, code) if kind(code) == "string" else code
      check 0 < place and place < len(types) and types[place] != none, "the element type ", code, " is not supported"
      return types[place]
    examples:
      - expand(element_type(2)(1), [1]) -> i32[1]

  - op: Cast
    doc: X as the type that `to` numbers or names.
    sig: (T X; any to, any from_type) -> tensor
    types: {T: [number, bool]}
    like: onnx.Cast
    body: return caffe2.element_type(to)(X)
    examples:
      - Cast(f32[1.9, -1.9], to=2) -> i32[1, -1]

  - op: ConstantFill
    doc: >-
      One value throughout a tensor. Its shape is `shape`; or else that of X, or with
      `input_as_shape` the values of X, followed by `extra_shape`.
    sig: >-
      (tensor? X; ints? shape, any value=0.0, int? dtype, bool input_as_shape=false, ints?
      extra_shape) -> tensor
    like: onnx.ConstantOfShape
    body: |
      if X != none: shape = [elements(X) if input_as_shape else X.shape, [] if extra_shape == none else extra_shape]
      To = caffe2.element_type(dtype) if dtype != none else f32 if value.type.is_float else i64
      return expand(To(value), [] if shape == none else shape)
    examples:
      - ConstantFill(shape=[2], value=1.5) -> f32[1.5, 1.5]
      - ConstantFill(f32[[1, 2]], value=7, dtype=2) -> i32[[7, 7]]

  - op: Alias
    doc: X itself.
    sig: (T X) -> T
    like: onnx.Identity
    body: return X
    examples:
      - Alias(i32[1, 2]) -> i32[1, 2]

  - op: Copy
    doc: X itself.
    sig: (T X) -> T
    like: onnx.Identity
    body: return X
    examples:
      - Copy(i32[1, 2]) -> i32[1, 2]

  - op: StopGradient
    doc: X itself.
    sig: (T X) -> T
    like: onnx.Identity
    body: return X
    examples:
      - StopGradient(i32[1, 2]) -> i32[1, 2]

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

  - op: Relu
    doc: max(X, 0).
    sig: (T X) -> T
    types: {T: [number]}
    like: onnx.Relu
    body: return max(X, 0)
    examples:
      - Relu(f32[-2, 3]) -> f32[0, 3]

  - op: Sigmoid
    doc: 1 / (1 + exp(-X)).
    sig: (T X) -> T
    types: {T: [float]}
    like: onnx.Sigmoid
    body: return sigmoid(X)
    examples:
      - Sigmoid(f32[0, 1]) -> f32[0.5, 0.73105858]

  - op: Tanh
    doc: The hyperbolic tangent of X.
    sig: (T X) -> T
    types: {T: [float]}
    like: onnx.Tanh
    body: return tanh(X)
    examples:
      - Tanh(f32[0, 1]) -> f32[0, 0.76159416]

  - op: Dropout
    doc: X itself, and a mask that keeps everything. Only inference is supported.
    sig: (T X; float ratio=0.5, bool is_test=false) -> (T, bool?)
    types: {T: [float]}
    like: onnx.Dropout
    body: |
      check is_test or ratio == 0, "only inference is supported; set is_test"
      return X, expand(true, X.shape)
    examples:
      - Dropout(f32[1, 2], is_test=1) -> f32[1, 2]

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
    like: onnx.Mul
    body: return X * scale
    examples:
      - Scale(f32[1, 2], scale=0.5) -> f32[0.5, 1]

  - op: Clip
    doc: X, held between `min` and `max`.
    sig: (T X; float min=-inf, float max=inf) -> T
    types: {T: [float]}
    like: onnx.Clip
    body: return min(max(X, min), max)
    examples:
      - Clip(f32[-2, 1, 7], min=0.0, max=6.0) -> f32[0, 1, 6]

  - op: LeakyRelu
    doc: X, times alpha where X is negative.
    sig: (T X; float alpha=0.01) -> T
    types: {T: [float]}
    like: onnx.LeakyRelu
    body: return leaky_relu(T.arithmetic(X), alpha)
    examples:
      - LeakyRelu(f32[-2, 3], alpha=0.25) -> f32[-0.5, 3]

  - op: PRelu
    doc: Like `LeakyRelu`, with one slope or one for each channel.
    sig: (T X, T Slope; str order="NCHW") -> T
    types: {T: [float]}
    like: onnx.PRelu
    body: return leaky_relu(X, align(reshape(Slope, [Slope.size]), X.rank, -1 if is_channels_last(order) else 1))
    examples:
      - PRelu(f32[[[-2], [-4]]], f32[0.5, 2]) -> f32[[[-1], [-8]]]

  - op: Elu
    doc: X where it is positive, otherwise alpha * (exp(X) - 1).
    sig: (T X; float alpha=1.0) -> T
    types: {T: [float]}
    like: onnx.Elu
    body: return elu(X, alpha)
    examples:
      - Elu(f32[-1, 2]) -> f32[-0.63212056, 2]
