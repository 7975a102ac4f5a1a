# Caffe2's pools, and the window geometry that Conv shares with them.
version: 1
dialect: caffe2
ops:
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

  - op: MaxPool
    doc: >-
      The largest element of each window, or of each whole channel. The arguments are those of
      `Conv`, and with `legacy_pad` 3 the last window may overhang, as in Caffe.
    sig: >-
      (T X; ints? kernels, int? kernel, int? kernel_h, int? kernel_w, ints? strides, int? stride,
      int? stride_h, int? stride_w, ints? dilations, int? dilation, int? dilation_h, int?
      dilation_w, ints? pads, int? pad, int? pad_t, int? pad_l, int? pad_b, int? pad_r, int
      legacy_pad=0, str order="NCHW", bool global_pooling=false) -> T
    types: {T: [float, u8]}
    like: onnx.MaxPool(X, [kernel], [stride], ceil_mode=legacy_pad == 3) if X.rank == 3 else none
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
    like: onnx.AveragePool(X, [kernel], strides, none, pads, count_include_pad=count_include_pad) if X.rank == 3 else none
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
