# The products, convolutions, pools, normalisations and reductions of frozen TensorFlow graphs.
version: 1
dialect: ge
ops:
  - op: MatMul
    doc: The product of two matrices, each of which may be transposed first.
    sig: (T a, T b; bool transpose_a=false, bool transpose_b=false) -> T
    types: {T: [number, complex]}
    like: onnx.MatMul
    body: |
      check a.rank == 2 and b.rank == 2, "a and b must be matrices"
      return matmul(swap_last_axes(a, transpose_a), swap_last_axes(b, transpose_b))
    examples:
      - MatMul(f32[[1, 2]], f32[[3, 4], [5, 6]], transpose_b=true) -> f32[[11, 17]]

  - op: BatchMatMul
    doc: Like `MatMul` on the last two axes; the others broadcast. With `Tout`, both are first cast to that type.
    sig: (T x, U y; bool adj_x=false, bool adj_y=false, type? Tout) -> tensor
    types: {T: [number], U: [number]}
    like: onnx.MatMul
    body: |
      check x.rank >= 2 and y.rank >= 2, "x and y must have rank 2 or more"
      if Tout != none: x, y = Tout(x), Tout(y)
      return matmul(swap_last_axes(x, adj_x), swap_last_axes(y, adj_y))
    examples:
      - BatchMatMul(f32[[[1], [2]]], f32[[3], [4]], adj_x=true) -> f32[[[11]]]
      - BatchMatMul(i8[[100, -100]], u8[[200], [1]], Tout=i32) -> i32[[19900]]

  - op: Einsum
    doc: Sums of products, as numpy's einsum writes them.
    sig: (T... x; str equation) -> T
    types: {T: [number]}
    like: onnx.Einsum
    body: return onnx.Einsum(x, equation=equation)
    examples:
      - Einsum(f32[[1, 2]], f32[3, 4], equation="ab,b->a") -> f32[11]

  - op: BiasAdd
    doc: Adds a bias to each channel.
    sig: (T x, T bias; str data_format="NHWC") -> T
    types: {T: [number]}
    like: onnx.Add
    body: |
      axis = resolve_axis(-1 if is_channels_last(data_format) else 1, x.rank)
      check bias.shape == [x.shape[axis]], "the bias has shape ", bias.shape, ", but there are ", x.shape[axis], " channels"
      return x + align(bias, x.rank, axis)
    examples:
      - BiasAdd(f32[[1, 2], [3, 4]], f32[10, 20]) -> f32[[11, 22], [13, 24]]

  - op: spatial
    doc: The two spatial values of a list that has one for each axis, and `idle` for the other two.
    internal: true
    sig: (ints? values, bool is_last, int idle, str name) -> ints
    body: |
      values = per_axis(values, 4, idle, name)
      check values[[0, 3 if is_last else 1]] == [idle, idle], name, " must be ", idle, " for the batch and the channels"
      return values[1:3] if is_last else values[2:]
    examples:
      - i64[spatial([1, 2, 3, 1], true, 1, "strides")] -> i64[2, 3]

  - op: image_window
    doc: The images as [N, C, H, W], and the strides, dilations and pads of a window of shape K on them.
    internal: true
    sig: >-
      (T x, ints K, ints strides, ints? dilations, str padding, ints? explicit, bool is_last) -> (T,
      ints, ints, ints)
    body: |
      check x.rank == 4, "the input must have rank 4"
      X = channels_first(x, is_last)
      step, gap = ge.spatial(strides, is_last, 1, "strides"), ge.spatial(dilations, is_last, 1, "dilations")
      if padding == "SAME": return X, step, gap, same_pads(X.shape[2:], K, step, gap)
      if padding == "VALID": return X, step, gap, zeros(4)
      check padding == "EXPLICIT", "unknown padding ", padding
      pairs = per_axis(explicit, 8, 0, "explicit_paddings")
      return X, step, gap, [ge.spatial(pairs[side::2], is_last, 0, "explicit_paddings") for side in 2]
    examples:
      - image_window(f32[[[[1, 2]]]], [1, 1], [1, 1, 1, 1], none, "VALID", none, true) -> f32[[[[1]], [[2]]]]

  - op: Conv2D
    doc: >-
      Correlates images with filters [H, W, C / groups, M]. `padding` is "VALID", "SAME" or
      "EXPLICIT". The strides, the dilations and the pairs of pads follow the axes of `data_format`.
    sig: >-
      (T x, T filter; ints strides, str padding, ints? explicit_paddings, ints? dilations, str
      data_format="NHWC") -> T
    types: {T: [number]}
    like: onnx.Conv
    body: |
      check filter.rank == 4 and filter.shape[2] > 0, "the filter must have rank 4 and some channels"
      is_last = is_channels_last(data_format)
      X, step, gap, pads = ge.image_window(x, filter.shape[:2], strides, dilations, padding, explicit_paddings, is_last)
      groups = max(X.shape[1] // filter.shape[2], 1)
      return channels_last(conv(X, transpose(filter, [3, 2, 0, 1]), none, step, gap, pads, groups), is_last)
    examples:
      - Conv2D(f32[[[[1], [2], [3]]]], f32[[[[1]], [[10]]]], strides=[1, 1, 1, 1], padding="SAME") -> f32[[[[21], [32], [3]]]]

  - op: DepthwiseConv2dNative
    doc: Like `Conv2D`, but each channel has filters of its own, [H, W, C, multiplier].
    sig: >-
      (T x, T filter; ints strides, str padding, ints? explicit_paddings, ints? dilations, str
      data_format="NHWC") -> T
    types: {T: [number]}
    like: onnx.Conv
    body: |
      check filter.rank == 4, "the filter must have rank 4"
      H, W, C, multiplier = filter.shape
      check x.rank == 4 and x.shape[3 if is_channels_last(data_format) else 1] == C, "the input must have ", C, " channels"
      return ge.Conv2D(x, reshape(filter, [H, W, 1, C * multiplier]), strides, padding, explicit_paddings, dilations, data_format)
    examples:
      - DepthwiseConv2dNative(f32[[[[1, 2]]]], f32[[[[1, 10], [3, 30]]]], strides=[1, 1, 1, 1], padding="VALID") -> f32[[[[1, 10, 6, 60]]]]

  - op: Conv2DBackpropInput
    doc: >-
      The adjoint of `Conv2D` on images of these sizes: a transposed convolution.
    sig: >-
      (ints sizes, T filter, T x; ints strides, str padding, ints? explicit_paddings, ints?
      dilations, str data_format="NHWC") -> T
    types: {T: [number]}
    like: onnx.ConvTranspose
    body: |
      check filter.rank == 4 and filter.shape[2] > 0, "the filter must have rank 4 and some channels"
      is_last, K = is_channels_last(data_format), filter.shape[:2]
      Images, step, gap, pads = ge.image_window(expand(T(0), sizes), K, strides, dilations, padding, explicit_paddings, is_last)
      X, size = channels_first(x, is_last), Images.shape[2:]
      step, gap, before, after, O = window(size, K, step, gap, pads)
      check X.shape[2:] == O, "the input has the spatial sizes ", X.shape[2:], ", not ", O
      groups = max(Images.shape[1] // filter.shape[2], 1)
      return channels_last(conv_transpose(X, transpose(filter, [3, 2, 0, 1]), none, size, step, gap, before, groups), is_last)
    examples:
      - Conv2DBackpropInput(i32[1, 1, 4, 1], f32[[[[1]], [[10]]]], f32[[[[1], [2]]]], strides=[1, 1, 2, 1], padding="VALID") -> f32[[[[1], [10], [2], [20]]]]

  - op: ResizeBilinear
    doc: Gives NHWC images this height and width by linear interpolation.
    sig: (T x, ints size; bool align_corners=false, bool half_pixel_centers=false) -> f32
    types: {T: [number]}
    like: onnx.Resize
    body: return resize_linearly(f32(x), [1, 2], size, align_corners, half_pixel_centers)
    examples:
      - ResizeBilinear(f32[[[[0], [4]]]], i32[1, 4]) -> f32[[[[0], [2], [4], [4]]]]

  - op: MaxPool
    doc: The largest element of each window, laid out as for `Conv2D`.
    sig: >-
      (T x; ints ksize, ints strides, str padding, ints? explicit_paddings, str data_format="NHWC")
      -> T
    types: {T: [number]}
    like: onnx.MaxPool
    body: |
      is_last = is_channels_last(data_format)
      K = ge.spatial(ksize, is_last, 1, "ksize")
      X, step, gap, pads = ge.image_window(x, K, strides, none, padding, explicit_paddings, is_last)
      return channels_last(max_pool(X, K, step, gap, pads), is_last)
    examples:
      - MaxPool(f32[[[[2], [8], [4]]]], ksize=[1, 1, 2, 1], strides=[1, 1, 1, 1], padding="SAME") -> f32[[[[8], [8], [4]]]]

  - op: AvgPool
    doc: The mean of each window. The pads take no part.
    sig: >-
      (T x; ints ksize, ints strides, str padding, ints? explicit_paddings, str data_format="NHWC")
      -> T
    types: {T: [float]}
    like: onnx.AveragePool
    body: |
      is_last = is_channels_last(data_format)
      K = ge.spatial(ksize, is_last, 1, "ksize")
      X, step, gap, pads = ge.image_window(x, K, strides, none, padding, explicit_paddings, is_last)
      return channels_last(average_pool(X, K, step, gap, pads), is_last)
    examples:
      - AvgPool(f32[[[[2], [8], [4]]]], ksize=[1, 1, 2, 1], strides=[1, 1, 1, 1], padding="SAME") -> f32[[[[5], [6], [4]]]]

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

  - op: Sum
    doc: The sum over the axes.
    sig: (T x, ints axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceSum
    body: return reduce_sum(x, axes, keep_dims)
    examples:
      - Sum(f32[[1, 2], [3, 4]], i32(1)) -> f32[3, 7]

  - op: Mean
    doc: The mean over the axes.
    sig: (T x, ints axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceMean
    body: return reduce_mean(x, axes, keep_dims)
    examples:
      - Mean(f32[[1, 2], [3, 4]], i32(1)) -> f32[1.5, 3.5]

  - op: Max
    doc: The largest element over the axes.
    sig: (T x, ints axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceMax
    body: return reduce_max(x, axes, keep_dims)
    examples:
      - Max(f32[[1, 2], [3, 4]], i32(1)) -> f32[2, 4]

  - op: Min
    doc: The smallest element over the axes.
    sig: (T x, ints axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceMin
    body: return reduce_min(x, axes, keep_dims)
    examples:
      - Min(f32[[1, 2], [3, 4]], i32(1)) -> f32[1, 3]

  - op: Prod
    doc: The product over the axes.
    sig: (T x, ints axes; bool keep_dims=false) -> T
    types: {T: [number]}
    like: onnx.ReduceProd
    body: return reduce_product(x, axes, keep_dims)
    examples:
      - Prod(f32[[1, 2], [3, 4]], i32(1)) -> f32[2, 12]

  - op: ArgMax
    doc: The position of the first largest element along an axis.
    sig: (T x, int dimension; type output_type=i64) -> tensor
    types: {T: [number, bool]}
    like: onnx.ArgMax
    body: return output_type(arg_max(x, dimension))
    examples:
      - ArgMax(f32[[1, 3, 2]], i32(1)) -> i64[1]

  - op: ArgMin
    doc: The position of the first smallest element along an axis.
    sig: (T x, int dimension; type output_type=i64) -> tensor
    types: {T: [number, bool]}
    like: onnx.ArgMin
    body: return output_type(arg_min(x, dimension))
    examples:
      - ArgMin(f32[[1, 3, 2]], i32(1)) -> i64[0]
