# TensorFlow's matrix products and convolutions.
version: 1
dialect: ge
ops:
  - op: MatMul
    doc: The product of two matrices, each of which may be transposed first.
    sig: (T a, T b; bool transpose_a=false, bool transpose_b=false) -> T
    types: {T: [number, complex]}
    like: onnx.Gemm(a, b, transA=transpose_a, transB=transpose_b)
    body: |
      check a.rank == 2 and b.rank == 2, "a and b must be matrices"
      return matmul(swap_last_axes(a, transpose_a), swap_last_axes(b, transpose_b))
    examples:
      - MatMul(f32[[1, 2]], f32[[3, 4], [5, 6]], transpose_b=true) -> f32[[11, 17]]

  - op: BatchMatMul
    doc: Like `MatMul` on the last two axes; the others broadcast. With `Tout`, both are first cast to that type.
    sig: (T x, U y; bool adj_x=false, bool adj_y=false, type? Tout) -> tensor
    types: {T: [number], U: [number]}
    like: onnx.MatMul(swap_last_axes(x, adj_x), swap_last_axes(y, adj_y)) if T == U else none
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

  - op: Conv2D
    doc: >-
      Correlates images with filters [H, W, C / groups, M]. `padding` is "VALID", "SAME" or
      "EXPLICIT". The strides, the dilations and the pairs of pads follow the axes of `data_format`.
    sig: >-
      (T x, T filter; ints strides, str padding, ints? explicit_paddings, ints? dilations, str
      data_format="NHWC") -> T
    types: {T: [number]}
    like: |
      if data_format != "NHWC" or padding == "EXPLICIT" or dilations != none: return none
      return channels_last(onnx.Conv(channels_first(x), transpose(filter, [3, 2, 0, 1]), strides=strides[1:3],
          auto_pad="SAME_UPPER" if padding == "SAME" else "VALID"))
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
    like: |
      if data_format != "NHWC" or padding != "VALID" or dilations != none: return none
      W = transpose(infer_reshape(filter, [filter.shape[:2], 1, -1]), [3, 2, 0, 1])
      return channels_last(onnx.Conv(channels_first(x), W, strides=strides[1:3], group=x.shape[3]))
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
    like: |
      if data_format != "NHWC" or padding != "VALID" or dilations != none: return none
      return channels_last(onnx.ConvTranspose(channels_first(x), transpose(filter, [3, 2, 0, 1]), strides=strides[1:3]))
    body: |
      check filter.rank == 4 and filter.shape[2] > 0, "the filter must have rank 4 and some channels"
      is_last, K = is_channels_last(data_format), filter.shape[:2]
      Images, step, gap, pads = ge.image_window(expand(T(0), sizes), K, strides, dilations, padding, explicit_paddings, is_last)
      return ge.adjoint_conv(x, transpose(filter, [3, 2, 0, 1]), Images.shape, step, gap, pads, is_last)
    examples:
      - Conv2DBackpropInput(i32[1, 1, 4, 1], f32[[[[1]], [[10]]]], f32[[[[1], [2]]]], strides=[1, 1, 2, 1], padding="VALID") -> f32[[[[1], [10], [2], [20]]]]

  - op: adjoint_conv
    doc: The transposed convolution of x with W, [M, C / groups, taps...], whose result is [N, C, ...] of `shape`.
    internal: true
    sig: (T x, T W, ints shape, ints step, ints gap, ints pads, bool is_last) -> T
    body: |
      X = channels_first(x, is_last)
      step, gap, before, after, O = window(shape[2:], W.shape[2:], step, gap, pads)
      check X.shape[2:] == O, "the input has the spatial sizes ", X.shape[2:], ", not ", O
      groups = max(shape[1] // W.shape[1], 1)
      return channels_last(conv_transpose(X, W, none, shape[2:], step, gap, before, groups), is_last)
