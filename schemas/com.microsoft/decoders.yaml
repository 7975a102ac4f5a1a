# The layers that ONNX Runtime GenAI's builder writes into language models, which keep a state between steps.
version: 1
dialect: com.microsoft
opset: 1
ops:
  - op: extend_cache
    internal: true
    doc: >
      A cache [batch, head, length, feature] in which each sequence has its first `Starts` rows from Past, then
      `Counts` rows of New, and then zeros.
    sig: (T? Past, T New, i64 Starts, i64 Counts; int length) -> T
    body: |
      N, heads, rows, width = New.shape
      held = 0 if Past == none else Past.shape[2]
      # A cache that grows by whole rows is just this concatenation, and the kernels have nothing to mend.
      Joined = New if Past == none else concat(Past, New, axis=2)
      Cache = buffer(T, [N, heads, length, width], narrow(Joined, 2, 0, length))
      def within(row): return max(min(row, length - 1), 0)
      kernel n in N, h in heads:
        for t in where(Starts[n] < held, Counts[n], 0):
          kernel d in width:
            Cache[n, h, within(Starts[n] + t), d] = New.at([n, h, t, d])
        for t in max(length - Starts[n] - Counts[n], 0):
          kernel d in width:
            Cache[n, h, within(Starts[n] + Counts[n] + t), d] = 0
      return Cache
    examples:
      - extend_cache(f32[[[[1], [2]]]], f32[[[[7]]]], i64[2], i64[1], 3) -> f32[[[[1], [2], [7]]]]
      - extend_cache(f32[[[[1], [2], [3]]]], f32[[[[7]]]], i64[1], i64[1], 3) -> f32[[[[1], [7], [0]]]]

  - op: GroupQueryAttention
    doc: >
      Causal attention with a cache, in which groups of query heads share a key and value head. With no key, the
      query holds all three. After the step, sequence n has `seqlens_k[n] + 1` tokens, and the longest has
      `total_sequence_length`. The cache grows to that length, or keeps a greater one as its capacity. A first
      prompt may be padded on the right, and so may a later one whose lengths are in `query_seqlens`. A head's sink
      is one more score in its softmax, and `smooth_softmax` is a sink of 0. The cache may not be quantised or slide.
    sig: >-
      (T query, T? key, T? value, tensor? past_key, tensor? past_value, i32 seqlens_k, int total_sequence_length,
      T? cos_cache, T? sin_cache, i64? position_ids, T? attention_bias, T? head_sink, tensor? k_scale, tensor? v_scale,
      T? q_norm_weight, T? k_norm_weight, i32? query_seqlens; int num_heads, int kv_num_heads, float scale=0.0,
      float softcap=0.0, bool causal=true, int local_window_size=-1, bool do_rotary=false, int rotary_interleaved=0,
      int smooth_softmax=-1, int qk_output=0, float qk_norm_epsilon=1e-6, float? q_norm_epsilon, float? k_norm_epsilon,
      bool sliding_window_cache=false, str k_quant_type="NONE", str v_quant_type="NONE",
      int kv_cache_bit_width=0) -> (T, T, T, T?)
    types: &floats {T: [float]}
    like: |
      if key == none or do_rotary or smooth_softmax == 1: return none
      return onnx.Attention(query, key, value, attention_bias, past_key, past_value, none, causal, num_heads, kv_num_heads)
    body: |
      check k_quant_type == "NONE" and v_quant_type == "NONE", "a quantised cache is not supported; export with one of floats"
      check not sliding_window_cache, "sliding_window_cache is not supported; export with a cache that holds every token"
      check (key == none) == (value == none), "key and value go together"
      check (past_key == none) == (past_value == none), "past_key and past_value go together"
      check past_key == none or past_key.rank == 4 and past_key.shape == past_value.shape, "past_key and past_value need one shape, of four axes"
      check query.rank == 3, "the query must have shape [batch, position, feature]"
      if key == none:
        counts = [num_heads, kv_num_heads, kv_num_heads]
        query, key, value = split(query, counts * (query.shape[2] // sum(counts)), 2)
      Q, K, V = onnx.split_heads(query, num_heads), onnx.split_heads(key, kv_num_heads), onnx.split_heads(value, kv_num_heads)
      N, queries = query.shape[:2]
      held = 0 if past_key == none else past_key.shape[2]
      check K.shape[2] == queries and V.shape == K.shape, "each query needs a key and a value"
      check seqlens_k.size == N, "seqlens_k has shape ", seqlens_k.shape, ", but the batch has size ", N
      total = dim(total_sequence_length, 0, held + queries)
      check queries <= total, "total_sequence_length is less than the number of queries"

      Ends = i64(reshape(seqlens_k, [N])) + 1
      Counts = expand(i64(queries) if query_seqlens == none else i64(query_seqlens), [N])
      if query_seqlens != none: check (0 <= Counts) & (Counts <= min(Ends, queries)), "query_seqlens is out of range"
      Starts = max(Ends - Counts, 0)
      check (0 < Ends) & (Ends <= total) & (Starts <= held), "seqlens_k does not fit total_sequence_length and the cache"

      def normalised(X, Weight, epsilon):
        return X if Weight == none else rms_norm(X, [-1], Weight, epsilon=qk_norm_epsilon if epsilon == none else epsilon)
      Q, K = normalised(Q, q_norm_weight, q_norm_epsilon), normalised(K, k_norm_weight, k_norm_epsilon)
      if do_rotary:
        check cos_cache != none and sin_cache != none, "do_rotary needs cos_cache and sin_cache"
        Positions[n in N, t in queries] = min(Starts[n] + t, total - 1)
        if position_ids != none:
          # A first prompt counts on from its first position.
          Given, is_first = expand(position_ids, [N, queries]), total == queries and query_seqlens == none
          Positions[n in N, t in queries] = where(is_first, Given.at([0, 0]) + t, Given[n, t])
        Q, K = [onnx.RotaryEmbedding(X, cos_cache, sin_cache, Positions, rotary_interleaved, 2 * cos_cache.shape[-1])
            for X of [Q, K]]
      Keys = `com.microsoft`.extend_cache(past_key, K, Starts, Counts, max(held, total))
      Values = `com.microsoft`.extend_cache(past_value, V, Starts, Counts, max(held, total))

      if attention_bias != none:
        check attention_bias.rank == 4 and attention_bias.shape[3] >= total, "attention_bias needs four axes, and a column for each key"
        total = min(total, attention_bias.shape[3])  # the same number, but now reads of the bias are provably in range
        Bias = expand(attention_bias, [N, num_heads, queries, attention_bias.shape[3]])
      Latest[n in N, i in queries] = i32(min(Starts[n] + i, Ends[n] - 1) if causal else Ends[n] - 1)
      def adjust(score, n, h, i, j):
        if softcap > 0: score = tanh(score / softcap) * softcap
        if attention_bias != none: score = score + T.arithmetic(Bias[n, h, i, j])
        seen = i32(j) <= Latest[n, i]
        if local_window_size >= 0: seen = seen and i32(j) > Latest[n, i] - local_window_size
        return where(seen, score, -inf)
      if head_sink == none and smooth_softmax == 1: head_sink = expand(T(0), [num_heads])
      Y, Scores, Weights = `com.microsoft`.attend(Q, narrow(Keys, 2, 0, total), narrow(Values, 2, 0, total), head_sink,
          adjust, scale)
      check qk_output in [0, 1, 2], "qk_output must be 0, 1 or 2"
      return Y, Keys, Values, [none, where(Scores == -inf, 0, Scores), Weights][qk_output]
    examples:
      - GroupQueryAttention(f32[[[1, 0]]], f32[[[1.098612]]], f32[[[8]]], f32[[[[0]]]], f32[[[[4]]]], i32[1], 2,
          num_heads=2, kv_num_heads=1) -> f32[[[7, 6]]], f32[[[[0], [1.098612]]]], f32[[[[4], [8]]]]
      - GroupQueryAttention(f32[[[0, 1, 8]]], none, none, f32[[[[5], [5], [5]]]], f32[[[[4], [nan], [nan]]]], i32[1], 2,
          num_heads=1, kv_num_heads=1, smooth_softmax=1) -> f32[[[4]]], f32[[[[5], [1], [0]]]], f32[[[[4], [8], [0]]]]
      - GroupQueryAttention(f32[[[0, 1, 8]]], none, none, none, none, i32[3], 1, num_heads=1, kv_num_heads=1)
        -> error "seqlens_k does not fit"

  - op: CausalConvWithState
    doc: ONNX's CausalConvWithState. With `channels_last`, time is the second axis of the input, the output and the states.
    sig: >-
      (T input, T weight, T? bias, T? past_state; str activation="none", int dilation=1, int ndim=1,
      bool channels_last=false, int state_window=0) -> (T, T)
    types: *floats
    like: |
      Y, State = onnx.CausalConvWithState(swap_last_axes(input, channels_last), weight, bias, none, activation, dilation)
      return none if past_state != none else [swap_last_axes(Y, channels_last), swap_last_axes(State, channels_last)]
    body: |
      check ndim == 1 and state_window == 0, "only ndim=1 and state_window=0 are supported"
      def arranged(X): return none if X == none else swap_last_axes(X, channels_last)
      Y, State = onnx.CausalConvWithState(arranged(input), weight, bias, arranged(past_state), activation, dilation)
      return arranged(Y), arranged(State)
    examples:
      - CausalConvWithState(f32[[[1], [2]]], f32[[[10, 1]]], channels_last=1) -> f32[[[1], [12]]], f32[[[2]]]

  - op: LinearAttention
    doc: ONNX's LinearAttention.
    sig: >-
      (T query, T key, T value, S? past_state, T? decay, T? beta; int q_num_heads, int kv_num_heads,
      str update_rule="gated_delta", float scale=0.0, int chunk_size=64, int state_window=0) -> (T, tensor)
    types: {T: [float], S: [float]}
    like: |
      if q_num_heads < kv_num_heads: return none
      return onnx.LinearAttention(query, key, value, past_state, decay, beta, q_num_heads, kv_num_heads, update_rule, scale)
    body: |
      check state_window == 0, "only state_window=0 is supported"
      check query.rank == 3 and key.rank == 3 and q_num_heads > 0, "the query and the key need three axes"
      # Either may have fewer heads than the value, and then a group of its heads shares each.
      depth = query.shape[2] // q_num_heads
      def repeated(X):
        Heads = reshape(X, [X.shape[:2], X.shape[2] // depth, depth])
        if Heads.shape[2] >= kv_num_heads: return X
        return reshape(repeat_each(Heads, axis=2, times=kv_num_heads // Heads.shape[2]), [X.shape[:2], kv_num_heads * depth])
      Y, State = onnx.LinearAttention(repeated(query), repeated(key), value, past_state, decay, beta,
          max(q_num_heads, kv_num_heads), kv_num_heads, update_rule, scale)
      return Y, State
    examples:
      - LinearAttention(f32[[[2]]], f32[[[3]]], f32[[[1, 5]]], q_num_heads=1, kv_num_heads=2, update_rule="linear")
        -> f32[[[6, 30]]], f32[[[[3]], [[15]]]]
      - LinearAttention(f32[[[2]]], f32[[[3]]], f32[[[5]]], q_num_heads=1, kv_num_heads=1, update_rule="linear") -> f32[[[30]]], f32[[[[15]]]]

  - op: LinearAttentionGate
    doc: The decay and the beta of LinearAttention, as decay_scale * softplus(a + dt_bias) and sigmoid(b).
    sig: (T a, f32 dt_bias, f32 decay_scale, T? b) -> (T, T?)
    types: *floats
    body: return T(decay_scale * softplus(f32(a) + dt_bias)), none if b == none else sigmoid(b)
    examples:
      - LinearAttentionGate(f32[1], f32[-1], f32[-2], f32[0]) -> f32[-1.386294], f32[0.5]

  - op: GatedRMSNorm
    doc: RMS normalisation of each run of features as long as the scale, times the "silu" or "sigmoid" of the gate.
    sig: (T X, T scale, T gate; str activation="silu", float epsilon=1e-5) -> T
    types: *floats
    body: |
      check activation in ["silu", "swish", "sigmoid"], "unknown activation '", activation, "'"
      check X.rank > 0 and scale.rank == 1, "X needs an axis, and the scale exactly one"
      Runs = reshape(T.arithmetic(X), [X.shape[:-1], X.shape[-1] // scale.size, scale.size])
      Gate = T.arithmetic(gate)
      Factor = sigmoid(Gate) if activation == "sigmoid" else Gate * sigmoid(Gate)
      return T(reshape(rms_norm(Runs, [-1], scale, epsilon=epsilon), X.shape) * Factor)
    examples:
      - GatedRMSNorm(f32[1, 7], f32[10, 20], f32[0, 0], activation="sigmoid") -> f32[1, 14]

  - op: GatedAdd
    doc: X plus Y times a gate for each row.
    sig: (T X, T Y, T gate) -> T
    types: *floats
    body: return X + Y * gate
    examples:
      - GatedAdd(f32[[1, 2]], f32[[10, 20]], f32[[0.5]]) -> f32[[6, 12]]

  - op: GatedDeltaNet
    doc: >
      LinearAttention over [batch, position, head, feature], whose first two axes may be one. Its state is
      [batch, head, value feature, key feature]. It can first normalise the queries and keys, and work out the decay
      and beta from their projections. With no key, the query holds all three. The sequences must be equally long.
    sig: >-
      (T query, T? key, T? value, i32? cu_seqlens, G? decay, G? beta, f32? initial_state, f32? a_log, f32? dt_bias;
      str update_rule="gated_delta", float scale=0.0, str gate_activation="none", float gate_lower_bound=-5.0,
      str beta_activation="none", bool qk_l2_norm=false, int chunk_size=64, int state_update_capacity=0) -> (T, f32)
    types: {T: [float], G: [float]}
    like: |
      if key != none or decay != none or initial_state.size != 1: return none
      Q, K, V = split_evenly(stack(query), 3, 2)
      Y, State = onnx.LinearAttention(Q, K, V, initial_state, none, beta, 1, 1, update_rule, scale)
      return Y, State
    body: |
      check cu_seqlens == none and state_update_capacity == 0, "cu_seqlens and state updates are not supported"
      check initial_state != none and initial_state.rank == 4, "initial_state is needed, with four axes"
      check gate_activation in ["none", "softplus", "qwen", "sigmoid", "kda"], "unknown gate_activation '", gate_activation, "'"
      check beta_activation in ["none", "sigmoid"], "unknown beta_activation '", beta_activation, "'"
      N, heads, width, depth = initial_state.shape
      tokens = query.shape[:-1] if key == none else query.shape[:-2]
      steps = tokens[1] if len(tokens) == 2 else tokens[0] // N
      def rows(X): return reshape(f32(X), [N, steps, product(X.shape[len(tokens):])])
      def by_head(X, count): return reshape(X, [N, steps, count, X.shape[2] // count])
      if key == none:
        size = (query.shape[-1] - heads * width) // 2
        Q, K, V = split(rows(query), [size, size, heads * width], 2)
      else: Q, K, V = rows(query), rows(key), rows(value)
      key_heads = Q.shape[2] // depth
      if qk_l2_norm:
        Q, K = [reshape(H / sqrt(reduce_sum(H * H, [3], keep=true) + 1e-12), Q.shape)
            for H of [by_head(Q, key_heads), by_head(K, key_heads)]]
      Decay, Beta = none if decay == none else rows(decay), none if beta == none else rows(beta)
      if Decay != none and gate_activation != "none":
        check a_log != none and dt_bias != none, "gate_activation needs a_log and dt_bias"
        Raw, Rate = by_head(Decay, heads) + infer_reshape(dt_bias, [heads, -1]), reshape(exp(a_log), [heads, 1])
        Gated = gate_lower_bound * sigmoid(Rate * Raw) if gate_activation in ["sigmoid", "kda"] else -Rate * softplus(Raw)
        Decay = reshape(Gated, Decay.shape)
      if Beta != none and beta_activation == "sigmoid": Beta = sigmoid(Beta)
      Y, State = onnx.LinearAttention(Q, K, V, swap_last_axes(initial_state), Decay, Beta, key_heads, key_heads,
          update_rule, scale, v_num_heads=heads)
      return T(reshape(Y, [tokens, heads, width])), swap_last_axes(State)
    examples:
      - GatedDeltaNet(f32[[2, 3, 5]], initial_state=f32[[[[1]]]], update_rule="linear") -> f32[[[32]]], f32[[[[16]]]]
