# TensorFlow's convolutions and pools over three axes.
version: 1
dialect: ge
ops:
  - op: is_ndhwc
    doc: Whether a layout is "NDHWC" rather than "NCDHW".
    internal: true
    sig: (str layout) -> bool
    body: |
      check layout in ["NDHWC", "NCDHW"], "the layout ", layout, " is neither NDHWC nor NCDHW"
      return layout == "NDHWC"

  - op: Conv3D
    doc: Like `Conv2D`, on volumes, with filters [D, H, W, C / groups, M].
    sig: (T x, T filter; ints strides, str padding, ints? dilations, str data_format="NDHWC") -> T
    types: {T: [float]}
    body: |
      check filter.rank == 5 and filter.shape[3] > 0, "the filter must have rank 5 and some channels"
      is_last = ge.is_ndhwc(data_format)
      X, step, gap, pads = ge.image_window(x, filter.shape[:3], strides, dilations, padding, none, is_last)
      groups = max(X.shape[1] // filter.shape[3], 1)
      return channels_last(conv(X, transpose(filter, [4, 3, 0, 1, 2]), none, step, gap, pads, groups), is_last)
    examples:
      - Conv3D(f32[[[[[1], [2]]]]], f32[[[[[1]], [[10]]]]], strides=[1, 1, 1, 1, 1], padding="SAME") -> f32[[[[[21], [2]]]]]

  - op: Conv3DBackpropInputV2
    doc: The adjoint of `Conv3D` on volumes of these sizes.
    sig: (ints sizes, T filter, T x; ints strides, str padding, ints? dilations, str data_format="NDHWC") -> T
    types: {T: [float]}
    body: |
      check filter.rank == 5 and filter.shape[3] > 0, "the filter must have rank 5 and some channels"
      is_last, K = ge.is_ndhwc(data_format), filter.shape[:3]
      Volumes, step, gap, pads = ge.image_window(expand(T(0), sizes), K, strides, dilations, padding, none, is_last)
      return ge.adjoint_conv(x, transpose(filter, [4, 3, 0, 1, 2]), Volumes.shape, step, gap, pads, is_last)
    examples:
      - Conv3DBackpropInputV2(i32[1, 1, 1, 2, 1], f32[[[[[1]], [[10]]]]], f32[[[[[2]]]]], strides=[1, 1, 1, 1, 1], padding="VALID") -> f32[[[[[2], [20]]]]]

  - op: MaxPool3D
    doc: Like `MaxPool`, on volumes.
    sig: (T x; ints ksize, ints strides, str padding, str data_format="NDHWC") -> T
    types: {T: [float]}
    body: |
      is_last = ge.is_ndhwc(data_format)
      K = ge.spatial(ksize, is_last, 1, "ksize", 5)
      X, step, gap, pads = ge.image_window(x, K, strides, none, padding, none, is_last)
      return channels_last(max_pool(X, K, step, gap, pads), is_last)
    examples:
      - MaxPool3D(f32[[[[[2], [8]]]]], ksize=[1, 1, 1, 2, 1], strides=[1, 1, 1, 1, 1], padding="VALID") -> f32[[[[[8]]]]]

  - op: AvgPool3D
    doc: Like `AvgPool`, on volumes.
    sig: (T x; ints ksize, ints strides, str padding, str data_format="NDHWC") -> T
    types: {T: [float]}
    body: |
      is_last = ge.is_ndhwc(data_format)
      K = ge.spatial(ksize, is_last, 1, "ksize", 5)
      X, step, gap, pads = ge.image_window(x, K, strides, none, padding, none, is_last)
      return channels_last(average_pool(X, K, step, gap, pads), is_last)
    examples:
      - AvgPool3D(f32[[[[[2], [8]]]]], ksize=[1, 1, 1, 2, 1], strides=[1, 1, 1, 1, 1], padding="VALID") -> f32[[[[[5]]]]]
