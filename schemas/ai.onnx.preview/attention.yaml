# Ops that ONNX has not yet settled.
version: 1
dialect: ai.onnx.preview
opset: 1
ops:
  - op: FlexAttention
    doc: Attention on [batch, head, position, feature], with subgraphs that may change the scores and their softmax.
    sig: (T Q, T K, T V; float? scale, graph? score_mod, graph? prob_mod, int? softmax_precision) -> T
    types: {T: [float]}
    body: |
      Precision = T.arithmetic if softmax_precision == none else onnx.element_type(softmax_precision)
      def changed(X, change): return X if change == none else change(X)[0]
      Weights = onnx.attention_weights(changed(Precision(onnx.attention_scores(Q, K, scale)), score_mod))
      return T(onnx.grouped_matmul(changed(Weights, prob_mod), Precision(V)))
    examples:
      - |
        def flatten_scores(S): return [S * 0]
        FlexAttention(f32[[[[1]]]], f32[[[[0], [5]]]], f32[[[[4], [8]]]], score_mod=flatten_scores) -> f32[[[[6]]]]
