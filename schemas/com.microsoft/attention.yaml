# The attention of encoders and of older decoders, and the rotation of heads by position.
# Inside, heads are the second axis: [batch, head, position, feature].
version: 1
dialect: com.microsoft
opset: 1
ops:
  - op: attend
    internal: true
    doc: >
      Attention, in the arithmetic type, with the heads of the result merged. `adjust(score, n, h, i, j)` masks the
      scaled score of query i and key j. A scale of 0 stands for the default. Also gives the adjusted scores and
      their softmax.
    sig: (T Q, T K, T V, T? Sinks; any adjust, float scale=0.0) -> (T, T, T)
    types: &floats {T: [float]}
    body: |
      Real = T.arithmetic
      Scaled = onnx.attention_scores(Real(Q), Real(K), none if scale == 0 else scale)
      def adjusted(n, h, i, j): return adjust(Scaled[n, h, i, j], n, h, i, j)
      Scores = onnx.by_group(Scaled.shape, K.shape[1], adjusted)
      if Sinks != none: Sinks = Real(reshape(Sinks, [Scores.shape[1:3], 1, 1]))
      Weights = reshape(onnx.attention_weights(Scores, Sinks), Scaled.shape)
      return T(onnx.merge_heads(onnx.grouped_matmul(Weights, Real(V)))), T(reshape(Scores, Scaled.shape)), T(Weights)
    examples:
      - |
        def favour(score, n, h, i, j): return score + 1.098612 * j
        attend(f32[[[[0]]]], f32[[[[1], [1]]]], f32[[[[4], [8]]]], adjust=favour) -> f32[[[7]]]

  - op: attend_with_mask
    internal: true
    doc: >
      `attend` with a bias and a mask in any of the forms that Attention lists. `past` keys come before the first
      query. A masked key has `filter` added to its score, so a query whose keys are all masked sees them all.
    sig: (T Q, T K, T V, i32? Mask, T? Bias; int past, bool causal, float filter, float scale) -> (T, T)
    types: *floats
    body: |
      N, heads, queries, keys = [Q.shape[:3], K.shape[2]]
      Real = T.arithmetic
      if Bias != none:
        check Bias.rank == 4 and Bias.shape[2:] == [queries, keys], "attention_bias has shape ", Bias.shape, ", which does not end in ", [queries, keys]
        keys = min(keys, Bias.shape[3])  # the same number, but now reads of the bias are provably in range
        K, V, Bias = narrow(K, 2, 0, keys), narrow(V, 2, 0, keys), expand(Bias, [N, heads, Bias.shape[2:]])
      if Mask != none:
        check 1 <= Mask.rank <= 4, "the mask needs one to four axes"
        if Mask.rank == 1:
          check Mask.size in [N, 2*N, 3*N + 2], "a mask of ", Mask.size, " positions does not fit a batch of ", N
          Start[n in N] = where(Mask.size == 2*N, Mask.at([N + n]), 0)
          Seen[n in N, i in 1, j in keys] = Start[n] <= j and j < Mask.at([n])
        elif Mask.rank == 2: Seen = unsqueeze(Mask > 0, [1])
        elif Mask.rank == 3: Seen = Mask > 0
        else: Seen = narrow(narrow(squeeze(Mask, [1]), 1, past, queries), 2, 0, keys) > 0
        check Seen.shape[2] in [1, keys], "the mask has ", Seen.shape[2], " keys, not ", keys
        Rows[p in Seen.shape[:2], j in keys] = where(Seen.at([p, j]), Real(0), Real(filter))
        Penalty = expand(Rows, [N, queries, keys])
      def adjust(score, n, h, i, j):
        penalty = none if Mask == none else Penalty[n, i, j]
        # In ONNX Runtime the last query sees every key, even if there are more keys than queries.
        latest = i32(where(i < queries - 1, past + i, keys))
        if causal: penalty = where(i32(j) > latest, Real.lowest, Real(0) if Mask == none else penalty)
        if Bias != none: penalty = Real(Bias[n, h, i, j]) + (0 if penalty == none else penalty)
        return score if penalty == none else score + penalty
      Y, Scores = `com.microsoft`.attend(Q, K, V, adjust=adjust, scale=scale)
      return Y, Scores
    examples:
      - attend_with_mask(f32[[[[0]]]], f32[[[[0], [0], [0]]]], f32[[[[1], [2], [4]]]], i32[3, 1], past=0, causal=false,
          filter=-99.0, scale=0.0) -> f32[[[3]]]

  - op: attend_to_self
    internal: true
    doc: Attention after its projection. `rotary` features of each query and key are rotated.
    sig: >-
      (T Projected, i32? Mask, T? Past, T? Bias; int heads, ints? widths, int? rotary, bool causal, float filter,
      float scale) -> (T, T?)
    types: *floats
    body: |
      check Projected.rank == 3, "the input must have shape [batch, position, feature]"
      check widths == none or len(widths) == 3, "qkv_hidden_sizes needs three sizes"
      check Past == none or Past.rank == 5 and Past.shape[0] == 2, "past must have shape [2, batch, head, position, feature]"
      Parts = split_exactly(Projected, 3, 2) if widths == none else split(Projected, widths, 2)
      Q, K, V = [onnx.split_heads(Part, heads) for Part of Parts]
      past = 0 if Past == none else Past.shape[3]
      if rotary != none:
        half = (rotary if rotary > 0 else Q.shape[3]) // 2
        Angles[t in Q.shape[2], k in half] = f32((past + t) * libm("pow", 10000.0, -k / half))
        Cos, Sin = T(onnx.Cos(Angles)), T(onnx.Sin(Angles))
        Q, K = [onnx.RotaryEmbedding(X, Cos, Sin, rotary_embedding_dim=2 * half) for X of [Q, K]]
      if Past != none:
        PastKeys, PastValues = [squeeze(Half, [0]) for Half of split_evenly(Past, 2)]
        K, V = concat(PastKeys, K, axis=2), concat(PastValues, V, axis=2)
      # This comes first, so that nothing stands between the attention and what reads it.
      Present = stack(K, V) if output_count > 1 else none
      return `com.microsoft`.attend_with_mask(Q, K, V, Mask, Bias, past, causal, filter, scale), Present
    examples:
      - attend_to_self(f32[[[0, 1, 2], [0, 1, 4]]], heads=1, causal=true, filter=-99.0, scale=0.0) -> f32[[[2], [3]]]

  - op: Attention
    doc: >
      Projects the input to queries, keys and values, and attends. Also gives the keys and values, stacked and
      appended to their past. The mask holds 1 for a key to see, as [batch, key], [batch, query, key] or
      [batch, 1, position, position]; or it lists where each sequence ends, and then perhaps where each starts.
    sig: >-
      (T input, T weights, T? bias, i32? mask_index, T? past, T? attention_bias, i32? past_sequence_length;
      int num_heads, bool unidirectional=false, ints? qkv_hidden_sizes, bool do_rotary=false,
      int rotary_embedding_dim=0, float mask_filter_value=-10000.0, float scale=0.0,
      bool past_present_share_buffer=false) -> (T, T?)
    types: *floats
    like: |
      if mask_index != none or past != none or attention_bias != none: return none
      Q, K, V = split_evenly(onnx.MatMul(input, weights) + bias, 3, 2)
      Y = onnx.Attention(Q, K, V, is_causal=i64(unidirectional), q_num_heads=num_heads, kv_num_heads=num_heads)
      return Y
    body: |
      check not past_present_share_buffer, "past_present_share_buffer is not supported; export with a cache that grows"
      Projected = matmul(input, weights)
      return `com.microsoft`.attend_to_self(Projected if bias == none else Projected + bias, mask_index, past,
          attention_bias, num_heads, qkv_hidden_sizes, rotary_embedding_dim if do_rotary else none, unidirectional,
          mask_filter_value, scale)
    examples:
      - Attention(f32[[[1], [2], [9]]], f32[[0, 1, 2]], f32[0, 0, 1], i32[2], num_heads=1) -> f32[[[4], [4], [4]]]
      - Attention(f32[[[1]]], f32[[0, 1, 2]], none, i32[1, 1, 1], num_heads=1) -> error "does not fit a batch of 1"
      - Attention(f32[[[1], [3]]], f32[[0, 1, 2]], f32[0, 0, 1], num_heads=1, unidirectional=1) -> f32[[[3], [5]]]

  - op: QAttention
    doc: Attention whose input and weights are quantised. The weights may have a scale and a zero point for each column.
    sig: >-
      (A input, B weight, T bias, T input_scale, T weight_scale, i32? mask_index, A? input_zero_point,
      B? weight_zero_point, T? past; int num_heads, bool unidirectional=false, bool do_rotary=false,
      float mask_filter_value=-10000.0, float scale=0.0, bool past_present_share_buffer=false) -> (T, T?)
    types: {A: [i8, u8], B: [i8, u8], T: [float]}
    like: |
      X = onnx.DequantizeLinear(input, input_scale, input_zero_point)
      Q, K, V = split_evenly(onnx.MatMul(X, onnx.DequantizeLinear(weight, weight_scale, weight_zero_point)) + bias, 3, 2)
      Y = onnx.Attention(Q, K, V, is_causal=i64(unidirectional), q_num_heads=num_heads, kv_num_heads=num_heads)
      return Y
    body: |
      check not past_present_share_buffer, "past_present_share_buffer is not supported; export with a cache that grows"
      Projected = `com.microsoft`.MatMulIntegerToFloat(input, weight, onnx.single(input_scale, "input_scale"),
          weight_scale, input_zero_point, weight_zero_point, bias)
      return `com.microsoft`.attend_to_self(Projected, mask_index, past, none, num_heads, none,
          0 if do_rotary else none, unidirectional, mask_filter_value, scale)
    examples:
      - QAttention(u8[[[2], [4]]], i8[[0, 1, 2]], f32[0, 0, 1], f32(0.5), f32(1), num_heads=1) -> f32[[[4], [4]]]

  - op: MultiHeadAttention
    doc: >
      Attention of queries to keys and values that are already projected, but for their bias. The query may hold
      all three, or the key the last two, as [batch, position, head, part, feature]. Keys and values of four axes
      have their bias already. The mask is as in Attention. Also gives the keys and values appended to their pasts,
      and the scores.
    sig: >-
      (T query, T? key, T? value, T? bias, i32? key_padding_mask, T? attention_bias, T? past_key, T? past_value,
      i32? past_sequence_length, i32? cache_indirection; int num_heads, bool unidirectional=false,
      float mask_filter_value=-10000.0, float scale=0.0) -> (T, T, T, T)
    types: *floats
    like: |
      if value == none or key_padding_mask != none or past_key != none: return none
      Q, K, V = split_evenly(bias, 3)
      Y = onnx.Attention(query + Q, key + K, value + V, attention_bias, q_num_heads=num_heads, kv_num_heads=num_heads)
      return Y
    body: |
      check past_sequence_length == none and cache_indirection == none, "a cache that is shared between steps is not supported; export with one that grows"
      check (past_key == none) == (past_value == none), "past_key and past_value go together"
      def unpacked(Packed, count):
        check Packed.rank == 5 and Packed.shape[3] == count, "with no value, the query or the key must be packed"
        return [reshape(Part, [Part.shape[:2], Part.shape[2] * Part.shape[4]]) for Part of split_evenly(Packed, count, 3)]
      if key == none: query, key, value = unpacked(query, 3)
      elif value == none: key, value = unpacked(key, 2)
      def heads(X, place):
        if bias != none and X.rank == 3: X = X + narrow(bias, 0, place * query.shape[2], X.shape[2])
        return onnx.split_heads(X, num_heads)
      Q, K, V, past = heads(query, 0), heads(key, 1), heads(value, 2), 0
      if past_key != none: K, V, past = concat(past_key, K, axis=2), concat(past_value, V, axis=2), past_key.shape[2]
      Y, Scores = `com.microsoft`.attend_with_mask(Q, K, V, key_padding_mask, attention_bias, past, unidirectional,
          mask_filter_value, scale)
      return Y, K, V, Scores
    examples:
      - MultiHeadAttention(f32[[[1]]], f32[[[0], [1.098612]]], f32[[[4], [8]]], f32[0, 0, 1], num_heads=1) -> f32[[[8]]]
      - MultiHeadAttention(f32[[[[[0], [1], [2]]], [[[0], [1], [4]]]]], num_heads=1) -> f32[[[3], [3]]]

  - op: rotary_heads
    internal: true
    doc: The number of heads in X. If it is not given, the tables of angles are half as wide as a head.
    sig: (T X, T Angles; int given) -> int
    body: |
      check X.rank in [3, 4] and Angles.rank == 2, "the input needs three or four axes, and the caches two"
      if X.rank == 4: return X.shape[1]
      return given if given > 0 else X.shape[2] // (2 * Angles.shape[1])
    examples:
      - rotary_heads(f32[[[1, 2, 3, 4]]], f32[[1]], 0) -> 2

  - op: RotaryEmbedding
    doc: >
      ONNX's RotaryEmbedding, with its inputs in another order. A single position is that of the first token.
      As in ONNX Runtime, `scale` has no effect.
    sig: >-
      (T input, i64 position_ids, T cos_cache, T sin_cache; bool interleaved=false, int rotary_embedding_dim=0,
      int num_heads=0, float scale=1.0, bool is_packed_batching=false) -> T
    types: *floats
    like: |
      Positions = position_ids if position_ids.rank == 2 else position_ids + i64[[range(input.shape[1])]]
      return onnx.RotaryEmbedding(input, cos_cache, sin_cache, Positions, interleaved, num_heads=max(num_heads, 1))
    body: |
      heads = `com.microsoft`.rotary_heads(input, cos_cache, num_heads)
      Positions = position_ids
      if position_ids.rank < 2:
        First = onnx.single(position_ids, "position_ids")
        Positions[t in input.shape[-2]] = First[] + t
      return onnx.RotaryEmbedding(input, cos_cache, sin_cache, Positions, i64(interleaved), rotary_embedding_dim, heads)
    examples:
      - RotaryEmbedding(f32[[[1, 2], [1, 2]]], i64[0], f32[[1], [0]], f32[[0], [1]]) -> f32[[[1, 2], [-2, 1]]]

  - op: MRotaryEmbedding
    doc: >
      RotaryEmbedding with three positions for each token: time, height and width. Each serves so many of the angles
      as `mrope_section` says, in one piece (layout 0) or taking turns (layout 1).
    sig: >-
      (T input, i64 position_ids, T cos_cache, T sin_cache; ints mrope_section, int mrope_layout=0,
      bool interleaved=false, int rotary_embedding_dim=0, int num_heads=0, float scale=1.0,
      bool is_packed_batching=false) -> T
    types: *floats
    like: |
      if mrope_layout != 0: return none
      def picked(Cache):
        Sections = split(Cache, mrope_section, 1)
        return concat([onnx.Gather(Sections[i], gather(position_ids, i)) for i in 3], axis=2)
      return onnx.RotaryEmbedding(input, picked(cos_cache), picked(sin_cache), none, interleaved, num_heads=max(num_heads, 1))
    body: |
      heads = `com.microsoft`.rotary_heads(input, cos_cache, num_heads)
      check position_ids.rank == 3 and position_ids.shape[0] == 3, "position_ids must have shape [3, batch, position]"
      half = cos_cache.shape[1]
      check len(mrope_section) == 3 and sum(mrope_section) == half, "mrope_section must be three sizes that sum to ", half
      check mrope_layout in [0, 1], "mrope_layout must be 0 or 1"
      def source(k):
        if mrope_layout == 1: return k % 3 if k < 3 * mrope_section[k % 3] else 0
        return 0 if k < mrope_section[0] else 1 if k < half - mrope_section[2] else 2
      Sources = i64[[source(k) for k in half]]
      def picked(Cache):
        Picked[p in position_ids.shape[1:], k in half] = Cache[position_ids[Sources[k], p], k] * scale
        return Picked
      return onnx.RotaryEmbedding(input, picked(cos_cache), picked(sin_cache), none, i64(interleaved),
          rotary_embedding_dim, heads)
    examples:
      - MRotaryEmbedding(f32[[[1, 2, 3, 4]]], i64[[[0]], [[1]], [[0]]], f32[[1, 1], [0, 0]], f32[[0, 0], [1, 1]],
          mrope_section=[1, 1, 0]) -> f32[[[1, -4, 3, 2]]]
