# Caffe2's matrix products and convolutions.
version: 1
dialect: caffe2
ops:
  - op: FC
    doc: X times the transpose of W, plus B. X is flattened to a matrix at `axis`, and W at `axis_w`.
    sig: (T X, T W, T B; int axis=1, int axis_w=1) -> T
    types: {T: [float]}
    like: reshape(onnx.Gemm(flatten(X, axis), flatten(W, axis_w), B, transB=true), [X.shape[:axis], B.size])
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
    like: onnx.Gemm(flatten(A, axis_a), flatten(B, axis_b), transA=trans_a, transB=trans_b)
    body: return matmul(swap_last_axes(flatten(A, axis_a), trans_a), swap_last_axes(flatten(B, axis_b), trans_b))
    examples:
      - MatMul(f32[[1, 2]], f32[[3, 4], [5, 6]], trans_b=1) -> f32[[11, 17]]

  - op: Conv
    doc: >-
      Correlates X with filters W, which follow `order` too, and adds a bias. Each window argument
      comes as a list, as one number, or by axis. `legacy_pad` is 1 for no pads and 2 for the same
      size.
    sig: &conv >-
      (T X, T W, T? B; ints? kernels, int? kernel, int? kernel_h, int? kernel_w, ints? strides, int?
      stride, int? stride_h, int? stride_w, ints? dilations, int? dilation, int? dilation_h, int?
      dilation_w, ints? pads, int? pad, int? pad_t, int? pad_l, int? pad_b, int? pad_r, int
      legacy_pad=0, str order="NCHW", int group=1) -> T
    types: {T: [float, i32]}
    like: |
      if pads == none or strides == none or order != "NCHW": return none
      return onnx.Conv(X, W, B, kernels, strides, dilations, pads, group=group)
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
      - Conv(f32[[[1, 2, 3]]], f32[[[1, 10]]], kernels=[2], strides=[2], pads=[1, 0]) -> f32[[[10, 32]]]

  - op: ConvRelu
    doc: "`Relu` of `Conv`."
    sig: *conv
    types: {T: [float]}
    body: |
      return max(caffe2.Conv(X, W, B, kernels, kernel, kernel_h, kernel_w, strides, stride, stride_h, stride_w,
          dilations, dilation, dilation_h, dilation_w, pads, pad, pad_t, pad_l, pad_b, pad_r, legacy_pad, order, group), 0)
    examples:
      - ConvRelu(f32[[[1, -2]]], f32[[[3]]], kernels=[1]) -> f32[[[3, 0]]]

  - op: ConvTranspose
    doc: >-
      The adjoint of `Conv`, plus a bias. W starts with the input's channels, and follows `order`. `adj` adds to the
      size of the result, and any `legacy_pad` means no pads.
    sig: >-
      (T X, T W, T? B; ints? kernels, int? kernel, int? kernel_h, int? kernel_w, ints? strides, int? stride,
      int? stride_h, int? stride_w, ints? adjs, int? adj, int? adj_h, int? adj_w,
      ints? pads, int? pad, int? pad_t, int? pad_l, int? pad_b, int? pad_r, int legacy_pad=0,
      str order="NCHW", int group=1) -> T
    types: {T: [float, i32]}
    like: onnx.ConvTranspose(X, W, B, strides, none, pads, adjs, group=group)
    body: |
      is_last, rank = is_channels_last(order), X.rank - 2
      X, W = channels_first(X, is_last), channels_first(W, is_last)
      K = caffe2.spelt_out(kernels, kernel, [kernel_h, kernel_w], rank, 0, "kernels")
      step = caffe2.spelt_out(strides, stride, [stride_h, stride_w], rank, 1, "strides")
      extra = caffe2.spelt_out(adjs, adj, [adj_h, adj_w], rank, 0, "adjs")
      pads = caffe2.spelt_out(pads, pad, [pad_t, pad_l, pad_b, pad_r], 2 * rank, 0, "pads") * (legacy_pad == 0)
      check K == zeros(rank) or K == W.shape[2:], "the kernel is ", K, ", but the weights' is ", W.shape[2:]
      check all(step >= 1), "the strides ", step, " must be positive"
      size = (X.shape[2:] - 1) * step + W.shape[2:] + extra - pads[:rank] - pads[rank:]
      return channels_last(conv_transpose(X, W, B, size, step, ones(rank), pads[:rank], group), is_last)
    examples:
      - ConvTranspose(f32[[[1, 2]]], f32[[[1, 10]]], strides=[2], pads=[1, 0], adjs=[1]) -> f32[[[10, 2, 20, 0]]]

  - op: BatchMatMul
    doc: "`torch.BatchMatMul`."
    sig: (T X, T Y; bool trans_a=false, bool trans_b=false, bool broadcast=false) -> T
    types: &floats {T: [f16, f32, f64]}
    body: return torch.BatchMatMul(X, Y, trans_a, trans_b, broadcast)
    examples:
      - BatchMatMul(f32[[[1, 2]]], f32[[[3, 4], [5, 6]]], trans_b=1) -> f32[[[11, 17]]]

  - op: FCTransposed
    doc: "`torch.FCTransposed`."
    sig: (T X, T W, T B; int axis=1, int axis_w=1) -> T
    types: *floats
    body: return torch.FCTransposed(X, W, B, axis, axis_w)
    examples:
      - FCTransposed(f32[[1, 2]], f32[[1], [4]], f32[1]) -> f32[[10]]

  - op: DotProduct
    doc: "`torch.DotProduct`."
    sig: (T X, T Y) -> T
    types: *floats
    body: return torch.DotProduct(X, Y)
    examples:
      - DotProduct(f32[[1, 2]], f32[[3, 4]]) -> f32[11]
