# Core ML's enlarging of images.
version: 1
dialect: mil
ops:
  - op: upsample_bilinear
    doc: Scales the last two axes by linear interpolation.
    sig: >-
      (T x; float scale_factor_height=1.0, float scale_factor_width=1.0, bool align_corners=true,
      bool? half_pixel_centers) -> T
    types: {T: [float]}
    like: onnx.Resize
    body: |
      sizes = i64(floor(f32(x.shape[-2:]) * f32([scale_factor_height, scale_factor_width])))
      is_centred = not align_corners if half_pixel_centers == none else half_pixel_centers
      return resize_linearly(x, [-2, -1], sizes, align_corners, is_centred)
    examples:
      - upsample_bilinear(f32[[[0, 4]]], scale_factor_width=2, align_corners=false) -> f32[[[0, 1, 3, 4]]]

  - op: upsample_nearest_neighbor
    doc: Repeats each element along the last two axes, a whole number of times.
    sig: (T x; float scale_factor_height=1.0, float scale_factor_width=1.0) -> T
    like: onnx.Resize
    body: |
      factors = [scale_factor_height, scale_factor_width]
      check floor(factors) == factors and min(factors) >= 1, "only whole scale factors are supported"
      return repeat_each(repeat_each(x, x.rank - 2, i64(factors[0])), x.rank - 1, i64(factors[1]))
    examples:
      - upsample_nearest_neighbor(f32[[[1, 2]]], scale_factor_width=2) -> f32[[[1, 1, 2, 2]]]
