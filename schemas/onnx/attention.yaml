# Attention and its relatives. Heads are the second axis: [batch, head, position, feature].
version: 1
dialect: onnx
opset: 29
ops:
  - op: split_heads
    internal: true
    doc: Turns [batch, position, head * feature] into four axes. An input that has four is left as it is.
    sig: (T X; int? heads) -> T
    body: |
      if X.rank == 4: return X
      check X.rank == 3, "an input needs three or four axes"
      check heads != none and heads > 0 and X.shape[2] % heads == 0, "an input with three axes needs a number of heads that divides the last"
      return transpose(reshape(X, [X.shape[:2], heads, X.shape[2] // heads]), [0, 2, 1, 3])
    examples:
      - split_heads(f32[[[1, 2], [3, 4]]], 2) -> f32[[[[1], [3]], [[2], [4]]]]

  - op: merge_heads
    internal: true
    doc: The inverse of split_heads.
    sig: (T X) -> T
    body: return reshape(transpose(X, [0, 2, 1, 3]), [X.shape[0], X.shape[2], X.shape[1] * X.shape[3]])
    examples:
      - merge_heads(f32[[[[1], [3]], [[2], [4]]]]) -> f32[[[1, 2], [3, 4]]]

  - op: grouped_matmul
    internal: true
    doc: The matrix product of each head of A with the head of B that its group shares.
    sig: (T A, T B) -> T
    body: |
      check A.rank == 4 and B.rank == 4, "the inputs need four axes"
      N, heads, rows, depth = A.shape
      groups, columns = B.shape[1], B.shape[3]
      check B.shape[0] == N and B.shape[2] == depth and heads % groups == 0, "the queries, keys and values do not fit together"
      share = heads // groups
      Y[n in N, g in groups, h in share, i in rows, j in columns] = sum(k in depth:
          A[n, g*share + h, i, k] * B[n, g, k, j])
      return reshape(Y, [N, heads, rows, columns])
    examples:
      - grouped_matmul(f32[[[[1]], [[2]]]], f32[[[[5]]]]) -> f32[[[[5]], [[10]]]]

  - op: attention_scores
    internal: true
    doc: The products of queries and keys, times a scale that is by default one over the root of their size.
    sig: (T Q, T K; float? scale) -> T
    body: |
      factor = 1 / sqrt(1.0 * Q.shape[-1]) if scale == none else scale
      if T == T.arithmetic: return onnx.grouped_matmul(Q, transpose(K, [0, 1, 3, 2])) * factor
      # Scaling first keeps a narrow type from overflowing.
      root = sqrt(abs(factor))
      return onnx.grouped_matmul(Q * T(root if factor >= 0 else -root), transpose(K * T(root), [0, 1, 3, 2]))
    examples:
      - attention_scores(f32[[[[1, 1, 1, 1]]]], f32[[[[1, 2, 3, 4]]]]) -> f32[[[[5]]]]

  - op: by_group
    internal: true
    doc: >
      Tabulates `score(n, h, i, j)` over a shape, with the heads as two axes: the group, and the head within it. The
      softmax then has the same loops as the products on either side of it, and can share them.
    sig: (ints shape, int groups, any score) -> tensor
    body: |
      share = shape[1] // groups
      Y[n in shape[0], g in groups, h in share, i in shape[2], j in shape[3]] = score(n, g*share + h, i, j)
      return Y
    examples:
      - |
        def head(n, h, i, j): return f32(h)
        by_group([1, 2, 1, 1], 1, head) -> f32[[[[[0]], [[1]]]]]

  - op: attention_weights
    internal: true
    doc: >
      The softmax of the last axis. A row that is all -inf has no key to attend to, and gives zeros. A row's sink
      is one more score, whose weight is dropped.
    sig: (T Scores, T? Sinks) -> T
    body: |
      V = T.arithmetic(Scores)
      Peak = max(peak(V, [-1]), V.type.lowest if Sinks == none else V.type(Sinks))
      E = exp(V - Peak)
      Total = reduce_sum(E, [-1], keep=true)
      if Sinks != none: Total += exp(V.type(Sinks) - Peak)
      def reciprocal(total): return where(total == 0, 0, 1 / total)
      return T(E * map(reciprocal, Total))
    examples:
      - attention_weights(f32[[0, -inf], [-inf, -inf], [nan, 0]]) -> f32[[1, 0], [0, 0], [nan, nan]]

  - op: Attention
    doc: >
      Scaled dot-product attention, in which groups of query heads may share a key and value head. Also gives
      the keys and values appended to their pasts, and the scores at the stage that `qk_matmul_output_mode`
      names: 0 scaled, 1 capped, 2 masked, 3 after the softmax. A query with no key to attend to gives zeros.
      For `is_causal` and the windows, the queries follow the past, or else end at `nonpad_kv_seqlen`.
    sig: (T Q, T K, U V, tensor? attn_mask, T? past_key, U? past_value, i64? nonpad_kv_seqlen; int is_causal=0,
          int? q_num_heads, int? kv_num_heads, float? scale, float softcap=0.0, int? softmax_precision,
          int qk_matmul_output_mode=0, int left_window_size=-1, int right_window_size=-1) -> (T, T, U, T)
    types: {T: [float], U: [float]}
    body: |
      check (past_key == none) == (past_value == none), "past_key and past_value go together"
      check 0 <= qk_matmul_output_mode and qk_matmul_output_mode <= 3, "qk_matmul_output_mode is out of range"
      check left_window_size >= -1 and right_window_size >= -1, "a window's size must be -1, for no limit, or more"
      Keys, Values, past = onnx.split_heads(K, kv_num_heads), onnx.split_heads(V, kv_num_heads), 0
      if past_key != none:
        Keys, Values, past = concat(past_key, Keys, axis=2), concat(past_value, Values, axis=2), past_key.shape[2]
      Scaled = onnx.attention_scores(onnx.split_heads(Q, q_num_heads), Keys, scale)
      Capped = tanh(Scaled / softcap) * softcap if softcap > 0 else Scaled
      N, heads, queries, keys = Scaled.shape
      if attn_mask != none:
        check attn_mask.rank > 0 and attn_mask.shape[-1] <= keys, "the mask is longer than the keys"
        Mask = expand(attn_mask, [N, heads, queries, attn_mask.shape[-1]])
      def masked(n, h, i, j):
        position = i + (past if past_key != none or nonpad_kv_seqlen == none else nonpad_kv_seqlen[n] - queries)
        score, seen = Capped[n, h, i, j], not is_causal or j <= position
        if left_window_size >= 0: seen = seen and position - j <= left_window_size
        if right_window_size >= 0: seen = seen and j - position <= right_window_size
        if nonpad_kv_seqlen != none: seen = seen and j < nonpad_kv_seqlen[n]
        if attn_mask != none and attn_mask.type == bool: seen = seen and Mask.at([n, h, i, j], outside=false)
        elif attn_mask != none:
          bias = T(Mask.at([n, h, i, j]))
          score, seen = score + bias, seen and j < Mask.shape[3] and bias != -inf
        return where(seen, score, -inf)
      Grouped = onnx.by_group(Scaled.shape, Keys.shape[1], masked)
      Masked = reshape(Grouped, Scaled.shape)
      Precision = T if softmax_precision == none else onnx.element_type(softmax_precision)
      Weights = reshape(T(onnx.attention_weights(Precision(Grouped))), Scaled.shape)
      Y = onnx.grouped_matmul(Weights, T(Values))
      return onnx.merge_heads(Y) if Q.rank == 3 else Y, Keys, Values, [Scaled, Capped, Masked,
          Weights][qk_matmul_output_mode]
    examples:
      - Attention(f32[[[[1], [1]]]], f32[[[[0], [1.098612]]]], f32[[[[4], [8]]]], is_causal=1) -> f32[[[[4], [7]]]]
      - Attention(f32[[[[1], [1]]]], f32[[[[1], [1]]]], f32[[[[4], [8]]]], bool[[false, false], [false, true]])
        -> f32[[[[0], [8]]]]
      - Attention(f32[[[[0]]]], f32[[[[0], [0], [0], [0]]]], f32[[[[0], [3], [6], [99]]]], nonpad_kv_seqlen=i64[3],
          is_causal=1, left_window_size=1) -> f32[[[[4.5]]]]

  - op: RotaryEmbedding
    doc: >
      Rotates pairs of each head's first `rotary_embedding_dim` features by angles that depend on the position.
      A pair is two neighbours if `interleaved`, and otherwise one feature from each half.
    sig: (T X, T cos_cache, T sin_cache, i64? position_ids; int interleaved=0, int rotary_embedding_dim=0,
          int? num_heads) -> T
    types: {T: [float]}
    body: |
      Heads = onnx.split_heads(X, num_heads)
      N, H, length, size = Heads.shape
      half = (rotary_embedding_dim if rotary_embedding_dim > 0 else size) // 2
      check 2 * half <= size and cos_cache.shape[-1] == half and sin_cache.shape == cos_cache.shape, "the caches must hold ", half, " angles for each position"
      Cos, Sin = [expand(C if position_ids == none else gather(C, position_ids, 0),
          [N, length, half]) for C of [cos_cache, sin_cache]]
      def rotated(n, h, t, side, k):
        first, second = [Heads[n, h, t, 2*k + s if interleaved else s*half + k] for s in 2]
        c, s = Cos[n, t, k], Sin[n, t, k]
        return where(side == 0, c * first - s * second, s * first + c * second)
      if interleaved: Pairs[n in N, h in H, t in length, k in half, side in 2] = rotated(n, h, t, side, k)
      else: Pairs[n in N, h in H, t in length, side in 2, k in half] = rotated(n, h, t, side, k)
      Y = concat(reshape(Pairs, [N, H, length, 2 * half]), slice(Heads, 3, 2 * half), axis=3)
      return onnx.merge_heads(Y) if X.rank == 3 else Y
    examples:
      - RotaryEmbedding(f32[[[[1, 2, 9]]]], f32[[1], [0]], f32[[0], [1]], i64[[1]], rotary_embedding_dim=2)
        -> f32[[[[-2, 1, 9]]]]

  - op: LinearAttention
    doc: >
      Attention through a running sum, for each head, of the outer products of keys and values. The "gated"
      rules decay that state by exp(decay) at each step. The "delta" rules add only the part of a value,
      times beta, that its key does not yet retrieve. With `v_num_heads`, groups of value heads share a query and
      key head. Also gives the last state, and the state after each step.
    sig: (T query, T key, T value, S? past_state, T? decay, T? beta; int q_num_heads, int kv_num_heads,
          str update_rule="gated_delta", float scale=0.0, int chunk_size=64, int v_num_heads=0) -> (T, tensor, tensor?)
    types: {T: [float], S: [float]}
    body: |
      check update_rule in ["linear", "gated", "delta", "gated_delta"], "unknown update rule '", update_rule, "'"
      check ("gated" in update_rule) == (decay != none), "decay goes with the gated rules, and only those"
      check ("delta" in update_rule) == (beta != none), "beta goes with the delta rules, and only those"
      check q_num_heads > 0 and kv_num_heads > 0 and v_num_heads >= 0, "the numbers of heads must be positive"
      check v_num_heads == 0 or q_num_heads == kv_num_heads, "v_num_heads needs as many query heads as key heads"
      Real, H = T.arithmetic, v_num_heads if v_num_heads else kv_num_heads
      Q, K, V = onnx.split_heads(Real(query), q_num_heads), onnx.split_heads(Real(key),
          kv_num_heads), onnx.split_heads(Real(value), H)
      N, key_heads, steps, depth = K.shape
      width, share, copies = V.shape[3], q_num_heads // key_heads, H // key_heads
      fits = Q.shape == [N, key_heads * share, steps, depth] and V.shape[:3] == [N, key_heads * copies, steps]
      check fits, "the queries, keys and values do not fit together"
      if decay != none: Decay = expand(onnx.split_heads(exp(Real(decay)), H), [N, H, steps, depth])
      if beta != none: Beta = expand(Real(beta), [N, steps, H])
      State = expand(Real(0) if past_state == none else Real(past_state), [N, H, depth, width])
      Kept = T if past_state == none else past_state.type
      Steps = loop t in steps carry State:
        Old = State
        if decay != none: Old[n in N, h in H, d in depth, m in width] = State[n, h, d, m] * Decay[n, h, t, d]
        New[n in N, h in H, m in width] = V[n, h, t, m]
        if beta != none:
          Retrieved[n in N, h in H, m in width] = sum(d in depth: K[n, h // copies, t, d] * Old[n, h, d, m])
          New[n in N, h in H, m in width] = Beta[n, t, h] * (V[n, h, t, m] - Retrieved[n, h, m])
        State[n in N, h in H, d in depth, m in width] = Old[n, h, d, m] + K[n, h // copies, t, d] * New[n, h, m]
        Read[n in N, h in H, g in share, m in width] = sum(d in depth:
            Q[n, h // copies * share + g, t, d] * State[n, h, d, m])
        yield [Read, Kept(State)] if output_count > 2 else [Read]
      Y = transpose(reshape(Steps[0], [steps, N, H * share * width]),
          [1, 0, 2]) * (1 / sqrt(1.0 * depth) if scale == 0 else scale)
      return T(Y), Kept(State), transpose(Steps[1], [1, 0, 2, 3, 4]) if output_count > 2 else none
    examples:
      - LinearAttention(f32[[[1], [2]]], f32[[[1], [3]]], f32[[[5], [1]]], q_num_heads=1, kv_num_heads=1,
          update_rule="linear")
        -> f32[[[5], [16]]], f32[[[[8]]]]
