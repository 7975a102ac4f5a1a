# Core ML's resizing of images.
version: 1
dialect: mil
ops:
  - op: upsample_bilinear
    doc: Scales the last two axes by linear interpolation.
    sig: >-
      (T x; float scale_factor_height=1.0, float scale_factor_width=1.0, bool align_corners=true,
      bool? half_pixel_centers) -> T
    types: {T: [float]}
    like: |
      return onnx.Resize(x, none, [scale_factor_height, scale_factor_width], axes=[-2, -1], mode="linear",
          coordinate_transformation_mode="align_corners" if align_corners else "half_pixel")
    body: |
      sizes = i64(floor(f32(x.shape[-2:]) * f32([scale_factor_height, scale_factor_width])))
      is_centred = not align_corners if half_pixel_centers == none else half_pixel_centers
      # The last axis needs gathers, so it is resized while the tensor is at its smallest.
      if scale_factor_height > 1: return resize_linearly(x, [-1, -2], sizes[::-1], align_corners, is_centred)
      return resize_linearly(x, [-2, -1], sizes, align_corners, is_centred)
    examples:
      - upsample_bilinear(f32[[[0, 4]]], scale_factor_width=2, align_corners=false) -> f32[[[0, 1, 3, 4]]]

  - op: upsample_nearest_neighbor
    doc: Scales the last two axes by repeating elements.
    sig: (T x; float scale_factor_height=1.0, float scale_factor_width=1.0) -> T
    like: |
      return onnx.Resize(x, none, [scale_factor_height, scale_factor_width], axes=[-2, -1],
          coordinate_transformation_mode="asymmetric", nearest_mode="floor")
    body: |
      factors = [scale_factor_height, scale_factor_width]
      if floor(factors) == factors:
        return repeat_each(repeat_each(x, x.rank - 2, i64(factors[0])), x.rank - 1, i64(factors[1]))
      sizes = i64(floor(f32(x.shape[-2:]) * f32(factors)))
      Y[p in x.shape[:-2], o in sizes] = x.at([p, o * x.shape[-2:] // sizes])
      return Y
    examples:
      - upsample_nearest_neighbor(f32[[[1, 2]]], scale_factor_width=2) -> f32[[[1, 1, 2, 2]]]
      - upsample_nearest_neighbor(f32[[[1, 2]]], scale_factor_width=1.5) -> f32[[[1, 1, 2]]]

  - op: grid_point
    doc: Where sample i of `count` lies, on an axis whose first and last pixels are `span` apart.
    internal: true
    sig: (float i, float span, int count, str mode) -> float
    body: |
      if mode == "DEFAULT": return min(i * (span + 1) / count, span)
      if mode == "UNALIGN_CORNERS": return min(max((i + 0.5) * (span + 1) / count - 0.5, 0), span)
      if mode == "OFFSET_CORNERS": return min((i + 0.5) * max(span, 1) / count, span)
      check mode in ["ALIGN_CORNERS", "STRICT_ALIGN_CORNERS"], "unknown sampling_mode ", mode
      return where(mode == "ALIGN_CORNERS" and count == 1, span / 2, i * span / max(count - 1, 1))
    examples:
      - f32(grid_point(1, 1, 5, "OFFSET_CORNERS")) -> f32(0.3)

  - op: resize
    doc: >-
      Gives the last `resized_dims` axes the last sizes of `shape`, where 0 keeps a size. The
      interpolation is "LINEAR" or "NEAREST_NEIGHBOR", and `sampling_mode` is as for
      `resize_bilinear`.
    sig: >-
      (T x, ints shape; int resized_dims, str interpolation_mode="LINEAR", str
      sampling_mode="DEFAULT") -> T
    body: |
      check 0 <= resized_dims and resized_dims <= min(len(shape), x.rank), "resized_dims is out of range"
      kept = x.rank - resized_dims
      old, given = x.shape[kept:], shape[len(shape) - resized_dims:]
      new = [where(given[j] == 0, old[j], given[j]) for j in resized_dims]
      if interpolation_mode == "NEAREST_NEIGHBOR":
        check sampling_mode == "DEFAULT", "NEAREST_NEIGHBOR is supported only with the DEFAULT sampling_mode"
        Y[p in x.shape[:kept], o in new] = x.at([p, (2 * o + 1) * old // (2 * new)])
        return Y
      check interpolation_mode == "LINEAR", "unknown interpolation_mode ", interpolation_mode
      Y = T.arithmetic(x)
      for j in resized_dims:
        Places[o in new[j]] = f32(mil.grid_point(o, old[j] - 1, new[j], sampling_mode))
        Y = interpolate(Y, Places, kept + j)
      return Y
    examples:
      - resize(f32[[0, 1]], [0, 5], resized_dims=2) -> f32[[0, 0.4, 0.8, 1, 1]]

  - op: resize_bilinear
    doc: >-
      Gives the last two axes these sizes, by linear interpolation. The two grids share their
      origins ("DEFAULT"), their outer edges ("UNALIGN_CORNERS") or their corner pixels
      ("STRICT_ALIGN_CORNERS", and "ALIGN_CORNERS", which centres a single sample). With
      "OFFSET_CORNERS" the new edges are the old corner pixels.
    sig: (T x; int target_size_height=1, int target_size_width=1, str sampling_mode="DEFAULT") -> T
    types: {T: [float]}
    body: return mil.resize(x, [target_size_height, target_size_width], 2, "LINEAR", sampling_mode)
    examples:
      - resize_bilinear(f32[[[0, 1]]], target_size_width=5, sampling_mode="UNALIGN_CORNERS") -> f32[[[0, 0.1, 0.5, 0.9, 1]]]
      - resize_bilinear(f32[[[0, 1]]], target_size_width=5, sampling_mode="ALIGN_CORNERS") -> f32[[[0, 0.25, 0.5, 0.75, 1]]]
      - resize_bilinear(f32[[[0, 1]]], target_size_width=5, sampling_mode="OFFSET_CORNERS") -> f32[[[0.1, 0.3, 0.5, 0.7, 0.9]]]

  - op: resize_nearest_neighbor
    doc: Gives the last two axes these sizes. Each new pixel takes the old one under its centre.
    sig: (T x; int target_size_height, int target_size_width) -> T
    body: return mil.resize(x, [target_size_height, target_size_width], 2, "NEAREST_NEIGHBOR")
    examples:
      - resize_nearest_neighbor(f32[[[1, 2]]], target_size_height=1, target_size_width=3) -> f32[[[1, 2, 2]]]
