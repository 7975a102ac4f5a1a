# TensorFlow's activation functions.
version: 1
dialect: ge
ops:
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
    like: onnx.Clip(x, 0, 6)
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

  - op: Selu
    doc: >-
      `Elu` with the two scales that keep a mean of 0 and a variance of 1.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Selu
    body: return onnx.Selu(x)
    examples:
      - Selu(f32[-1, 1]) -> f32[-1.1113307, 1.050701]

  - op: Softsign
    doc: x / (1 + abs(x)).
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Softsign
    body: return onnx.Softsign(x)
    examples:
      - Softsign(f32[-1, 3]) -> f32[-0.5, 0.75]
