# Caffe2's activation functions.
version: 1
dialect: caffe2
ops:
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

  - op: Clip
    doc: X, held between `min` and `max`.
    sig: (T X; float min=-inf, float max=inf) -> T
    types: {T: [float]}
    like: onnx.Clip(X, min, max)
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
    like: onnx.PRelu(X, align(Slope, X.rank)) if order == "NCHW" else none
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

  - op: Swish
    doc: X times its sigmoid.
    sig: (T X) -> T
    types: {T: [float]}
    like: onnx.Swish
    body: return X * sigmoid(X)
    examples:
      - Swish(f32[0, 1]) -> f32[0, 0.73105858]

  - op: HardSigmoid
    doc: alpha * X + beta, held between 0 and 1.
    sig: (T X; float alpha=0.2, float beta=0.5) -> T
    types: {T: [float]}
    like: onnx.HardSigmoid
    body: return hard_sigmoid(X, alpha, beta)
    examples:
      - HardSigmoid(f32[-3, 1, 3]) -> f32[0, 0.7, 1]

  - op: Gelu
    doc: X times the normal distribution's function of X, which `fast_gelu` approximates with tanh.
    sig: (T X; bool fast_gelu=false) -> T
    types: {T: [float]}
    like: onnx.Gelu(X, "tanh" if fast_gelu else "none")
    body: return gelu_tanh(X) if fast_gelu else gelu(X)
    examples:
      - Gelu(f32[1]) -> f32[0.8413447]
