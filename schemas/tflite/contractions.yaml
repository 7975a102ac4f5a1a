# Convolutions and matrix products. Images are [N, H, W, C].
version: 1
dialect: tflite
ops:
  - op: pads
    internal: true
    doc: The pads of a window on images of this shape, for the padding "SAME" or "VALID".
    sig: (ints shape, str padding, ints K, ints strides, ints? dilations) -> ints
    body: |
      check len(shape) == 4, "the images must have rank 4"
      check [K, strides] > 0, "kernel sizes and strides must be positive"
      check padding in ["SAME", "VALID"], "unknown padding ", padding
      return same_pads(shape[1:3], K, strides, dilations) if padding == "SAME" else zeros(4)
    examples:
      - i64[pads([1, 6, 5, 1], "SAME", [3, 3], [2, 2])] -> i64[0, 1, 1, 1]

  - op: layer
    internal: true
    doc: >-
      `contract(x, w)` plus the bias, and then the activation. The channels are the result's last axis,
      and `axis` of w. `finish` requantises the sums, which are i64 if `is_long`.
    sig: >-
      (T x, U w, B? bias; any contract, int axis, floats? x_grid, f32? w_scales, ints w_zeros, int w_axis,
      floats? y_grid, str activation, type Of, bool is_long=false, any? finish) -> tensor
    types: {T: [f32, i8, u8, i16], U: [f32, i8, u8, i16], B: [f32, i32, i64]}
    body: |
      count = w.shape[axis]
      check bias == none or bias.size == count, "the bias does not have one value for each of ", count, " channels"
      def biased(Sums): return Sums if bias == none else Sums + Sums.type(reshape(bias, [count]))
      if T == f32:
        W = w if U == f32 else tflite.DEQUANTIZE(w, w_scales, w_zeros, w_axis)
        return tflite.activate(biased(contract(x, W)), activation)
      check U != f32 and w_scales != none, "the input is quantised, but the weights are not"
      check w_scales.size == 1 or w_axis == axis, "the weights' scales must run along axis ", axis
      x_scale, x_zero = tflite.grid(x_grid)
      Scales = tflite.along(w_scales, [count], 0)
      Scales = f64(x_scale) * f64(Scales) / f64(tflite.grid(y_grid))
      # Up to 255 products of an i16 and a byte cannot overflow an i32, which is the quicker.
      Wide = i64 if is_long and (w.size > 255 * count or U == i16) else i32
      W = Wide(w) if w_zeros == [0] else Wide(w) - tflite.along(Wide[w_zeros], w.shape, axis)
      Sums = contract(Wide(x) - Wide(x_zero), W)
      return (tflite.requantise if finish == none else finish)(biased(i64(Sums) if is_long else Sums), Scales, Of, y_grid, activation)
    examples:
      - layer(i8[[3, 5]], i8[[2], [4]], i32[8], matmul, 1, [0.5, 1], [1], [0], 0, [2, 10], "NONE", i8) -> i8[[17]]

  - op: is_long
    internal: true
    doc: Whether a layer on this type sums in i64. For i16 it does, unless its bias is an i32.
    sig: (type Of, tensor? bias) -> bool
    body: return Of == i16 and (bias == none or bias.type == i64)
    examples:
      - bool[is_long(i16, none), is_long(i8, none)] -> bool[true, false]

  - op: CONV_2D
    doc: >-
      Correlates images with filters [M, H, W, C / groups]. Quantised sums are scaled by a fixed-point
      multiplier, and rounded twice. Quantised weights of a float input are dequantised.
    sig: &conv >-
      (T x, U w, B? bias; str padding="SAME", int stride_w=1, int stride_h=1, str activation="NONE", int dilation_w=1,
      int dilation_h=1, floats? x_grid, f32? w_scales, ints w_zeros=[0], int w_axis=0, floats? y_grid) -> T
    types: &layers {T: [f32, i8, u8, i16], U: [f32, i8, u8, i16], B: [f32, i32, i64]}
    like: |
      if not U.is_float: return none
      Y = onnx.Conv(channels_first(x), channels_first(w), bias, none, [stride_h, stride_w], [dilation_h, dilation_w],
          auto_pad="SAME_UPPER" if padding == "SAME" else "VALID")
      return channels_last(onnx.Relu(Y) if activation == "RELU" else Y)
    body: |
      check w.rank == 4 and w.shape[3] > 0, "the filters must have rank 4 and some channels"
      step, gap = [stride_h, stride_w], [dilation_h, dilation_w]
      pads = tflite.pads(x.shape, padding, w.shape[1:3], step, gap)
      def contract(X, W): return channels_last(conv(channels_first(X), channels_first(W), none, step, gap, pads, max(X.shape[3] // W.shape[3], 1)))
      return tflite.layer(x, w, bias, contract, 0, x_grid, w_scales, w_zeros, w_axis, y_grid, activation, T, tflite.is_long(T, bias))
    examples:
      - CONV_2D(f32[[[[1], [2], [3]]]], f32[[[[1], [10]]]], f32[-5], activation="RELU") -> f32[[[[16], [27], [0]]]]
      - CONV_2D(i8[[[[3], [5]]]], i8[[[[2], [4]]]], i32[8], x_grid=[0.5, 1], w_scales=[1], y_grid=[2, 10]) -> i8[[[[17], [14]]]]

  - op: DEPTHWISE_CONV_2D
    doc: Like `CONV_2D`, but each channel has filters of its own, [1, H, W, C * multiplier].
    sig: *conv
    types: *layers
    like: |
      if not U.is_float or activation != "NONE": return none
      return channels_last(onnx.Conv(channels_first(x), transpose(w, [3, 0, 1, 2]), bias, none, [stride_h, stride_w],
          [dilation_h, dilation_w], none, "SAME_UPPER" if padding == "SAME" else "VALID", x.shape[3]))
    body: |
      check w.rank == 4 and w.shape[0] == 1, "the filters must have the shape [1, H, W, M]"
      step, gap = [stride_h, stride_w], [dilation_h, dilation_w]
      pads = tflite.pads(x.shape, padding, w.shape[1:3], step, gap)
      def contract(X, W): return channels_last(conv(channels_first(X), transpose(W, [3, 0, 1, 2]), none, step, gap, pads, X.shape[3]))
      return tflite.layer(x, w, bias, contract, 3, x_grid, w_scales, w_zeros, w_axis, y_grid, activation, T, T == i16)
    examples:
      - DEPTHWISE_CONV_2D(f32[[[[1, 2]]]], f32[[[[1, 10, 3, 30]]]]) -> f32[[[[1, 10, 6, 60]]]]

  - op: TRANSPOSE_CONV
    doc: The adjoint of `CONV_2D` on images of this shape, with filters [M, H, W, C].
    sig: >-
      (ints shape, U w, T x, B? bias; str padding="SAME", int stride_w=1, int stride_h=1, str activation="NONE",
      floats? x_grid, f32? w_scales, ints w_zeros=[0], int w_axis=0, floats? y_grid) -> T
    types: *layers
    like: |
      if not U.is_float or activation != "NONE": return none
      return channels_last(onnx.ConvTranspose(channels_first(x), transpose(w, [3, 0, 1, 2]), bias, [stride_h, stride_w],
          output_shape=shape[1:3], auto_pad="SAME_UPPER"))
    body: |
      check w.rank == 4 and x.rank == 4, "the input and the filters must have rank 4"
      step, K = [stride_h, stride_w], w.shape[1:3]
      before = tflite.pads(shape, padding, K, step)[:2]
      def contract(X, W): return channels_last(conv_transpose(channels_first(X), transpose(W, [3, 0, 1, 2]), none, shape[1:3], step, [1, 1], before))
      return tflite.layer(x, w, bias, contract, 0, x_grid, w_scales, w_zeros, w_axis, y_grid, activation, T, tflite.is_long(T, bias))
    examples:
      - TRANSPOSE_CONV(i32[1, 1, 4, 1], f32[[[[1], [10]]]], f32[[[[1], [2]]]], stride_w=2) -> f32[[[[1], [10], [2], [20]]]]

  - op: FULLY_CONNECTED
    doc: >-
      The rows of x times the transpose of w [M, K], plus the bias. Quantised sums are rounded as their
      product with the scale in f64 would be, with halves away from zero.
    sig: >-
      (T x, U w, B? bias; str activation="NONE", bool shuffled_weights=false, bool keep_num_dims=false,
      floats? x_grid, f32? w_scales, ints w_zeros=[0], int w_axis=0, floats? y_grid, type? y_type) -> tensor
    types: *layers
    like: onnx.Gemm(infer_reshape(x, [-1, w.shape[1]]), w, bias, transB=true) if U.is_float else none
    body: |
      check not shuffled_weights, "shuffled weights are not supported"
      check w.rank == 2 and w.shape[1] > 0 and x.size % w.shape[1] == 0, "weights of shape ", w.shape, " do not fit an input of shape ", x.shape
      Rows = x if keep_num_dims else reshape(x, [x.size // w.shape[1], w.shape[1]])
      def contract(X, W): return matmul(X, transpose(W))
      return tflite.layer(Rows, w, bias, contract, 0, x_grid, w_scales, w_zeros, w_axis, y_grid, activation,
          T if y_type == none else y_type, tflite.is_long(T, bias), tflite.requantise_exactly)
    examples:
      - FULLY_CONNECTED(f32[[[1], [2]]], f32[[3, 4], [5, 6]], f32[1, 2]) -> f32[[12, 19]]
      - FULLY_CONNECTED(i8[[1], [-2]], i8[[5]], x_grid=[1, 0], w_scales=[1], y_grid=[4, 0]) -> i8[[1], [-3]]

  - op: BATCH_MATMUL
    doc: The matrix product over the last two axes, each perhaps transposed first. The others broadcast.
    sig: (T a, U b; bool adj_x=false, bool adj_y=false, floats? a_grid, floats? b_grid, floats? y_grid, type? y_type) -> tensor
    types: {T: [f32, i8, i16], U: [f32, i8, i16]}
    like: onnx.MatMul(swap_last_axes(a, adj_x), swap_last_axes(b, adj_y)) if U.is_float else none
    body: |
      check a.rank >= 2 and b.rank >= 2, "both inputs must have rank 2 or more"
      A, B = swap_last_axes(a, adj_x), swap_last_axes(b, adj_y)
      if U == f32: return matmul(A, B)
      b_scale, b_zero = tflite.grid(b_grid)
      if T == f32: return matmul(A, tflite.DEQUANTIZE(B, b_scale, b_zero))
      a_scale, a_zero = tflite.grid(a_grid)
      Wide = i64 if T == i16 else i32
      Sums = matmul(Wide(A) - Wide(a_zero), Wide(B) - Wide(b_zero))
      if y_type == i32: return i32(Sums)
      return tflite.requantise(Sums, tflite.ratio(a_grid, y_grid, b_scale), T, y_grid)
    examples:
      - BATCH_MATMUL(f32[[[1], [2]]], f32[[3], [4]], adj_x=true) -> f32[[[11]]]
