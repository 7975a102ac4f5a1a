# Core ML's products, convolutions, pools, normalisations and reductions.
version: 1
dialect: mil
ops:
  - op: linear
    doc: x times the transpose of `weight`, plus a bias.
    sig: (T x, tensor weight, tensor? bias) -> T
    types: {T: [number]}
    like: onnx.Gemm
    body: |
      Real = T.arithmetic
      Y = matmul(Real(x), transpose(Real(weight)))
      return Y if bias == none else Y + Real(bias)
    examples:
      - linear(f32[[1, 2]], f32[[3, 4], [5, 6]], f32[100, 200]) -> f32[[111, 217]]

  - op: matmul
    doc: The matrix product, as in numpy, of operands whose last two axes may be swapped first.
    sig: (T x, tensor y; bool transpose_x=false, bool transpose_y=false) -> T
    types: {T: [number]}
    like: onnx.MatMul
    body: return matmul(swap_last_axes(x, transpose_x), swap_last_axes(T(y), transpose_y))
    examples:
      - matmul(f32[[1, 2]], f32[[3, 4], [5, 6]], transpose_y=true) -> f32[[11, 17]]

  - op: scaled_dot_product_attention
    doc: softmax(query key / sqrt(width) + mask) value. A mask of bools keeps the places that are true.
    sig: (T query, T key, T value, tensor? attn_mask) -> T
    types: {T: [float]}
    like: onnx.Attention
    body: |
      Real = T.arithmetic
      Scores = matmul(Real(query), swap_last_axes(Real(key))) * (1 / sqrt(Real(query.shape[-1])))
      if attn_mask != none:
        Scores = where(attn_mask, Scores, -inf) if attn_mask.type == bool else Scores + Real(attn_mask)
      return matmul(softmax(Scores, [-1]), Real(value))
    examples:
      - scaled_dot_product_attention(f32[[[1]]], f32[[[0], [1]]], f32[[[0], [10]]]) -> f32[[[7.3105858]]]

  - op: resolve_pads
    doc: The pads that `pad_type` asks for. Custom ones come as a pair for each axis.
    internal: true
    sig: (ints sizes, ints K, ints? strides, ints? dilations, str pad_type, ints? pad) -> ints
    body: |
      if pad_type == "valid": return zeros(2 * len(sizes))
      if pad_type in ["same", "same_lower"]: return same_pads(sizes, K, strides, dilations, pad_type != "same")
      check pad_type == "custom", "unknown pad_type ", pad_type
      pairs = per_axis(pad, 2 * len(sizes), 0, "pad")
      return [pairs[::2], pairs[1::2]]
    examples:
      - i64[resolve_pads([5, 5], [3, 3], none, none, "custom", [1, 2, 3, 4])] -> i64[1, 3, 2, 4]

  - op: conv
    doc: >-
      Correlates x [N, C, ...] with filters [M, C / groups, ...] and adds a bias. `pad_type` is
      "valid", "same", "same_lower" or "custom", for which `pad` has a pair for each spatial axis.
    sig: >-
      (T x, tensor weight, tensor? bias; ints? strides, str pad_type="valid", ints? pad, ints?
      dilations, int groups=1) -> T
    types: {T: [float]}
    like: onnx.Conv
    body: |
      Real = T.arithmetic
      pads = mil.resolve_pads(x.shape[2:], weight.shape[2:], strides, dilations, pad_type, pad)
      return conv(Real(x), Real(weight), none if bias == none else Real(bias), strides, dilations, pads, groups)
    examples:
      - conv(f32[[[1, 2, 3]]], f32[[[1, 10]]], f32[100], pad_type="custom", pad=[1, 0]) -> f32[[[110, 121, 132]]]

  - op: conv_transpose
    doc: The adjoint of `conv`, with filters [C, M / groups, ...].
    sig: >-
      (T x, tensor weight, tensor? bias; ints? strides, str pad_type="valid", ints? pad, ints?
      dilations, int groups=1, ints? output_shape) -> T
    types: {T: [float]}
    like: onnx.ConvTranspose
    body: |
      Real, sizes, K, rank = T.arithmetic, x.shape[2:], weight.shape[2:], x.rank - 2
      step, gap = per_axis(strides, rank, 1, "strides"), per_axis(dilations, rank, 1, "dilations")
      O = sizes * step if output_shape == none else output_shape[2:]
      pads = mil.resolve_pads(O, K, step, gap, pad_type, pad)
      if output_shape == none and pad_type in ["valid", "custom"]:
        O = (sizes - 1) * step + (K - 1) * gap + 1 - pads[:rank] - pads[rank:]
      return conv_transpose(Real(x), Real(weight), none if bias == none else Real(bias), O, step, gap, pads[:rank], groups)
    examples:
      - conv_transpose(f32[[[1, 2]]], f32[[[1, 10, 100]]], strides=[2]) -> f32[[[1, 10, 102, 20, 200]]]

  - op: max_pool
    doc: The largest element of each window, padded as for `conv`.
    sig: >-
      (T x; ints kernel_sizes, ints? strides, str pad_type="valid", ints? pad, bool ceil_mode=false)
      -> T
    types: {T: [float]}
    like: onnx.MaxPool
    body: |
      pads = mil.resolve_pads(x.shape[2:], kernel_sizes, strides, none, pad_type, pad)
      return max_pool(x, kernel_sizes, strides, none, pads, ceil_mode)
    examples:
      - max_pool(f32[[[1, 3, 2]]], kernel_sizes=[2], pad_type="same") -> f32[[[3, 3, 2]]]

  - op: avg_pool
    doc: The mean of each window. The pads count as zeros unless they are excluded.
    sig: >-
      (T x; ints kernel_sizes, ints? strides, str pad_type="valid", ints? pad, bool ceil_mode=false,
      bool exclude_padding_from_average=false) -> T
    types: {T: [float]}
    like: onnx.AveragePool
    body: |
      pads = mil.resolve_pads(x.shape[2:], kernel_sizes, strides, none, pad_type, pad)
      return average_pool(x, kernel_sizes, strides, none, pads, ceil_mode, not exclude_padding_from_average)
    examples:
      - avg_pool(f32[[[2, 4, 8]]], kernel_sizes=[2], pad_type="same") -> f32[[[3, 6, 4]]]

  - op: batch_norm
    doc: (x - mean) / sqrt(variance + epsilon) * gamma + beta, for each channel.
    sig: (T x, tensor mean, tensor variance, tensor? gamma, tensor? beta; float epsilon=1e-5) -> T
    types: {T: [float]}
    like: onnx.BatchNormalization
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
    like: onnx.LayerNormalization
    body: |
      axes = range(x.rank) if axes == none else resolve_axes(axes, x.rank)
      def spread(V): return none if V == none else reshape(V, [x.shape[a] if a in axes else 1 for a in x.rank])
      return layer_norm(x, axes, spread(gamma), spread(beta), epsilon)
    examples:
      - layer_norm(f32[[1], [5]], axes=[0], gamma=f32[2, 3]) -> f32[[-2], [3]]

  - op: softmax
    doc: exp(x), scaled so that it sums to 1 along an axis.
    sig: (T x; int axis=-1) -> T
    types: {T: [float]}
    like: onnx.Softmax
    body: return softmax(x, [axis])
    examples:
      - softmax(f32[[0, 1]]) -> f32[[0.26894142, 0.73105858]]

  - op: reduce_sum
    doc: The sum over the axes, by default all.
    sig: (T x, ints? axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceSum
    body: return reduce_sum(x, axes, keep_dims)
    examples:
      - reduce_sum(f32[[1, 2], [3, 4]], axes=[1]) -> f32[3, 7]

  - op: reduce_mean
    doc: The mean over the axes, by default all.
    sig: (T x, ints? axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceMean
    body: return reduce_mean(x, axes, keep_dims)
    examples:
      - reduce_mean(f32[[1, 2], [3, 4]], axes=[1]) -> f32[1.5, 3.5]

  - op: reduce_max
    doc: The largest element over the axes, by default all.
    sig: (T x, ints? axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceMax
    body: return reduce_max(x, axes, keep_dims)
    examples:
      - reduce_max(f32[[1, 2], [3, 4]], axes=[1]) -> f32[2, 4]

  - op: reduce_min
    doc: The smallest element over the axes, by default all.
    sig: (T x, ints? axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceMin
    body: return reduce_min(x, axes, keep_dims)
    examples:
      - reduce_min(f32[[1, 2], [3, 4]], axes=[1]) -> f32[1, 3]

  - op: reduce_prod
    doc: The product over the axes, by default all.
    sig: (T x, ints? axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceProd
    body: return reduce_product(x, axes, keep_dims)
    examples:
      - reduce_prod(f32[[1, 2], [3, 4]], axes=[1]) -> f32[2, 12]

  - op: reduce_argmax
    doc: The position of the first largest element along an axis.
    sig: (T x; int axis=-1, bool keep_dims=false, str output_dtype="int32") -> tensor
    types: {T: [number]}
    like: onnx.ArgMax
    body: return mil.cast(arg_max(x, axis, keep_dims), output_dtype)
    examples:
      - reduce_argmax(f32[[1, 3, 2]]) -> i32[1]
