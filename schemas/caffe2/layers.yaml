# Caffe2's products, embedding bags, convolutions, pools, normalisations and reductions.
version: 1
dialect: caffe2
ops:
  - op: FC
    doc: X times the transpose of W, plus B. X is flattened to a matrix at `axis`, and W at `axis_w`.
    sig: (T X, T W, T B; int axis=1, int axis_w=1) -> T
    types: {T: [float]}
    like: onnx.Gemm
    body: |
      Y = matmul(flatten(X, axis), transpose(flatten(W, axis_w)))
      check B.size == Y.shape[1], "the bias has ", B.size, " values, but there are ", Y.shape[1], " outputs"
      return reshape(Y + reshape(B, [B.size]), [X.shape[:axis], B.size])
    examples:
      - FC(f32[[[1], [2]]], f32[[3, 4], [5, 6]], f32[100, 200]) -> f32[[111, 217]]

  - op: MatMul
    doc: The product of A and B, each flattened to a matrix at its axis and perhaps transposed.
    sig: (T A, T B; int axis_a=1, int axis_b=1, bool trans_a=false, bool trans_b=false) -> T
    types: {T: [float]}
    like: onnx.MatMul
    body: return matmul(swap_last_axes(flatten(A, axis_a), trans_a), swap_last_axes(flatten(B, axis_b), trans_b))
    examples:
      - MatMul(f32[[1, 2]], f32[[3, 4], [5, 6]], trans_b=1) -> f32[[11, 17]]

  - op: SparseLengthsSum
    doc: >-
      `torch.SparseLengthsSum`, except that an f16 table gives f32.
    sig: (T DATA, tensor INDICES, tensor LENGTHS) -> tensor
    types: {T: [f16, f32, f64]}
    body: return torch.SparseLengthsSum(T.arithmetic(DATA), INDICES, LENGTHS)
    examples:
      - SparseLengthsSum(f16[[1], [2], [4]], i64[0, 2, 1], i32[2, 1]) -> f32[[5], [2]]

  - op: SparseLengthsWeightedSum
    doc: >-
      `torch.SparseLengthsWeightedSum`, except that an f16 table takes f32 weights and gives f32.
    sig: (T DATA, tensor WEIGHTS, tensor INDICES, tensor LENGTHS) -> tensor
    types: {T: [f16, f32, f64]}
    body: return torch.SparseLengthsWeightedSum(T.arithmetic(DATA), WEIGHTS, INDICES, LENGTHS)
    examples:
      - SparseLengthsWeightedSum(f16[[1], [2]], f32[10, 100], i64[0, 1], i32[2]) -> f32[[210]]

  - op: spelt_out
    doc: >-
      The values of a window argument, which may be given as a list, as one for all, or each by a
      name of its own. Those left out are `fallback`.
    internal: true
    sig: (ints? listed, int? common, any named, int count, int fallback, str name) -> ints
    body: |
      if common != none: return ones(count) * common
      if listed == none and any([value != none for value of named]):
        listed = [fallback if value == none else value for value of named]
      return per_axis(listed, count, fallback, name)
    examples:
      - i64[spelt_out(none, none, [2, none], 2, 1, "strides")] -> i64[2, 1]

  - op: resolve_pads
    doc: The given pads, unless `legacy_pad` asks for none (1) or for the same size (2).
    internal: true
    sig: (ints sizes, ints K, ints step, ints gap, ints pads, int legacy_pad) -> ints
    body: |
      check 0 <= legacy_pad and legacy_pad <= 3, "unknown legacy_pad ", legacy_pad
      return 0 * pads if legacy_pad == 1 else same_pads(sizes, K, step, gap) if legacy_pad == 2 else pads
    examples:
      - i64[resolve_pads([4], [2], [1], [1], [0, 0], 2)] -> i64[0, 1]

  - op: Conv
    doc: >-
      Correlates X with filters W, which follow `order` too, and adds a bias. Each window argument
      comes as a list, as one number, or by axis. `legacy_pad` is 1 for no pads and 2 for the same
      size.
    sig: >-
      (T X, T W, T? B; ints? kernels, int? kernel, int? kernel_h, int? kernel_w, ints? strides, int?
      stride, int? stride_h, int? stride_w, ints? dilations, int? dilation, int? dilation_h, int?
      dilation_w, ints? pads, int? pad, int? pad_t, int? pad_l, int? pad_b, int? pad_r, int
      legacy_pad=0, str order="NCHW", int group=1) -> T
    types: {T: [float]}
    like: onnx.Conv
    body: |
      is_last, rank = is_channels_last(order), X.rank - 2
      X = channels_first(X, is_last)
      K = caffe2.spelt_out(kernels, kernel, [kernel_h, kernel_w], rank, 0, "kernels")
      step = caffe2.spelt_out(strides, stride, [stride_h, stride_w], rank, 1, "strides")
      gap = caffe2.spelt_out(dilations, dilation, [dilation_h, dilation_w], rank, 1, "dilations")
      pads = caffe2.spelt_out(pads, pad, [pad_t, pad_l, pad_b, pad_r], 2 * rank, 0, "pads")
      W = channels_first(W, is_last)
      check K == zeros(rank) or K == W.shape[2:], "the kernel is ", K, ", but the weights' is ", W.shape[2:]
      check legacy_pad != 3, "legacy_pad 3 is only for pools"
      pads = caffe2.resolve_pads(X.shape[2:], W.shape[2:], step, gap, pads, legacy_pad)
      return channels_last(conv(X, W, B, step, gap, pads, group), is_last)
    examples:
      - Conv(f32[[[[1, 2, 3]]]], f32[[[[1, 10]]]], f32[100], kernel_h=1, kernel_w=2, pad_l=1) -> f32[[[[110, 121, 132]]]]

  - op: MaxPool
    doc: >-
      The largest element of each window, or of each whole channel. The arguments are those of
      `Conv`, and with `legacy_pad` 3 the last window may overhang, as in Caffe.
    sig: >-
      (T X; ints? kernels, int? kernel, int? kernel_h, int? kernel_w, ints? strides, int? stride,
      int? stride_h, int? stride_w, ints? dilations, int? dilation, int? dilation_h, int?
      dilation_w, ints? pads, int? pad, int? pad_t, int? pad_l, int? pad_b, int? pad_r, int
      legacy_pad=0, str order="NCHW", bool global_pooling=false) -> T
    types: {T: [float]}
    like: onnx.MaxPool
    body: |
      is_last, rank = is_channels_last(order), X.rank - 2
      X = channels_first(X, is_last)
      K = caffe2.spelt_out(kernels, kernel, [kernel_h, kernel_w], rank, 0, "kernels")
      step = caffe2.spelt_out(strides, stride, [stride_h, stride_w], rank, 1, "strides")
      gap = caffe2.spelt_out(dilations, dilation, [dilation_h, dilation_w], rank, 1, "dilations")
      pads = caffe2.spelt_out(pads, pad, [pad_t, pad_l, pad_b, pad_r], 2 * rank, 0, "pads")
      if global_pooling: return channels_last(reduce_max(X, range(2, X.rank), keep=true), is_last)
      pads = caffe2.resolve_pads(X.shape[2:], K, step, gap, pads, legacy_pad)
      return channels_last(max_pool(X, K, step, gap, pads, legacy_pad == 3), is_last)
    examples:
      - MaxPool(f32[[[1, 3, 2]]], kernel=2, stride=2, legacy_pad=3) -> f32[[[3, 2]]]

  - op: AveragePool
    doc: Like `MaxPool`, for the mean. The pads count, as zeros, only with `count_include_pad`.
    sig: >-
      (T X; ints? kernels, int? kernel, int? kernel_h, int? kernel_w, ints? strides, int? stride,
      int? stride_h, int? stride_w, ints? dilations, int? dilation, int? dilation_h, int?
      dilation_w, ints? pads, int? pad, int? pad_t, int? pad_l, int? pad_b, int? pad_r, int
      legacy_pad=0, str order="NCHW", bool global_pooling=false, bool count_include_pad=false) -> T
    types: {T: [float]}
    like: onnx.AveragePool
    body: |
      is_last, rank = is_channels_last(order), X.rank - 2
      X = channels_first(X, is_last)
      K = caffe2.spelt_out(kernels, kernel, [kernel_h, kernel_w], rank, 0, "kernels")
      step = caffe2.spelt_out(strides, stride, [stride_h, stride_w], rank, 1, "strides")
      gap = caffe2.spelt_out(dilations, dilation, [dilation_h, dilation_w], rank, 1, "dilations")
      pads = caffe2.spelt_out(pads, pad, [pad_t, pad_l, pad_b, pad_r], 2 * rank, 0, "pads")
      if global_pooling: return channels_last(reduce_mean(X, range(2, X.rank), keep=true), is_last)
      pads = caffe2.resolve_pads(X.shape[2:], K, step, gap, pads, legacy_pad)
      return channels_last(average_pool(X, K, step, gap, pads, legacy_pad == 3, count_include_pad), is_last)
    examples:
      - AveragePool(f32[[[2, 4, 8]]], kernel=2, pads=[1, 0]) -> f32[[[2, 3, 6]]]

  - op: SpatialBN
    doc: >-
      (X - Mean) / sqrt(Variance + epsilon) * Scale + Bias, for each channel. Only inference is
      supported.
    sig: >-
      (T X, tensor Scale, tensor Bias, tensor Mean, tensor Variance; bool is_test=false, float
      epsilon=1e-5, str order="NCHW") -> T
    types: {T: [float]}
    like: onnx.BatchNormalization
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
    like: onnx.LayerNormalization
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
    like: onnx.Softmax
    body: return softmax(X, range(resolve_axis(axis, X.rank), X.rank))
    examples:
      - Softmax(f32[[[0], [1]]]) -> f32[[[0.26894142], [0.73105858]]]

  - op: ReduceSum
    doc: The sum over the axes, by default all.
    sig: (T X; ints? axes, bool keepdims=true) -> T
    types: {T: [number]}
    like: onnx.ReduceSum
    body: return reduce_sum(X, none if axes == none or len(axes) == 0 else axes, keepdims)
    examples:
      - ReduceSum(f32[[1, 2], [3, 4]], axes=[1], keepdims=0) -> f32[3, 7]

  - op: ReduceMean
    doc: The mean over the axes, by default all.
    sig: (T X; ints? axes, bool keepdims=true) -> T
    types: {T: [number]}
    like: onnx.ReduceMean
    body: return reduce_mean(X, none if axes == none or len(axes) == 0 else axes, keepdims)
    examples:
      - ReduceMean(f32[[1, 2], [3, 4]], axes=[1], keepdims=0) -> f32[1.5, 3.5]

  - op: ReduceMax
    doc: The largest element over the axes, by default all.
    sig: (T X; ints? axes, bool keepdims=true) -> T
    types: {T: [number]}
    like: onnx.ReduceMax
    body: return reduce_max(X, none if axes == none or len(axes) == 0 else axes, keepdims)
    examples:
      - ReduceMax(f32[[1, 2], [3, 4]], axes=[1], keepdims=0) -> f32[2, 4]

  - op: ReduceMin
    doc: The smallest element over the axes, by default all.
    sig: (T X; ints? axes, bool keepdims=true) -> T
    types: {T: [number]}
    like: onnx.ReduceMin
    body: return reduce_min(X, none if axes == none or len(axes) == 0 else axes, keepdims)
    examples:
      - ReduceMin(f32[[1, 2], [3, 4]], axes=[1], keepdims=0) -> f32[1, 3]
