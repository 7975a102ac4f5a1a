# The ops that ONNX Runtime's optimisers write into diffusion models and into networks that keep channels last.
version: 1
dialect: com.microsoft
opset: 1
ops:
  - op: GroupNorm
    doc: Normalises each group of channels of each sample. An `activation` of 1 then applies SiLU.
    sig: (T X, M gamma, M beta; int groups, int activation, bool channels_last=true, float epsilon=1e-5) -> T
    types: &mixed {T: [float], M: [float]}
    like: |
      Y = onnx.GroupNormalization(channels_first(X, channels_last), gamma, beta, groups, epsilon)
      return channels_last(Y * onnx.Sigmoid(Y) if activation else Y, channels_last)
    body: |
      check activation in [0, 1], "activation must be 0 or 1"
      Y = group_norm(channels_first(T.arithmetic(X), channels_last), groups, gamma, beta, epsilon)
      return T(channels_last(Y * sigmoid(Y) if activation == 1 else Y, channels_last))
    examples:
      - GroupNorm(f32[[[1, 3]]], f32[1, 2], f32[0, -1], groups=1, activation=1) -> f32[[[-0.26894, 0.73105]]]

  - op: SkipGroupNorm
    doc: GroupNorm of X plus a skip and a bias, and that sum. The skip may have just the axes [batch, channel].
    sig: >-
      (T X, M gamma, M beta, T skip, T? bias; int groups, int activation, bool channels_last=true,
      float epsilon=1e-5) -> (T, T)
    types: *mixed
    body: |
      spatial = ones(X.rank - 2)
      def by_channel(V): return reshape(V, [V.shape[:-1], spatial, V.shape[-1]] if channels_last else [V.shape, spatial])
      Sum = X + (by_channel(skip) if skip.rank == 2 else skip)
      if bias != none: Sum += by_channel(bias)
      return `com.microsoft`.GroupNorm(Sum, gamma, beta, groups, activation, channels_last, epsilon), Sum
    examples:
      - SkipGroupNorm(f32[[[1, 3]]], f32[1, 2], f32[0, 0], f32[[4, 0]], f32[1, 1], groups=1, activation=0)
        -> f32[[[1, -2]]], f32[[[6, 4]]]

  - op: BiasSplitGelu
    doc: Adds a bias, and multiplies the first half of the last axis by the Gelu of the second.
    sig: (T X, T bias) -> T
    types: &floats {T: [float]}
    body: |
      Left, Right = split_exactly(X + bias, 2, X.rank - 1)
      return Left * gelu(Right)
    examples:
      - BiasSplitGelu(f32[[1, 3]], f32[1, -2]) -> f32[[1.68269]]

  - op: BiasAdd
    doc: X plus a bias and a skip.
    sig: (T X, T bias, T skip) -> T
    types: *floats
    body: return X + bias + skip
    examples:
      - BiasAdd(f32[[1, 2]], f32[10, 20], f32[[100, 200]]) -> f32[[111, 222]]

  - op: NhwcConv
    doc: Conv with the channels last in the input, the weights and the result.
    sig: >-
      (T X, T W, T? B; ints? kernel_shape, ints? strides, ints? dilations, ints? pads, str auto_pad="NOTSET",
      int group=1) -> T
    types: *floats
    like: channels_last(onnx.Conv(channels_first(X), channels_first(W), B, none, strides, dilations, pads, auto_pad, group))
    body: |
      return channels_last(onnx.Conv(channels_first(X), channels_first(W), B, kernel_shape, strides, dilations, pads,
          auto_pad, group))
    examples:
      - NhwcConv(f32[[[1, 2], [3, 4]]], f32[[[1, 10]]]) -> f32[[[21], [43]]]

  - op: NhwcFusedConv
    doc: FusedConv with the channels last in X, Z and the result.
    sig: >-
      (T X, T W, T? B, T? Z; ints? kernel_shape, ints? strides, ints? dilations, ints? pads, str auto_pad="NOTSET",
      int group=1, str activation="", floats? activation_params) -> T
    types: *floats
    like: |
      if activation != "Relu" or Z != none: return none
      return channels_last(onnx.Relu(onnx.Conv(channels_first(X), W, B, none, strides, dilations, pads, auto_pad, group)))
    body: |
      return channels_last(`com.microsoft`.FusedConv(channels_first(X), W, B, none if Z == none else channels_first(Z),
          kernel_shape, strides, dilations, pads, auto_pad, group, activation, activation_params))
    examples:
      - NhwcFusedConv(f32[[[1, 2], [3, -4]]], f32[[[1], [10]]], activation="Relu") -> f32[[[21], [0]]]

  - op: NhwcMaxPool
    doc: MaxPool with the channels last.
    sig: >-
      (T x; ints kernel_shape, ints? strides, ints? dilations, ints? pads, str auto_pad="NOTSET",
      bool ceil_mode=false) -> T
    types: {T: [i8, u8]}
    like: channels_last(onnx.MaxPool(channels_first(x), kernel_shape, strides, dilations, pads, auto_pad, ceil_mode))
    body: return channels_last(onnx.MaxPool(channels_first(x), kernel_shape, strides, dilations, pads, auto_pad, ceil_mode))
    examples:
      - NhwcMaxPool(u8[[[1, 4], [3, 2]]], kernel_shape=[2]) -> u8[[[3, 4]]]

  - op: QLinearConv
    doc: ONNX's QLinearConv, whose input and result may have the channels last.
    sig: >-
      (T x, f32 x_scale, T x_zero_point, U w, f32 w_scale, U w_zero_point, f32 y_scale, Q y_zero_point, i32? B;
      ints? strides, ints? dilations, ints? pads, ints? kernel_shape, int group=1, str auto_pad="NOTSET",
      bool channels_last=false) -> Q
    types: {T: [i8, u8], U: [i8, u8], Q: [i8, u8]}
    like: |
      return channels_last(onnx.QLinearConv(channels_first(x, channels_last), x_scale, x_zero_point, w, w_scale,
          w_zero_point, y_scale, y_zero_point, B, strides, dilations, pads, kernel_shape, group, auto_pad), channels_last)
    body: |
      Y = onnx.QLinearConv(channels_first(x, channels_last), x_scale, x_zero_point, w, w_scale, w_zero_point, y_scale,
          y_zero_point, B, strides, dilations, pads, kernel_shape, group, auto_pad)
      return channels_last(Y, channels_last)
    examples:
      - QLinearConv(u8[[[1, 2]]], f32(1), u8(0), u8[[[1], [10]]], f32(1), u8(0), f32(1), u8(0), channels_last=1) -> u8[[[21]]]

  - op: CropAndResize
    doc: >
      Samples each box, given as [top, left, bottom, right] in fractions of its image, on a grid that includes its
      corners. A point outside the image gives `extrapolation_value`.
    sig: (T X, T rois, i32 batch_indices, ints crop_size; str mode="bilinear", float extrapolation_value=0.0) -> T
    types: {T: [f32]}
    body: |
      check mode in ["bilinear", "nearest"], "unknown mode '", mode, "'"
      check X.rank == 4 and len(crop_size) == 2, "X needs four axes, and crop_size two sizes"
      check batch_indices.rank == 1 and rois.shape == [batch_indices.size, 4], "each box needs four numbers and an image"
      def place(r, a, i):
        low, high, last = rois[r, a], rois[r, a + 2], T(X.shape[a + 2] - 1)
        if crop_size[a] == 1: return 0.5 * (low + high) * last
        return where(i == crop_size[a] - 1, high * last, low * last + T(i) * ((high - low) * last / T(crop_size[a] - 1)))
      def sampled(r, c, i, j):
        y, x = place(r, 0, i), place(r, 1, j)
        def pixel(row, column): return X.at([batch_indices[r], c, i32(row), i32(column)])
        def along(row): return pixel(row, floor(x)) + (pixel(row, ceil(x)) - pixel(row, floor(x))) * (x - floor(x))
        if mode == "nearest": value = pixel(floor(y + 0.5), floor(x + 0.5))
        else: value = along(floor(y)) + (along(ceil(y)) - along(floor(y))) * (y - floor(y))
        return where(0 <= y <= T(X.shape[2] - 1) and 0 <= x <= T(X.shape[3] - 1), value, extrapolation_value)
      check (0 <= batch_indices) & (batch_indices < i32(X.shape[0])), "a batch index is out of range"
      Y[r in rois.shape[0], c in X.shape[1], i in crop_size[0], j in crop_size[1]] = sampled(r, c, i, j)
      return Y
    examples:
      - CropAndResize(f32[[[[0, 4]]]], f32[[0, 0.5, 0, 1.5]], i32[0], [1, 3], extrapolation_value=9.0) -> f32[[[[2, 4, 9]]]]
