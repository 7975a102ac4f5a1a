# Activation functions.
version: 1
dialect: onnx
opset: 29
ops:
  - op: Relu
    doc: max(X, 0).
    sig: (T X) -> T
    types: {T: [float, signed]}
    body: return max(X, 0)
    examples:
      - Relu(f32[-2, 3]) -> f32[0, 3]

  - op: LeakyRelu
    doc: X, times alpha where it is negative.
    sig: (T X; float alpha=0.01) -> T
    types: {T: [float]}
    elementwise: true
    body: return leaky_relu(T.arithmetic(X), alpha)
    examples:
      - LeakyRelu(f32[-2, 3]) -> f32[-0.02, 3]

  - op: PRelu
    since: 7
    doc: X, times the slope where it is negative.
    sig: (T X, T slope) -> T
    types: {T: [number]}
    body: return leaky_relu(X, slope)
    examples:
      - PRelu(f32[[-2, -2], [3, -4]], f32[0.5, 2]) -> f32[[-1, -4], [3, -8]]

  - op: ThresholdedRelu
    doc: X where it exceeds alpha, otherwise 0.
    sig: (T X; float alpha=1.0) -> T
    types: {T: [float]}
    body: return where(X > alpha, X, 0)
    examples:
      - ThresholdedRelu(f32[1, 1.5]) -> f32[0, 1.5]

  - op: Elu
    doc: X where it is positive, otherwise alpha * (exp(X) - 1).
    sig: (T X; float alpha=1.0) -> T
    types: {T: [float]}
    body: return elu(X, alpha)
    examples:
      - Elu(f32[-2, 3]) -> f32[-0.86466472, 3]

  - op: Selu
    doc: gamma times `Elu`.
    sig: (T X; float alpha=1.67326319, float gamma=1.05070102) -> T
    types: {T: [float]}
    elementwise: true
    body: return gamma * elu(T.arithmetic(X), alpha)
    examples:
      - Selu(f32[-2, 3]) -> f32[-1.5201664, 3.152103]

  - op: Celu
    since: 12
    doc: X where it is positive, otherwise alpha * (exp(X / alpha) - 1).
    sig: (T X; float alpha=1.0) -> T
    types: {T: [float]}
    elementwise: true
    body: return where(X > 0, X, alpha * expm1(X / alpha))
    examples:
      - Celu(f32[-2, 3], alpha=2.0) -> f32[-1.2642411, 3]

  - op: Sigmoid
    doc: 1 / (1 + exp(-X)).
    sig: (T X) -> T
    types: {T: [float]}
    body: return sigmoid(X)
    examples:
      - Sigmoid(f32[-2, 3]) -> f32[0.11920292, 0.95257413]

  - op: HardSigmoid
    doc: alpha * X + beta, held between 0 and 1.
    sig: (T X; float alpha=0.2, float beta=0.5) -> T
    types: {T: [float]}
    body: return hard_sigmoid(X, alpha, beta)
    examples:
      - HardSigmoid(f32[-3, 1, 3]) -> f32[0, 0.7, 1]

  - op: Swish
    since: 24
    doc: X * sigmoid(alpha * X).
    sig: (T X; float alpha=1.0) -> T
    types: {T: [float]}
    elementwise: true
    body: |
      v = T.arithmetic(X)
      return v * sigmoid(alpha * v)
    examples:
      - Swish(f32[-2, 3]) -> f32[-0.23840584, 2.8577224]

  - op: HardSwish
    since: 14
    doc: X times X / 6 + 0.5 held between 0 and 1.
    sig: (T X) -> T
    types: {T: [float]}
    elementwise: true
    body: |
      v = T.arithmetic(X)
      return v * hard_sigmoid(v, 1 / 6, 0.5)
    examples:
      - HardSwish(f32[-1.5, 1, 4]) -> f32[-0.375, 0.66666667, 4]

  - op: Softplus
    doc: log(1 + exp(X)).
    sig: (T X) -> T
    types: {T: [float]}
    body: return softplus(X)
    examples:
      - Softplus(f32[-2, 100]) -> f32[0.12692801, 100]

  - op: Softsign
    doc: X / (1 + abs(X)).
    sig: (T X) -> T
    types: {T: [float]}
    elementwise: true
    body: return X / (1 + abs(X))
    examples:
      - Softsign(f32[-1, 3]) -> f32[-0.5, 0.75]

  - op: Mish
    since: 18
    doc: X * tanh(softplus(X)).
    sig: (T X) -> T
    types: {T: [float]}
    elementwise: true
    body: |
      v = T.arithmetic(X)
      return v * tanh(softplus(v))
    examples:
      - Mish(f32[-2, 3]) -> f32[-0.25250148, 2.986535]

  - op: Gelu
    since: 20
    doc: X times the standard normal distribution function of X, or its approximation by tanh.
    sig: (T X; str approximate="none") -> T
    types: {T: [float]}
    body: |
      check approximate in ["none", "tanh"], "unknown approximation ", approximate
      return gelu(X) if approximate == "none" else gelu_tanh(X)
    examples:
      - Gelu(f32[-2, 1]) -> f32[-0.045500264, 0.84134475]

  - op: SwiGLU
    since: 28
    doc: Swish of the gate A, times B.
    sig: (T A, T B; float alpha=1.0) -> T
    types: {T: [float]}
    body: |
      check A.shape == B.shape, "A and B differ in shape"
      return onnx.Swish(T.arithmetic(A), alpha) * T.arithmetic(B)
    examples:
      - SwiGLU(f32[-2, 3], f32[1, 2]) -> f32[-0.23840584, 5.7154448]

  - op: GeGLU
    since: 29
    doc: Gelu of the gate A, times B.
    sig: (T A, T B; str approximate="none") -> T
    types: {T: [float]}
    body: |
      check A.shape == B.shape, "A and B differ in shape"
      return onnx.Gelu(T.arithmetic(A), approximate) * T.arithmetic(B)
    examples:
      - GeGLU(f32[-2, 1], f32[1, 2]) -> f32[-0.045500264, 1.6826895]

  - op: Shrink
    since: 9
    doc: 0 within lambd of zero; elsewhere X, moved towards zero by the bias.
    sig: (T X; float bias=0.0, float lambd=0.5) -> T
    types: {T: [number]}
    elementwise: true
    body: |
      v = T.arithmetic(X) if T.is_float else f64(X)
      return T(where(v < -lambd, v + bias, where(v > lambd, v - bias, 0)))
    examples:
      - Shrink(f32[-2, 0.5, 3], bias=1.0) -> f32[-1, 0, 2]
