# The fused ops that ONNX Runtime's tools leave in exported transformers.
version: 1
dialect: com.microsoft
opset: 1
ops:
  - op: Gelu
    doc: X times the normal distribution function of X.
    sig: (T X) -> T
    types: &floats {T: [float]}
    body: return gelu(X)
    examples:
      - Gelu(f32[1]) -> f32[0.841345]

  - op: BiasGelu
    doc: Gelu of A plus a bias.
    sig: (T A, T B) -> T
    types: *floats
    body: return gelu(A + B)
    examples:
      - BiasGelu(f32[[3]], f32[-2]) -> f32[[0.841345]]

  - op: FastGelu
    doc: The tanh approximation of Gelu, of X plus a bias.
    sig: (T X, T? bias) -> T
    types: *floats
    body: return gelu_tanh(X if bias == none else X + bias)
    examples:
      - FastGelu(f32[1]) -> f32[0.841192]

  - op: QuickGelu
    doc: X times the sigmoid of alpha X.
    sig: (T X; float alpha=1.702) -> T
    types: *floats
    elementwise: true
    body: return X * sigmoid(alpha * X)
    examples:
      - QuickGelu(f32[1]) -> f32[0.845796]

  - op: SkipLayerNormalization
    doc: >
      Layer normalisation, over the last axis, of the input plus the skip and the bias. Also gives the mean,
      the reciprocal of the standard deviation, and that sum.
    sig: (T input, T skip, T gamma, T? beta, T? bias; float epsilon=1e-12) -> (T, tensor, tensor, T)
    types: *floats
    body: |
      Sum = input + skip if bias == none else input + skip + bias
      Y, Mean, Reciprocal = layer_norm(Sum, [-1], gamma, beta, epsilon)
      return Y, Mean, Reciprocal, Sum
    examples:
      - SkipLayerNormalization(f32[[1, 2]], f32[[0, 3]], f32[2, 3]) -> f32[[-2, 3]], f32[[3]], f32[[0.5]], f32[[1, 5]]

  - op: SkipSimplifiedLayerNormalization
    doc: Like SkipLayerNormalization, but takes the mean to be 0.
    sig: (T input, T skip, T gamma, T? bias; float epsilon=1e-12) -> (T, tensor, tensor, T)
    types: *floats
    body: |
      Sum = input + skip if bias == none else input + skip + bias
      Y, Reciprocal = onnx.SimplifiedLayerNormalization(Sum, gamma, epsilon=epsilon)
      return Y, expand(Reciprocal.type(0), Reciprocal.shape), Reciprocal, Sum
    examples:
      - SkipSimplifiedLayerNormalization(f32[[1, 3]], f32[[0, 4]], f32[5, 10]) -> f32[[1, 14]]

  - op: EmbedLayerNormalization
    doc: >
      Layer normalisation of the sum of the word, position and segment embeddings. Also gives the sum of each
      row of the mask, and the embeddings' sum.
    sig: (i32 input_ids, i32? segment_ids, T word_embedding, T position_embedding, T? segment_embedding, T gamma,
          T beta, i32? mask, i32? position_ids; float epsilon=1e-12, int mask_index_type=1) -> (T, i32, T)
    types: *floats
    body: |
      check input_ids.rank == 2, "input_ids must have shape [batch, position]"
      Positions = narrow(position_embedding, 0, 0,
          input_ids.shape[1]) if position_ids == none else gather(position_embedding, position_ids)
      Sum = gather(word_embedding, input_ids) + Positions
      if segment_ids != none: Sum = Sum + gather(segment_embedding, segment_ids)
      Lengths = expand(i32(0), input_ids.shape[:1]) if mask == none else reduce_sum(mask, [1])
      return layer_norm(Sum, [-1], gamma, beta, epsilon), Lengths, Sum
    examples:
      - EmbedLayerNormalization(i32[[1]], none, f32[[0, 0], [1, 2]], f32[[0, 3]], none, f32[2, 3], f32[0, 1], i32[[1]])
        -> f32[[[-2, 4]]], i32[1]

  - op: QEmbedLayerNormalization
    doc: EmbedLayerNormalization whose tables, gamma and beta are quantised.
    sig: >-
      (i32 input_ids, i32? segment_ids, Q word_embedding, Q position_embedding, Q? segment_embedding, Q gamma, Q beta,
      i32? mask, f32 word_scale, f32 position_scale, f32? segment_scale, f32 gamma_scale, f32 beta_scale,
      Q word_zero_point, Q position_zero_point, Q? segment_zero_point, Q gamma_zero_point, Q beta_zero_point;
      float epsilon=1e-12, int mask_index_type=1) -> (f32, i32)
    types: {Q: [i8, u8]}
    body: |
      real = `com.microsoft`.real
      Segments = none if segment_ids == none else real(segment_embedding, segment_scale, segment_zero_point, "segment")
      Y, Lengths = `com.microsoft`.EmbedLayerNormalization(input_ids, segment_ids,
          real(word_embedding, word_scale, word_zero_point, "word"),
          real(position_embedding, position_scale, position_zero_point, "position"), Segments,
          real(gamma, gamma_scale, gamma_zero_point, "gamma"), real(beta, beta_scale, beta_zero_point, "beta"), mask,
          epsilon=epsilon)
      return Y, Lengths
    examples:
      - QEmbedLayerNormalization(i32[[0]], none, u8[[1, 2]], u8[[0, 3]], none, u8[4, 6], u8[1, 2], none, f32(1), f32(1),
          none, f32(0.5), f32(1), u8(0), u8(0), none, u8(0), u8(1)) -> f32[[[-2, 4]]], i32[0]

  - op: GemmFastGelu
    doc: FastGelu of a matrix product plus a bias.
    sig: (T X, T W, T? bias) -> T
    types: *floats
    body: return `com.microsoft`.FastGelu(matmul(X, W), bias)
    examples:
      - GemmFastGelu(f32[[2]], f32[[3]], f32[-5]) -> f32[[0.841192]]

  - op: NGramRepeatBlock
    doc: Sets to -inf the score of each token that would repeat a run of `ngram_size` tokens of its sequence.
    sig: (i64 input_ids, T scores; int ngram_size) -> T
    types: *floats
    body: |
      check input_ids.rank == 2 and scores.rank == 2 and ngram_size > 0, "the inputs must be matrices, and ngram_size positive"
      N, length = input_ids.shape
      tail = length - ngram_size + 1
      Y = buffer(T, scores.shape, scores)
      kernel n in N:
        for start in max(tail, 0):
          if sum(k in ngram_size - 1: i32(input_ids.at([n, start + k]) != input_ids.at([n, tail + k]))) == 0:
            Y[n, input_ids.at([n, start + ngram_size - 1])] = -inf
      return Y
    examples:
      - NGramRepeatBlock(i64[[0, 2, 0]], f32[[1, 2, 3]], ngram_size=2) -> f32[[1, 2, -inf]]
