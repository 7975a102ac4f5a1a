# Caffe2's softmax and normalisations.
version: 1
dialect: caffe2
ops:
  - op: SpatialBN
    doc: >-
      (X - Mean) / sqrt(Variance + epsilon) * Scale + Bias, for each channel. Only inference is
      supported.
    sig: >-
      (T X, tensor Scale, tensor Bias, tensor Mean, tensor Variance; bool is_test=false, float
      epsilon=1e-5, str order="NCHW") -> T
    types: {T: [float]}
    like: onnx.BatchNormalization(X, Scale, Bias, Mean, Variance, epsilon) if order == "NCHW" else none
    body: |
      check is_test, "only inference is supported; set is_test"
      return batch_norm(X, Scale, Bias, Mean, Variance, epsilon, -1 if is_channels_last(order) else 1)
    examples:
      - SpatialBN(f32[[[3], [8]]], f32[1, 2], f32[0, 1], f32[1, 2], f32[4, 9], is_test=1) -> f32[[[1], [5]]]

  - op: LayerNorm
    doc: Normalises X over the axes from `axis` on. Also gives the mean and the standard deviation.
    sig: >-
      (T X, T? Gamma, T? Beta; int axis=1, float epsilon=1e-5, bool elementwise_affine=false) -> (T,
      T?, T?)
    types: {T: [float]}
    like: |
      Y, Mean, Reciprocal = onnx.LayerNormalization(X, Gamma if elementwise_affine else T(1), Beta, axis, epsilon)
      return Y, Mean, 1 / Reciprocal
    body: |
      a = resolve_axis(axis, X.rank)
      def spread(V): return reshape(V, X.shape[a:]) if elementwise_affine else none
      Y, Mean, Reciprocal = layer_norm(X, range(a, X.rank), spread(Gamma), spread(Beta), epsilon)
      return Y, reshape(Mean, [X.shape[:a], 1]), reshape(1 / Reciprocal, [X.shape[:a], 1])
    examples:
      - LayerNorm(f32[[1, 5]]) -> f32[[-1, 1]], f32[[3]], f32[[2]]

  - op: LRN
    doc: >-
      X / Scale ^ beta, where Scale is bias + alpha times the mean square of `size` neighbouring
      channels.
    sig: (T X; int size, float alpha, float beta, float bias=1.0, str order="NCHW") -> (T, T?)
    types: {T: [float]}
    like: onnx.LRN
    body: |
      a = X.rank - 1 if is_channels_last(order) else 1
      Squares = X * X
      S[i in X.shape] = sum(k in size: Squares.at([i[:a], i[a] + k - (size - 1) // 2, i[a+1:]], outside=0))
      return local_response_norm(X, size, alpha, beta, bias, a), bias + alpha / size * S
    examples:
      - LRN(f32[[1, 2]], size=3, alpha=3.0, beta=1.0) -> f32[[0.16666667, 0.33333333]], f32[[6, 6]]

  - op: Softmax
    doc: exp(X), scaled so that it sums to 1 over all the axes from `axis` on.
    sig: (T X; int axis=1) -> T
    types: {T: [float]}
    like: reshape(onnx.Softmax(flatten(X, axis)), X.shape)
    body: return softmax(X, range(resolve_axis(axis, X.rank), X.rank))
    examples:
      - Softmax(f32[[[0], [1]]]) -> f32[[[0.26894142], [0.73105858]]]

  - op: AffineChannel
    doc: X * Scale + Bias, for each channel.
    sig: (T X, T Scale, T Bias; str order="NCHW", bool is_learnable=false) -> T
    types: {T: [float]}
    body: |
      a = X.rank - 1 if is_channels_last(order) else 1
      return scale_and_shift(X, align(Scale, X.rank, a), align(Bias, X.rank, a))
    examples:
      - AffineChannel(f32[[[1], [2]]], f32[10, 100], f32[1, 2]) -> f32[[[11], [202]]]

  - op: GroupNorm
    doc: Normalises each of `group` groups of channels of each sample.
    sig: (T X, T Gamma, T Beta; int group=32, float epsilon=1e-5, str order="NCHW", bool is_test=true) -> T
    types: {T: [float]}
    like: onnx.GroupNormalization(X, Gamma, Beta, group, epsilon) if order == "NCHW" else none
    body: |
      is_last = is_channels_last(order)
      return channels_last(group_norm(channels_first(X, is_last), group, Gamma, Beta, epsilon), is_last)
    examples:
      - GroupNorm(f32[[[1], [5]]], f32[2, 3], f32[0, 1], group=1) -> f32[[[-2], [4]]]

  - op: InstanceNorm
    doc: Normalises each channel of each sample.
    sig: (T X, T Scale, T Bias; float epsilon=1e-5, str order="NCHW", bool is_test=true) -> T
    types: {T: [float]}
    like: onnx.InstanceNormalization(X, Scale, Bias, epsilon) if order == "NCHW" else none
    body: return caffe2.GroupNorm(X, Scale, Bias, Scale.size, epsilon, order)
    examples:
      - InstanceNorm(f32[[[1, 5]]], f32[2], f32[1]) -> f32[[[-1, 3]]]

  - op: Normalize
    doc: X over its length along an axis, or over 1e-12 if that is more.
    sig: (T X; int axis=-1) -> T
    types: {T: [f32, f64]}
    like: onnx.LpNormalization
    body: return X / max(reduce_norm(X, [axis], keep=true), 1e-12)
    examples:
      - Normalize(f32[3, -4]) -> f32[0.6, -0.8]
