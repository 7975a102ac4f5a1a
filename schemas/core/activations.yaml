# Activation functions that several dialects share.
version: 1
dialect: core
ops:
  - op: softplus
    doc: log(1 + exp(x)), with no overflow for large x.
    sig: (T x) -> T
    types: &floats {T: [float]}
    elementwise: true
    body: |
      v = T.arithmetic(x)
      return max(v, 0) + log1p(exp(-abs(v)))
    examples:
      - softplus(f32[0, 1000, -20]) -> f32[0.69314718, 1000, 2.0611536e-9]

  - op: leaky_relu
    doc: x, times the slope where x is negative.
    sig: (T x, T slope) -> T
    types: {T: [number]}
    elementwise: true
    body: return where(x < 0, x * slope, x)
    examples:
      - leaky_relu(f32[-2, 3], f32(0.25)) -> f32[-0.5, 3]

  - op: elu
    doc: x where it is positive, otherwise alpha * (exp(x) - 1).
    sig: (T x; float alpha=1.0) -> T
    types: *floats
    elementwise: true
    body: |
      v = T.arithmetic(x)
      return where(v > 0, v, alpha * expm1(v))
    examples:
      - elu(f32[-1, 2], alpha=2.0) -> f32[-1.2642411, 2]

  - op: hard_sigmoid
    doc: alpha * x + beta, held between 0 and 1.
    sig: (T x; float alpha=0.2, float beta=0.5) -> T
    types: *floats
    elementwise: true
    body: return min(max(alpha * x + beta, 0), 1)
    examples:
      - hard_sigmoid(f32[-3, 1, 3]) -> f32[0, 0.7, 1]

  - op: gelu
    doc: x times the standard normal distribution function of x.
    sig: (T x) -> T
    types: *floats
    elementwise: true
    body: |
      v = T.arithmetic(x)
      return 0.5 * v * (1 + erf(v * 0.7071067811865476))
    examples:
      - gelu(f32[-1, 0, 2]) -> f32[-0.15865525, 0, 1.9544997]

  - op: gelu_tanh
    doc: The approximation of `gelu` by tanh.
    sig: (T x) -> T
    types: *floats
    elementwise: true
    body: |
      v = T.arithmetic(x)
      return 0.5 * v * (1 + tanh(0.7978845608028654 * v * (1 + 0.044715 * v * v)))
    examples:
      - gelu_tanh(f32[-1, 0, 2]) -> f32[-0.15880801, 0, 1.9545977]
