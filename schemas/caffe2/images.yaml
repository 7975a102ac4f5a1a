# Caffe2's ops that resize, pad and rearrange images.
version: 1
dialect: caffe2
ops:
  - op: ResizeNearest
    doc: Scales the height and the width by repeating or dropping pixels. `scales` holds the two factors in that order.
    sig: &resize (T X, floats? scales; float height_scale=1.0, float width_scale=1.0, str order="NCHW") -> T
    like: onnx.Resize(X, none, [1, 1, height_scale, width_scale], coordinate_transformation_mode="asymmetric", nearest_mode="floor")
    body: |
      check X.rank == 4, "the images need four axes"
      factors, first = [height_scale, width_scale] if scales == none else scales, 1 if is_channels_last(order) else 2
      check len(factors) == 2 and all(factors > 0), "there must be two positive scales"
      for d in 2:
        a, factor = first + d, factors[d]
        if floor(factor) == factor: X = repeat_each(X, a, i64(factor))
        else:
          Places[o in i64(f32(X.shape[a]) * factor)] = min(i64(f32(o) / factor), X.shape[a] - 1)
          X = gather(X, Places, a)
      return X
    examples:
      - ResizeNearest(f32[[[[1, 2]]]], width_scale=1.5) -> f32[[[[1, 1, 2]]]]

  - op: UpsampleNearest
    doc: Repeats each pixel `scale` times along the last two axes.
    sig: (T X; int scale=2) -> T
    like: onnx.Resize(X, none, [scale, scale], axes=[-2, -1])
    body: return repeat_each(repeat_each(X, -2, scale), -1, scale)
    examples:
      - UpsampleNearest(f32[[[[1, 2]]]]) -> f32[[[[1, 1, 2, 2], [1, 1, 2, 2]]]]

  - op: UpsampleBilinear
    doc: Like `ResizeNearest`, by linear interpolation between grids whose corners agree.
    sig: *resize
    types: {T: [float]}
    like: onnx.Resize(X, none, [1, 1, height_scale, width_scale], mode="linear", coordinate_transformation_mode="align_corners")
    body: |
      check X.rank == 4 and order == "NCHW", "the images must be NCHW"
      factors = [height_scale, width_scale] if scales == none else scales
      return resize_linearly(X, [2, 3], i64(f32(X.shape[2:]) * factors), true, false)
    examples:
      - UpsampleBilinear(f32[[[[0, 3]]]], width_scale=2.0) -> f32[[[[0, 1, 2, 3]]]]

  - op: PadImage
    doc: Widens images in mode "constant", "reflect" or "edge". The pads are given as for `Conv`.
    sig: >-
      (T X; ints? pads, int? pad, int? pad_t, int? pad_l, int? pad_b, int? pad_r, str mode="constant", float value=0.0,
      str order="NCHW") -> T
    types: {T: [float]}
    like: onnx.Pad(X, pads, T(value), [2, 3], mode)
    body: |
      is_last = is_channels_last(order)
      pads = caffe2.spelt_out(pads, pad, [pad_t, pad_l, pad_b, pad_r], 4, 0, "pads")
      return channels_last(pad(channels_first(X, is_last), [0, 0, pads[:2]], [0, 0, pads[2:]], value, mode), is_last)
    examples:
      - PadImage(f32[[[[1, 2]]]], pads=[0, 1, 0, 0], mode="reflect") -> f32[[[[2, 1, 2]]]]

  - op: ChannelShuffle
    doc: Deals out the channels of `group` groups in turn. `kernel` means nothing.
    sig: (T X; int group=1, str order="NCHW", int kernel=1) -> T
    body: |
      a = X.rank - 1 if is_channels_last(order) else 1
      check group > 0 and X.shape[a] % group == 0, X.shape[a], " channels do not form ", group, " groups"
      Y[p in X.shape[:a], k in X.shape[a] // group, g in group, s in X.shape[a+1:]] = X[p, g * (X.shape[a] // group) + k, s]
      return reshape(Y, X.shape)
    examples:
      - ChannelShuffle(f32[[1, 2, 3, 4, 5, 6]], group=2) -> f32[[1, 4, 2, 5, 3, 6]]

  - op: PackedInt8BGRANHWCToNCHWCStylizerPreprocess
    doc: The first three channels of NHWC bytes as NCHW floats, less their means, plus Gaussian noise.
    sig: (u8 X, f32 Mean; float noise_std=10.0, int noise_size=491) -> f32
    body: |
      check X.rank == 4 and X.shape[3] == 4, "the images must be NHWC, with four channels"
      Y = channels_first(f32(narrow(X, 3, 0, 3)) - reshape(Mean, [3]))
      return Y if noise_std == 0 else Y + onnx.RandomNormalLike(Y, scale=noise_std)
    examples:
      - PackedInt8BGRANHWCToNCHWCStylizerPreprocess(u8[[[[5, 6, 7, 8]]]], f32[1, 1, 2], noise_std=0.0) -> f32[[[[4]], [[5]], [[5]]]]

  - op: BRGNCHWCToPackedInt8BGRAStylizerDeprocess
    doc: NCHW floats plus their means, as NHWC bytes with a fourth channel of 255.
    sig: (f32 X, f32 Mean) -> u8
    body: |
      check X.rank == 4 and X.shape[1] == 3, "the images must be NCHW, with three channels"
      return pad(u8(channels_last(X) + reshape(Mean, [3])), zeros(4), [0, 0, 0, 1], 255)
    examples:
      - BRGNCHWCToPackedInt8BGRAStylizerDeprocess(f32[[[[-9]], [[5.5]], [[300]]]], f32[1, 1, 2]) -> u8[[[[0, 6, 255, 255]]]]
