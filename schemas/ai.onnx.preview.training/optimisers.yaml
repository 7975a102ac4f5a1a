# One step of an optimiser, at rate R after T steps. The other inputs are all the weights, then all
# their gradients, then each kind of state in turn; the outputs are the same without the gradients.
version: 1
dialect: ai.onnx.preview.training
opset: 1
ops:
  - op: Momentum
    doc: Gradient descent with momentum, in mode "standard" or "nesterov".
    sig: (Rate R, i64 T, W... inputs; float alpha, float beta, float norm_coefficient, str mode) -> W...
    types: &floats {Rate: [f32, f64], W: [f32, f64]}
    body: |
      check mode in ["standard", "nesterov"], "unknown mode '", mode, "'"
      check len(inputs) % 3 == 0, "each weight needs a gradient and a momentum"
      n = len(inputs) // 3
      def step(X, G, V):
        G = G + norm_coefficient * X
        V = alpha * V + where(T > 0, W(beta), W(1)) * G
        return [X - W(R) * (V if mode == "standard" else G + alpha * V), V]
      Results = [step(inputs[i], inputs[n + i], inputs[2*n + i]) for i in n]
      return [Results[0::2], Results[1::2]]
    examples:
      - Momentum(f32(0.1), i64(1), f32[1], f32[4], f32[2], alpha=0.5, beta=0.25, norm_coefficient=0.0, mode="standard")
        -> f32[0.8], f32[2]

  - op: Adagrad
    doc: Gradient descent scaled by the root of the sum of the squared gradients so far.
    sig: (Rate R, i64 T, W... inputs; float decay_factor=0.0, float epsilon=1e-6, float norm_coefficient=0.0) -> W...
    types: *floats
    body: |
      check len(inputs) % 3 == 0, "each weight needs a gradient and a sum of squares"
      n = len(inputs) // 3
      def step(X, G, H):
        G = G + norm_coefficient * X
        H = H + G * G
        return [X - W(R) / (1 + W(T) * decay_factor) * G / (sqrt(H) + epsilon), H]
      Results = [step(inputs[i], inputs[n + i], inputs[2*n + i]) for i in n]
      return [Results[0::2], Results[1::2]]
    examples:
      - Adagrad(f32(0.1), i64(0), f32[1], f32[4], f32[9]) -> f32[0.92], f32[25]

  - op: Adam
    doc: Gradient descent by moving averages of the gradient and of its square.
    sig: (Rate R, i64 T, W... inputs; float alpha=0.9, float beta=0.999, float epsilon=1e-6,
          float norm_coefficient=0.0, float norm_coefficient_post=0.0) -> W...
    types: *floats
    body: |
      check len(inputs) % 4 == 0, "each weight needs a gradient and two averages"
      n = len(inputs) // 4
      Unbiased = W(R) * where(T > 0, sqrt(1 - pow(W(beta), W(T))) / (1 - pow(W(alpha), W(T))), 1)
      def step(X, G, V, H):
        G = G + norm_coefficient * X
        V, H = alpha * V + (1 - alpha) * G, beta * H + (1 - beta) * G * G
        return [(1 - norm_coefficient_post) * (X - Unbiased * V / (sqrt(H) + epsilon)), V, H]
      Results = [step(inputs[i], inputs[n + i], inputs[2*n + i], inputs[3*n + i]) for i in n]
      return [Results[0::3], Results[1::3], Results[2::3]]
    examples:
      - Adam(f32(0.1), i64(0), f32[1], f32[2], f32[4], f32[4], alpha=0.5, beta=0.5) -> f32[0.85], f32[3], f32[4]

  - op: Gradient
    unsupported: it differentiates a graph, and fusec only runs one
