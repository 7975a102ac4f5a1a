# Caffe2's quantised convolutions, products and pools. int8.yaml says what a quantised tensor is.
version: 1
dialect: caffe2
ops:
  - op: centred
    doc: The codes of a quantised tensor, less its zero point.
    internal: true
    sig: (seq X) -> i32
    body: return i32(elements(X)[0]) - elements(X)[2]

  - op: requantised
    doc: Sums of products of the centred codes of X and W, plus a bias of the same scale, as a quantised tensor.
    internal: true
    sig: (i32 Sums, seq X, seq W, seq B, float Y_scale, int Y_zero_point) -> seq
    body: |
      Bias = elements(B)[0]
      check Bias.shape == Sums.shape[-1:], "the bias has shape ", Bias.shape, ", but there are ", Sums.shape[-1], " outputs"
      Factor = elements(X)[1] * elements(W)[1] / Y_scale
      return caffe2.Int8GivenTensorFill(onnx.round_to(f32(Sums + Bias) * Factor, u8(Y_zero_point)), Y_scale, Y_zero_point)

  - op: Int8FC
    doc: "`FC` of quantised tensors."
    sig: (seq X, seq W, seq B; int axis=1, float Y_scale=1.0, int Y_zero_point=0) -> seq
    body: |
      Inputs = caffe2.centred(X)
      Sums = matmul(flatten(Inputs, axis), transpose(flatten(caffe2.centred(W))))
      return caffe2.requantised(reshape(Sums, [Inputs.shape[:axis], Sums.shape[1]]), X, W, B, Y_scale, Y_zero_point)
    examples:
      - Int8FC(sequence([u8[[2, 3]], f32(1), i32(1)]), sequence([u8[[3, 4]], f32(1), i32(0)]), sequence([i32[1], f32(1), i32(0)]),
        Y_scale=2.0) -> sequence([u8[[6]], f32(2), i32(0)])

  - op: Int8Conv
    doc: "`Conv` of quantised tensors, which are NHWC."
    sig: &conv >-
      (seq X, seq W, seq B; ints? kernels, int? kernel, int? kernel_h, int? kernel_w, ints? strides, int? stride,
      int? stride_h, int? stride_w, ints? dilations, int? dilation, int? dilation_h, int? dilation_w,
      ints? pads, int? pad, int? pad_t, int? pad_l, int? pad_b, int? pad_r, int legacy_pad=0,
      str order="NHWC", int group=1, float Y_scale=1.0, int Y_zero_point=0) -> seq
    body: |
      check order == "NHWC", "the images must be NHWC"
      Sums = caffe2.Conv(caffe2.centred(X), caffe2.centred(W), none, kernels, kernel, kernel_h, kernel_w, strides, stride, stride_h, stride_w,
          dilations, dilation, dilation_h, dilation_w, pads, pad, pad_t, pad_l, pad_b, pad_r, legacy_pad, order, group)
      return caffe2.requantised(Sums, X, W, B, Y_scale, Y_zero_point)
    examples:
      - Int8Conv(sequence([u8[[[[2]]]], f32(1), i32(0)]), sequence([u8[[[[3]]]], f32(1), i32(0)]), sequence([i32[1], f32(1), i32(0)]))
        -> sequence([u8[[[[7]]]], f32(1), i32(0)])

  - op: Int8ConvRelu
    doc: "`Int8Relu` of `Int8Conv`."
    sig: *conv
    body: |
      return caffe2.Int8Relu(caffe2.Int8Conv(X, W, B, kernels, kernel, kernel_h, kernel_w, strides, stride, stride_h, stride_w,
          dilations, dilation, dilation_h, dilation_w, pads, pad, pad_t, pad_l, pad_b, pad_r, legacy_pad, order, group,
          Y_scale, Y_zero_point))
    examples:
      - Int8ConvRelu(sequence([u8[[[[2]]]], f32(1), i32(0)]), sequence([u8[[[[3]]]], f32(1), i32(0)]), sequence([i32[-9], f32(1), i32(0)]),
        Y_zero_point=5) -> sequence([u8[[[[5]]]], f32(1), i32(5)])

  - op: Int8ConvTranspose
    doc: "`ConvTranspose` of quantised tensors, which are NHWC."
    sig: >-
      (seq X, seq W, seq B; ints? kernels, int? kernel, int? kernel_h, int? kernel_w, ints? strides, int? stride,
      int? stride_h, int? stride_w, ints? adjs, int? adj, int? adj_h, int? adj_w,
      ints? pads, int? pad, int? pad_t, int? pad_l, int? pad_b, int? pad_r, int legacy_pad=0,
      str order="NHWC", float Y_scale=1.0, int Y_zero_point=0) -> seq
    body: |
      check order == "NHWC", "the images must be NHWC"
      Sums = caffe2.ConvTranspose(caffe2.centred(X), caffe2.centred(W), none, kernels, kernel, kernel_h, kernel_w, strides, stride,
          stride_h, stride_w, adjs, adj, adj_h, adj_w, pads, pad, pad_t, pad_l, pad_b, pad_r, legacy_pad, order)
      return caffe2.requantised(Sums, X, W, B, Y_scale, Y_zero_point)
    examples:
      - Int8ConvTranspose(sequence([u8[[[[2]]]], f32(1), i32(0)]), sequence([u8[[[[3], [4]]]], f32(1), i32(0)]),
        sequence([i32[1], f32(1), i32(0)])) -> sequence([u8[[[[7], [9]]]], f32(1), i32(0)])

  - op: Int8MaxPool
    doc: "`MaxPool` of a quantised tensor, which keeps its scale and its zero point."
    sig: &pool >-
      (seq X; ints? kernels, int? kernel, int? kernel_h, int? kernel_w, ints? strides, int? stride,
      int? stride_h, int? stride_w, ints? dilations, int? dilation, int? dilation_h, int? dilation_w,
      ints? pads, int? pad, int? pad_t, int? pad_l, int? pad_b, int? pad_r, int legacy_pad=0,
      str order="NHWC", bool global_pooling=false, float Y_scale=1.0, int Y_zero_point=0) -> seq
    body: |
      return caffe2.recoded(X, caffe2.MaxPool(elements(X)[0], kernels, kernel, kernel_h, kernel_w, strides, stride, stride_h, stride_w,
          dilations, dilation, dilation_h, dilation_w, pads, pad, pad_t, pad_l, pad_b, pad_r, legacy_pad, order, global_pooling))
    examples:
      - Int8MaxPool(sequence([u8[[[[1], [3]]]], f32(1), i32(0)]), global_pooling=1) -> sequence([u8[[[[3]]]], f32(1), i32(0)])

  - op: Int8MaxPoolRelu
    doc: "`Int8Relu` of `Int8MaxPool`."
    sig: *pool
    body: |
      return caffe2.Int8Relu(caffe2.Int8MaxPool(X, kernels, kernel, kernel_h, kernel_w, strides, stride, stride_h, stride_w,
          dilations, dilation, dilation_h, dilation_w, pads, pad, pad_t, pad_l, pad_b, pad_r, legacy_pad, order, global_pooling))
    examples:
      - Int8MaxPoolRelu(sequence([u8[[[[1], [3]]]], f32(1), i32(4)]), global_pooling=1) -> sequence([u8[[[[4]]]], f32(1), i32(4)])

  - op: Int8AveragePool
    doc: "`AveragePool` of a quantised tensor. The pads count, as zeros."
    sig: *pool
    body: |
      Means = caffe2.AveragePool(caffe2.Int8Dequantize(X), kernels, kernel, kernel_h, kernel_w, strides, stride, stride_h, stride_w,
          dilations, dilation, dilation_h, dilation_w, pads, pad, pad_t, pad_l, pad_b, pad_r, legacy_pad, order, global_pooling, true)
      return caffe2.Int8Quantize(Means, Y_scale, Y_zero_point)
    examples:
      - Int8AveragePool(sequence([u8[[[[1], [3]]]], f32(1), i32(0)]), global_pooling=1) -> sequence([u8[[[[2]]]], f32(1), i32(0)])

  - op: Int8AveragePoolRelu
    doc: "`Int8Relu` of `Int8AveragePool`."
    sig: *pool
    body: |
      return caffe2.Int8Relu(caffe2.Int8AveragePool(X, kernels, kernel, kernel_h, kernel_w, strides, stride, stride_h, stride_w,
          dilations, dilation, dilation_h, dilation_w, pads, pad, pad_t, pad_l, pad_b, pad_r, legacy_pad, order, global_pooling,
          Y_scale, Y_zero_point))
    examples:
      - Int8AveragePoolRelu(sequence([u8[[[[1], [3]]]], f32(1), i32(4)]), global_pooling=1, Y_zero_point=4) -> sequence([u8[[[[4]]]], f32(1), i32(4)])

  - op: Int8RoIAlign
    doc: "`RoIAlign` of quantised images. The regions are floats."
    sig: >-
      (seq X, f32 RoIs; float spatial_scale=1.0, int pooled_h=1, int pooled_w=1, int sampling_ratio=-1, bool aligned=false,
      str order="NHWC", float Y_scale=1.0, int Y_zero_point=0) -> seq
    body: |
      Y = caffe2.RoIAlign(caffe2.Int8Dequantize(X), RoIs, spatial_scale, pooled_h, pooled_w, sampling_ratio, aligned, order)
      return caffe2.Int8Quantize(Y, Y_scale, Y_zero_point)
    examples:
      - Int8RoIAlign(sequence([u8[[[[2], [6]]]], f32(1), i32(0)]), f32[[0, 0, 0, 1, 0]]) -> sequence([u8[[[[4]]]], f32(1), i32(0)])
