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
    like: onnx.BatchNormalization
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
