# Softmax and the normalisations. Whatever `stash_type` says, they compute in f32, or f64 for f64.
version: 1
dialect: onnx
opset: 29
ops:
  - op: trailing_axes
    doc: The axes from `axis` on.
    internal: true
    sig: (int axis, int rank) -> ints
    body: return range(resolve_axis(axis, rank), rank)
    examples:
      - i64[trailing_axes(-2, 3)] -> i64[1, 2]

  - op: Softmax
    until: 12
    doc: exp(X), scaled to sum to 1 over all the axes from `axis` on.
    sig: (T X; int axis=1) -> T
    types: &floats {T: [float]}
    body: return softmax(X, onnx.trailing_axes(axis, X.rank))
    examples:
      - Softmax(f32[[[3, 3], [3, 3]]]) -> f32[[[0.25, 0.25], [0.25, 0.25]]]

  - op: Softmax
    since: 13
    doc: exp(X), scaled to sum to 1 along an axis.
    sig: (T X; int axis=-1) -> T
    types: *floats
    body: return softmax(X, [axis])
    examples:
      - Softmax(f32[[0, 1], [5, 5]]) -> f32[[0.26894142, 0.73105858], [0.5, 0.5]]

  - op: LogSoftmax
    until: 12
    doc: The logarithm of `Softmax` over all the axes from `axis` on.
    sig: (T X; int axis=1) -> T
    types: *floats
    body: return log_softmax(X, onnx.trailing_axes(axis, X.rank))
    examples:
      - LogSoftmax(f32[[[0], [1]]]) -> f32[[[-1.3132617], [-0.31326169]]]

  - op: LogSoftmax
    since: 13
    doc: The logarithm of `Softmax`.
    sig: (T X; int axis=-1) -> T
    types: *floats
    body: return log_softmax(X, [axis])
    examples:
      - LogSoftmax(f32[0, 1]) -> f32[-1.3132617, -0.31326169]

  - op: Hardmax
    until: 12
    doc: 1 at the first largest element over all the axes from `axis` on, and 0 elsewhere.
    sig: (T X; int axis=1) -> T
    types: *floats
    body: return reshape(onnx.Hardmax@13(flatten(X, axis)), X.shape)
    examples:
      - Hardmax(f32[[[1, 2], [4, 3]]]) -> f32[[[0, 0], [1, 0]]]

  - op: Hardmax
    since: 13
    doc: 1 at the first largest element along an axis, and 0 elsewhere.
    sig: (T X; int axis=-1) -> T
    types: *floats
    body: return one_hot(arg_max(X, axis), X.shape[resolve_axis(axis, X.rank)], T(1), T(0), axis)
    examples:
      - Hardmax(f32[1, 3, 3]) -> f32[0, 1, 0]

  - op: BatchNormalization
    until: 13
    doc: >-
      Normalises each channel by the given mean and variance, then scales and shifts it. Without
      `spatial` the four have a value for each element of a sample. Asking for more outputs means training,
      unless `is_test`: it uses the batch's statistics, and also gives the updated running ones, the batch's
      mean and, as ONNX Runtime does, the reciprocal of its standard deviation.
    sig: >-
      (T X, T scale, T B, T mean, T variance; float epsilon=1e-5, float momentum=0.9,
      bool spatial=true, bool is_test=false) -> (T, T?, T?, T?, T?)
    types: *floats
    body: |
      def normalised(Mean, Variance): return onnx.BatchNormalization@15(X, scale, B, Mean, Variance, epsilon=epsilon)
      def reciprocal(Variance): return 1 / sqrt(T.arithmetic(Variance) + epsilon)
      if output_count == 1: return normalised(mean, variance)
      if is_test: return normalised(mean, variance), mean, variance, mean, reciprocal(variance)
      Mean, Variance = moments(X, [0, range(2, X.rank) if spatial else []])
      Mean, Variance = reshape(Mean, mean.shape), reshape(Variance, variance.shape)
      def update(Old, New): return New.type(Old) * momentum + New * (1 - momentum)
      return normalised(Mean, Variance), update(mean, Mean), update(variance, Variance), Mean, reciprocal(Variance)
    examples:
      - BatchNormalization(f32[[1], [5]], f32[1], f32[0], f32[0], f32[1])
        -> f32[[-1], [1]], f32[0.3], f32[1.3], f32[3], f32[0.5]
      - BatchNormalization(f32[[3, 8]], f32[1, 2], f32[0, 1], f32[1, 2], f32[4, 9]) -> f32[[1, 5]]

  - op: BatchNormalization
    since: 14
    doc: >-
      Normalises each channel by the given mean and variance, then scales and shifts it. In training
      mode it uses those of the batch instead, and also gives the updated running ones.
    sig: >-
      (T X, S scale, S B, U mean, U variance; float epsilon=1e-5, float momentum=0.9,
      bool training_mode=false) -> (T, U?, U?)
    types: {T: [float], S: [float], U: [float]}
    body: |
      axis = 1 if X.rank > 1 else 0
      if not training_mode: return batch_norm(X, scale, B, mean, variance, epsilon, axis)
      Mean, Variance = moments(X, [0, range(2, X.rank)])
      Mean, Variance = reshape(Mean, mean.shape), reshape(Variance, variance.shape)
      def update(Old, New): return U(New.type(Old) * momentum + New * (1 - momentum))
      Y = batch_norm(X, scale, B, Mean, Variance, epsilon, axis)
      return Y, update(mean, Mean), update(variance, Variance)
    examples:
      - BatchNormalization(f32[[3, 8]], f32[1, 2], f32[0, 1], f32[1, 2], f32[4, 9]) -> f32[[1, 5]]
      - BatchNormalization(f32[[1], [5]], f32[1], f32[0], f32[0], f32[1], training_mode=1) -> f32[[-1], [1]], f32[0.3], f32[1.3]

  - op: InstanceNormalization
    doc: Brings each channel of each sample to mean 0 and variance 1, then scales and shifts it.
    sig: (T X, T scale, T B; float epsilon=1e-5) -> T
    types: *floats
    body: |
      Y = layer_norm(X, range(2, X.rank), align(scale, X.rank), align(B, X.rank), epsilon)
      return Y
    examples:
      - InstanceNormalization(f32[[[1, 5]]], f32[2], f32[1]) -> f32[[[-1, 3]]]

  - op: GroupNormalization
    since: 18
    until: 20
    doc: Like `GroupNormalization`, with a scale and a bias for each group.
    sig: (T X, T scale, T bias; int num_groups, float epsilon=1e-5) -> T
    types: *floats
    body: |
      check scale.shape == [num_groups] and bias.shape == [num_groups], "the scale and bias need a value for each group"
      Group[c in X.shape[1]] = c // (X.shape[1] // num_groups)
      return group_norm(X, num_groups, gather(scale, Group), gather(bias, Group), epsilon)
    examples:
      - GroupNormalization(f32[[1, 5, 8, 4]], f32[1, 2], f32[0, 1], num_groups=2) -> f32[[-1, 1, 3, -1]]

  - op: GroupNormalization
    since: 21
    doc: Brings each group of channels to mean 0 and variance 1, then scales and shifts each channel.
    sig: (T X, T scale, T bias; int num_groups, float epsilon=1e-5, int stash_type=1) -> T
    types: *floats
    body: return group_norm(X, num_groups, scale, bias, epsilon)
    examples:
      - GroupNormalization(f32[[1, 5]], f32[1, 2], f32[0, 1], num_groups=1) -> f32[[-1, 3]]

  - op: LayerNormalization
    doc: >-
      Brings X to mean 0 and variance 1 over the axes from `axis` on, then scales and shifts it. Also
      gives the mean and the reciprocal of the standard deviation, in `stash_type`.
    sig: (T X, T Scale, T? B; int axis=-1, float epsilon=1e-5, int stash_type=1) -> (T, tensor?, tensor?)
    types: *floats
    body: |
      Y, Mean, Reciprocal = layer_norm(X, onnx.trailing_axes(axis, X.rank), Scale, B, epsilon)
      Stash = onnx.element_type(stash_type)
      return Y, Stash(Mean), Stash(Reciprocal)
    examples:
      - LayerNormalization(f32[[1, 5]], f32[2, 3], f32[1, 1]) -> f32[[-1, 4]], f32[[3]], f32[[0.5]]

  - op: RMSNormalization
    since: 23
    doc: Divides X by its root mean square over the axes from `axis` on, then scales it.
    sig: (T X, V scale; int axis=-1, float epsilon=1e-5, int stash_type=1) -> V
    types: {T: [float], V: [float]}
    body: return V(rms_norm(T.arithmetic(X), onnx.trailing_axes(axis, X.rank), scale, epsilon=epsilon))
    examples:
      - RMSNormalization(f32[1, 7], f32[10, 1]) -> f32[2, 1.4]

  - op: LpNormalization
    doc: Divides X by its p-norm along an axis. Zeros stay zeros.
    sig: (T X; int axis=-1, int p=2) -> T
    types: *floats
    body: |
      V = T.arithmetic(X)
      Norm = reduce_norm(V, [axis], keep=true, p=p)
      return T(V / where(Norm == 0, 1, Norm))
    examples:
      - LpNormalization(f32[[3, -4], [0, 0]]) -> f32[[0.6, -0.8], [0, 0]]

  - op: MeanVarianceNormalization
    since: 9
    doc: Brings X to mean 0 and variance 1 over the axes, which by default are 0, 2 and 3. An empty list means all.
    sig: (T X; ints axes=[0, 2, 3], float epsilon=1e-9) -> T
    types: *floats
    body: |
      Mean, Variance = moments(X, axes if len(axes) else range(X.rank))
      return T((T.arithmetic(X) - Mean) / (sqrt(Variance) + epsilon))
    examples:
      - MeanVarianceNormalization(f32[1, 5], axes=[0]) -> f32[-1, 1]

  - op: LRN
    doc: X / (bias + alpha * S) ^ beta, where S is the mean square over `size` neighbouring channels.
    sig: (T X; int size, float alpha=1e-4, float beta=0.75, float bias=1.0) -> T
    types: *floats
    body: return local_response_norm(X, size, alpha, beta, bias)
    examples:
      - LRN(f32[[[1], [2]]], size=3, alpha=9.0) -> f32[[[0.125], [0.25]]]

  - op: SimplifiedLayerNormalization
    doc: ONNX Runtime's name for RMSNormalization. Also gives the reciprocal of the root mean square.
    sig: (T X, tensor scale; int axis=-1, float epsilon=1e-5, int stash_type=1) -> (T, tensor)
    types: {T: [float]}
    body: |
      axes, Wide = onnx.trailing_axes(axis, X.rank), T.arithmetic(X)
      return rms_norm(X, axes, scale, epsilon=epsilon), 1 / sqrt(reduce_mean(Wide * Wide, axes, keep=true) + epsilon)
    examples:
      - SimplifiedLayerNormalization(f32[[1, 7]], f32[5, 10], epsilon=0.0) -> f32[[1, 14]], f32[[0.2]]
