# Mixtures of experts: each token goes through the few feed-forward networks that a router picks for it.
version: 1
dialect: com.microsoft
opset: 1
ops:
  - op: mix_experts
    internal: true
    doc: MoE for the weights W1 and W2, each [expert, output, input]. `Shares` replaces the softmax of the router.
    sig: >-
      (T X, T Router, T? Shares, tensor W1, T? B1, tensor W2, T? B2; int k, bool normalise, str activation, int fusion,
      float alpha, float beta, float? limit) -> T
    types: &floats {T: [float]}
    body: |
      check activation in ["relu", "gelu", "silu", "identity", "swiglu"], "the activation '", activation, "' is not supported"
      check activation != "swiglu" or fusion in [1, 2], "swiglu needs swiglu_fusion to be 1 or 2"
      check X.rank in [2, 3] and W1.rank == 3 and W2.rank == 3, "the input needs two or three axes, and the weights three"
      Real, tokens, experts = T.arithmetic, product(X.shape[:-1]), W1.shape[0]
      check Router.shape == [tokens, experts], "router_probs has shape ", Router.shape, ", not ", [tokens, experts]
      Best, Chosen = top_k(softmax(Real(Router), [1]), k=k)
      if Shares != none: Best = Real(gather_elements(Shares, Chosen, 1))
      if normalise: Best = Best / reduce_sum(Best, [1], keep=true)
      def layer(In, W, B):
        check W.shape[0] == experts and W.shape[2] == In.shape[2], "weights of shape ", W.shape, " do not fit their input"
        Out[t in tokens, c in k, o in W.shape[1]] = sum(i in W.shape[2]: In[t, c, i] * Real(W.at([Chosen[t, c], o, i])))
        return Out if B == none else Out + Real(gather(B, Chosen))
      H = layer(expand(reshape(Real(X), [tokens, 1, X.shape[-1]]), [tokens, k, X.shape[-1]]), W1, B1)
      if activation == "swiglu":
        Gate, Linear = [slice(H, 2, first, none, 2) for first in 2] if fusion == 1 else split_evenly(H, 2, 2)
        if limit != none: Gate, Linear = min(Gate, limit), min(max(Linear, -limit), limit)
        H = Gate * sigmoid(alpha * Gate) * (Linear + beta)
      elif activation == "silu": H = H * sigmoid(H)
      elif activation == "gelu": H = gelu_tanh(H)
      elif activation == "relu": H = max(H, 0)
      return T(reshape(reduce_sum(layer(H, W2, B2) * unsqueeze(Best, [2]), [1]), X.shape))
    examples:
      - mix_experts(f32[[1]], f32[[0, 1]], f32[[9, 0.5]], f32[[[2]], [[3]]], none, f32[[[1]], [[10]]], k=1,
          normalise=false, activation="relu", fusion=0, alpha=1.0, beta=0.0) -> f32[[15]]

  - op: MoE
    doc: >
      Sends each token through the k experts with the highest router scores, and sums the results, weighted by the
      softmax of the scores. An expert is two layers with an activation between. For "swiglu", the gate and the linear
      part alternate in the first layer's result (fusion 1), or are its halves (2).
    sig: >-
      (T input, T router_probs, T fc1_experts_weights, T? fc1_experts_bias, T fc2_experts_weights, T? fc2_experts_bias,
      T? fc3_experts_weights, T? fc3_experts_bias; int k=1, bool normalize_routing_weights=false,
      str activation_type="relu", int swiglu_fusion=0, float activation_alpha=1.0, float activation_beta=0.0,
      float? swiglu_limit, bool use_sparse_mixer=false) -> T
    types: *floats
    body: |
      check fc3_experts_weights == none and not use_sparse_mixer, "a third layer and use_sparse_mixer are not supported"
      return `com.microsoft`.mix_experts(input, router_probs, none, fc1_experts_weights, fc1_experts_bias,
          fc2_experts_weights, fc2_experts_bias, k, normalize_routing_weights, activation_type, swiglu_fusion,
          activation_alpha, activation_beta, swiglu_limit)
    examples:
      - MoE(f32[[1]], f32[[0, 1.098612]], f32[[[2]], [[4]]], none, f32[[[1]], [[10]]]) -> f32[[30]]

  - op: QMoE
    doc: >
      MoE whose weights are packed integers, with a scale for each row or for each block of a row. The zero points
      are packed too, and are by default the middle of the range.
    sig: >-
      (T input, T router_probs, u8 fc1_experts_weights, S fc1_scales, T? fc1_experts_bias, u8 fc2_experts_weights,
      S fc2_scales, T? fc2_experts_bias, u8? fc3_experts_weights, S? fc3_scales, T? fc3_experts_bias,
      u8? fc1_zero_points, u8? fc2_zero_points, u8? fc3_zero_points, T? router_weights; int k=1,
      bool normalize_routing_weights=false, str activation_type="relu", int swiglu_fusion=0, float activation_alpha=1.0,
      float activation_beta=0.0, float? swiglu_limit, bool use_sparse_mixer=false, int expert_weight_bits=4,
      int block_size=0, str quant_type="int", int accuracy_level=0, int weights_prepacked=0) -> T
    types: {T: [float], S: [float]}
    body: |
      check fc3_experts_weights == none and not use_sparse_mixer, "a third layer and use_sparse_mixer are not supported"
      check quant_type == "int", "only integer weights are supported"
      check weights_prepacked != 1, "the weights are laid out for a GPU; save the model with weights_prepacked=0"
      bits = expert_weight_bits
      def weights(Bytes, Scales, Zeros):
        Codes = `com.microsoft`.unpack(Bytes, bits, Bytes.shape[-1] * 8 // bits)
        Narrow = Codes.type
        Zeros = expand(Narrow(1 << (bits - 1)), Scales.shape) if Zeros == none else `com.microsoft`.unpack(Zeros, bits,
            Scales.shape[-1])
        size = block_size
        if Scales.rank == 2: Scales, Zeros, size = unsqueeze(Scales, [2]), unsqueeze(Zeros, [2]), Codes.shape[-1]
        return onnx.DequantizeLinear(Codes, f32(Scales), Zeros, axis=2, block_size=size)
      return `com.microsoft`.mix_experts(input, router_probs, router_weights,
          weights(fc1_experts_weights, fc1_scales, fc1_zero_points), fc1_experts_bias,
          weights(fc2_experts_weights, fc2_scales, fc2_zero_points), fc2_experts_bias, k,
          normalize_routing_weights or router_weights == none, activation_type, swiglu_fusion, activation_alpha,
          activation_beta, swiglu_limit)
    examples:
      - QMoE(f32[[1]], f32[[0]], u8[[[130]]], f32[[2]], none, u8[[[125]]], f32[[10]], expert_weight_bits=8) -> f32[[-120]]
