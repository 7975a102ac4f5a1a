# Core ML's activation functions.
version: 1
dialect: mil
ops:
  - op: relu
    doc: max(x, 0).
    sig: (T x) -> T
    types: {T: [number]}
    like: onnx.Relu
    body: return max(x, 0)
    examples:
      - relu(f32[-2, 3]) -> f32[0, 3]

  - op: relu6
    doc: x, held between 0 and 6.
    sig: (T x) -> T
    types: {T: [number]}
    like: onnx.Clip(x, 0, 6)
    body: return min(max(x, 0), 6)
    examples:
      - relu6(f32[-2, 3, 7]) -> f32[0, 3, 6]

  - op: sigmoid
    doc: 1 / (1 + exp(-x)).
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Sigmoid
    body: return sigmoid(x)
    examples:
      - sigmoid(f32[0, 1]) -> f32[0.5, 0.73105858]

  - op: softplus
    doc: log(1 + exp(x)).
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Softplus
    body: return softplus(x)
    examples:
      - softplus(f32[0, 1]) -> f32[0.69314718, 1.3132617]

  - op: tanh
    doc: The hyperbolic tangent of x.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Tanh
    body: return tanh(x)
    examples:
      - tanh(f32[0, 1]) -> f32[0, 0.76159416]

  - op: clip
    doc: x, held between alpha and beta.
    sig: (T x, T alpha, T beta) -> T
    types: {T: [float]}
    like: onnx.Clip
    elementwise: true
    body: |
      if T != f16: return min(max(x, alpha), beta)
      # An element that is only selected needs no rounding.
      above = where(x < alpha, alpha, x)
      return where(above > beta, beta, above)
    examples:
      - clip(f32[-2, 1, 7], f32(0), f32(6)) -> f32[0, 1, 6]
      - clip(f16[-2, 1, 7, nan], f16(0), f16(6)) -> f16[0, 1, 6, nan]

  - op: leaky_relu
    doc: x, times alpha where x is negative.
    sig: (T x; float alpha=0.01) -> T
    types: {T: [float]}
    like: onnx.LeakyRelu
    body: return leaky_relu(T.arithmetic(x), alpha)
    examples:
      - leaky_relu(f32[-2, 3], alpha=0.25) -> f32[-0.5, 3]

  - op: thresholded_relu
    doc: 0 where x is below alpha, otherwise x.
    sig: (T x; float alpha=1.0) -> T
    types: {T: [float]}
    like: where(x == alpha, x, onnx.ThresholdedRelu(x, alpha))
    body: return where(x < alpha, 0, x)
    examples:
      - thresholded_relu(f32[0.5, 1, 2]) -> f32[0, 1, 2]

  - op: prelu
    doc: Like `leaky_relu`, with an alpha for each channel of an [N, C, ...] tensor.
    sig: (T x, tensor alpha) -> T
    types: {T: [float]}
    like: onnx.PRelu(x, align(T(alpha), x.rank))
    body: return leaky_relu(x, align(T(alpha), x.rank))
    examples:
      - prelu(f32[[[-2], [-4]]], f32[0.5, 2]) -> f32[[[-1], [-8]]]

  - op: elu
    doc: x where it is positive, otherwise alpha * (exp(x) - 1).
    sig: (T x; float alpha=1.0) -> T
    types: {T: [float]}
    like: onnx.Elu
    body: return elu(x, alpha)
    examples:
      - elu(f32[-1, 2]) -> f32[-0.63212056, 2]

  - op: sigmoid_hard
    doc: alpha * x + beta, held between 0 and 1.
    sig: (T x; float alpha=0.2, float beta=0.5) -> T
    types: {T: [float]}
    like: onnx.HardSigmoid
    body: return hard_sigmoid(x, alpha, beta)
    examples:
      - sigmoid_hard(f32[-3, 1, 3]) -> f32[0, 0.7, 1]

  - op: silu
    doc: x * sigmoid(x).
    sig: (T x) -> T
    types: {T: [float]}
    body: return T.arithmetic(x) * sigmoid(T.arithmetic(x))
    examples:
      - silu(f32[0, 2]) -> f32[0, 1.7615942]

  - op: gelu
    doc: x times the normal distribution function of x, exact or approximated.
    sig: (T x; str mode="EXACT") -> T
    types: {T: [float]}
    like: onnx.Gelu(x, "none" if mode == "EXACT" else "tanh") if mode != "SIGMOID_APPROXIMATION" else none
    body: |
      if mode == "EXACT": return gelu(x)
      if mode == "TANH_APPROXIMATION": return gelu_tanh(x)
      check mode == "SIGMOID_APPROXIMATION", "unknown mode ", mode
      V = T.arithmetic(x)
      return V * sigmoid(1.702 * V)
    examples:
      - gelu(f32[-1, 2]) -> f32[-0.15865525, 1.9544997]
      - gelu(f32[-1, -3], mode="TANH_APPROXIMATION") -> f32[-0.15880801, -0.0036373921]

  - op: clamped_relu
    doc: Like `leaky_relu`, but at most beta.
    sig: (T x; float alpha, float beta) -> T
    types: {T: [float]}
    elementwise: true
    body: return min(where(x < 0, alpha * x, x), beta)
    examples:
      - clamped_relu(f32[-2, 1, 9], alpha=0.5, beta=6) -> f32[-1, 1, 6]

  - op: linear_activation
    doc: alpha * x + beta.
    sig: (T x; float alpha, float beta=0.0) -> T
    types: {T: [float]}
    elementwise: true
    body: return alpha * x + beta
    examples:
      - linear_activation(f32[1, 2], alpha=3, beta=1) -> f32[4, 7]

  - op: scaled_tanh
    doc: alpha * tanh(beta * x).
    sig: (T x; float alpha=1.0, float beta=1.0) -> T
    types: {T: [float]}
    elementwise: true
    body: return alpha * tanh(beta * T.arithmetic(x))
    examples:
      - scaled_tanh(f32[0, 2], alpha=2, beta=0.5) -> f32[0, 1.5231883]

  - op: softsign
    doc: x / (1 + abs(x)).
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Softsign
    elementwise: true
    body: return x / (1 + abs(x))
    examples:
      - softsign(f32[-1, 3]) -> f32[-0.5, 0.75]

  - op: softplus_parametric
    doc: alpha * softplus(beta * x), with an alpha and a beta for each channel.
    sig: (T x, tensor alpha, tensor beta) -> T
    types: {T: [float]}
    body: |
      Real = T.arithmetic
      return align(Real(alpha), x.rank) * softplus(align(Real(beta), x.rank) * Real(x))
    examples:
      - softplus_parametric(f32[[[0], [1]]], f32[1, 2], f32[1, 3]) -> f32[[[0.69314718], [6.0971747]]]
