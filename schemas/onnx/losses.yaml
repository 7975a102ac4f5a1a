# Losses for classification. Classes are the second axis.
version: 1
dialect: onnx
opset: 29
ops:
  - op: NegativeLogLikelihoodLoss
    doc: >
      Minus the input at each target class, times that class's weight; 0 where the target is `ignore_index`.
      The reduction is "none", "sum", or "mean", which divides by the sum of those weights.
    sig: (T input, Index target, T? weight; str reduction="mean", int? ignore_index) -> T
    types: &floats {T: [float]}
    body: |
      check input.rank >= 2 and target.shape == [input.shape[0],
          input.shape[2:]], "targets of shape ", target.shape, " do not fit an input of shape ", input.shape
      check weight == none or weight.shape == [input.shape[1]], "there must be one weight for each class"
      check reduction in ["none", "sum", "mean"], "unknown reduction '", reduction, "'"
      def counts(i): return ignore_index == none or i64(target[i]) != ignore_index
      Weights[i in target.shape] = (T(1) if weight == none else weight[target[i]]) if counts(i) else T(0)
      Losses[i in target.shape] = -input[i[0], target[i], i[1:]] * Weights[i] if counts(i) else T(0)
      if reduction == "none": return Losses
      Total = reduce_sum(T.arithmetic(Losses))
      return T(Total if reduction == "sum" else Total / reduce_sum(T.arithmetic(Weights)))
    examples:
      - NegativeLogLikelihoodLoss(f32[[-1, -2], [-3, -4], [-5, -6]], i64[1, 0, 7], f32[1, 3], ignore_index=7)
        -> f32(2.25)

  - op: SoftmaxCrossEntropyLoss
    doc: NegativeLogLikelihoodLoss of the logarithm of the softmax of the scores, which is the second output.
    sig: (T scores, Index labels, T? weights; str reduction="mean", int? ignore_index) -> (T, T)
    types: *floats
    body: |
      Logs = log_softmax(scores, [1])
      return onnx.NegativeLogLikelihoodLoss(Logs, labels, weights, reduction, ignore_index), Logs
    examples:
      - SoftmaxCrossEntropyLoss(f32[[3, 3]], i64[0]) -> f32(0.693147), f32[[-0.693147, -0.693147]]
