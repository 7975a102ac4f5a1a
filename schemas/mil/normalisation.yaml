# Core ML's softmax and normalisations.
version: 1
dialect: mil
ops:
  - op: batch_norm
    doc: (x - mean) / sqrt(variance + epsilon) * gamma + beta, for each channel.
    sig: (T x, tensor mean, tensor variance, tensor? gamma, tensor? beta; float epsilon=1e-5) -> T
    types: {T: [float]}
    like: onnx.BatchNormalization(x, gamma, beta, mean, variance, epsilon)
    body: return batch_norm(x, gamma, beta, mean, variance, epsilon)
    examples:
      - batch_norm(f32[[[3], [8]]], f32[1, 2], f32[4, 9], f32[1, 2], f32[0, 1]) -> f32[[[1], [5]]]

  - op: instance_norm
    doc: Normalises each channel of each sample, then scales and shifts it.
    sig: (T x, tensor? gamma, tensor? beta; float epsilon=1e-5) -> T
    types: {T: [float]}
    like: onnx.InstanceNormalization
    body: return group_norm(x, x.shape[1], gamma, beta, epsilon)
    examples:
      - instance_norm(f32[[[1, 5]]], f32[2], f32[1]) -> f32[[[-1, 3]]]

  - op: layer_norm
    doc: Normalises x over the axes, by default all. gamma and beta have the sizes of those axes.
    sig: (T x, ints? axes, tensor? gamma, tensor? beta; float epsilon=1e-5) -> T
    types: {T: [float]}
    like: |
      if axes != [-1]: return none
      return onnx.LayerNormalization(x, gamma, beta, -1, epsilon)
    body: |
      axes = range(x.rank) if axes == none else resolve_axes(axes, x.rank)
      def spread(V): return none if V == none else reshape(V, [x.shape[a] if a in axes else 1 for a in x.rank])
      return layer_norm(x, axes, spread(gamma), spread(beta), epsilon)
    examples:
      - layer_norm(f32[[1], [5]], axes=[0], gamma=f32[2, 3]) -> f32[[-2], [3]]
      - layer_norm(f32[[1, 5]], axes=[-1], gamma=f32[2, 3], beta=f32[0, 1]) -> f32[[-2, 4]]

  - op: softmax
    doc: exp(x), scaled so that it sums to 1 along an axis.
    sig: (T x; int axis=-1) -> T
    types: {T: [float]}
    like: onnx.Softmax
    body: return softmax(x, [axis])
    examples:
      - softmax(f32[[0, 1]]) -> f32[[0.26894142, 0.73105858]]

  - op: l2_norm
    doc: x over the root of epsilon plus its sum of squares, taken over the last three axes.
    sig: (T x; float epsilon=1e-6) -> T
    types: {T: [float]}
    body: |
      V = T.arithmetic(x)
      return V / sqrt(reduce_sum(V * V, [-3, -2, -1], true) + epsilon)
    examples:
      - l2_norm(f32[[[3, 4]]]) -> f32[[[0.6, 0.8]]]

  - op: local_response_norm
    doc: x / (k + alpha * S) ^ beta, where S is the mean square over `size` neighbouring channels.
    sig: (T x; int size, float alpha=1e-4, float beta=0.75, float k=1.0) -> T
    types: {T: [float]}
    like: onnx.LRN(x, size, alpha, beta, k)
    body: return local_response_norm(x, size, alpha, beta, k)
    examples:
      - local_response_norm(f32[[[1], [2]]], size=3, alpha=3, beta=1, k=5) -> f32[[[0.1], [0.2]]]
