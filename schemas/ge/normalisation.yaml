# TensorFlow's softmax and batch normalisation.
version: 1
dialect: ge
ops:
  - op: FusedBatchNorm
    doc: >-
      (x - mean) / sqrt(variance + epsilon) * scale + offset, for each channel. With `is_training`
      the mean and the variance are those of the batch.
    sig: >-
      (T x, tensor scale, tensor offset, tensor mean, tensor variance; float epsilon=1e-4, str
      data_format="NHWC", bool is_training=true) -> T
    types: {T: [float]}
    like: |
      is_last = data_format == "NHWC"
      return channels_last(onnx.BatchNormalization(channels_first(x, is_last), scale, offset, mean, variance, epsilon,
          training_mode=is_training), is_last)
    body: |
      axis = x.rank - 1 if is_channels_last(data_format) else 1
      if is_training:
        others = [a for a in x.rank if a != axis]
        mean, variance = moments(x, others)
        mean, variance = squeeze(mean, others), squeeze(variance, others)
      return batch_norm(x, scale, offset, mean, variance, epsilon, axis)
    examples:
      - FusedBatchNorm(f32[[[[3, 8]]]], f32[1, 2], f32[0, 1], f32[1, 2], f32[4, 9], is_training=false) -> f32[[[[1, 5]]]]

  - op: Softmax
    doc: exp(x), scaled so that it sums to 1 along the last axis.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.Softmax
    body: return softmax(x, [-1])
    examples:
      - Softmax(f32[[0, 1]]) -> f32[[0.26894142, 0.73105858]]

  - op: LogSoftmax
    doc: The logarithm of `Softmax`.
    sig: (T x) -> T
    types: {T: [float]}
    like: onnx.LogSoftmax
    body: return log_softmax(x, [-1])
    examples:
      - LogSoftmax(f32[[0, 1]]) -> f32[[-1.3132617, -0.31326169]]

  - op: LRN
    doc: x / (bias + alpha * S) ^ beta, where S sums the squares within `depth_radius` along the last axis.
    sig: (T x; int depth_radius=5, float bias=1.0, float alpha=1.0, float beta=0.5) -> T
    types: {T: [float]}
    body: |
      size = 2 * depth_radius + 1
      return local_response_norm(x, size, alpha * size, beta, bias, -1)
    examples:
      - LRN(f32[[[[3, 4]]]], depth_radius=1, bias=0.0) -> f32[[[[0.6, 0.8]]]]

  - op: SoftmaxCrossEntropyWithLogits
    doc: The cross entropy of each row's softmax against its labels, and the gradient of that.
    sig: (T x, T labels) -> (T, T)
    types: {T: [float]}
    body: |
      Logs = log_softmax(x, [-1])
      return -reduce_sum(labels * Logs, [-1]), exp(Logs) - labels
    examples:
      - SoftmaxCrossEntropyWithLogits(f32[[0, 0]], f32[[0, 1]]) -> f32[0.69314718], f32[[0.5, -0.5]]

  - op: SparseSoftmaxCrossEntropyWithLogits
    doc: Like `SoftmaxCrossEntropyWithLogits`, with the number of one class for each row.
    sig: (T x, Index labels) -> (T, T)
    types: {T: [float]}
    body: |
      check x.rank == 2 and labels.shape == x.shape[:1], "x must be a matrix, with a label for each row"
      Logs = log_softmax(x, [-1])
      Loss[b in x.shape[0]] = -Logs[b, labels[b]]
      return Loss, exp(Logs) - one_hot(labels, x.shape[1], T(1), T(0))
    examples:
      - SparseSoftmaxCrossEntropyWithLogits(f32[[0, 0]], i32[1]) -> f32[0.69314718], f32[[0.5, -0.5]]
