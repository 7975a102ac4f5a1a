# Core ML's ops that read images at places that the data gives.
version: 1
dialect: mil
ops:
  - op: resample
    doc: >-
      Reads x, [N, C, H, W], at the (x, y) pairs of `coordinates`, [N, rows, columns, 2], in mode
      "bilinear" or "nearest". Outside, `padding_mode` is "constant", "border", "reflection" or
      "symmetric". The coordinates are "unnormalized", "normalized_zero_to_one" or
      "normalized_minus_one_to_one".
    sig: >-
      (T x, tensor coordinates; str sampling_mode="bilinear", str padding_mode="constant", float
      padding_value=0.0, str coordinates_mode="unnormalized", bool align_corners=true) -> T
    types: {T: [float]}
    body: |
      check sampling_mode in ["bilinear", "nearest"], "unknown sampling_mode ", sampling_mode
      paddings = ["constant", "border", "reflection", "symmetric"]
      check padding_mode in paddings, "unknown padding_mode ", padding_mode
      def pixel(c, size):
        if coordinates_mode == "unnormalized": return c
        if coordinates_mode == "normalized_minus_one_to_one": c = (c + 1) / 2
        else: check coordinates_mode == "normalized_zero_to_one", "unknown coordinates_mode ", coordinates_mode
        return c * f32(size - 1) if align_corners else c * f32(size) - 0.5
      Points[p in coordinates.shape[:-1], d in 2] = pixel(f32(coordinates[p, 1 - d]), x.shape[2:][d])
      mode = "linear" if sampling_mode == "bilinear" else "nearest"
      padding = ["zeros", "border", "reflect", "symmetric"][find(paddings, padding_mode)]
      V = T.arithmetic(x)
      Y = sample(V, Points, mode, padding)
      if padding != "zeros" or padding_value == 0: return Y
      Inside = sample(expand(T.arithmetic(1), [x.shape[0], 1, x.shape[2:]]), Points, mode)
      return Y + (1 - Inside) * padding_value
    examples:
      - resample(f32[[[[2, 4]]]], f32[[[[0.5, 0], [1.5, 0]]]], padding_value=10) -> f32[[[[3, 7]]]]

  - op: affine
    doc: >-
      Like `resample`, at an affine map of each new pixel's coordinates. `transform_matrix` is [N or
      1, 6].
    sig: >-
      (T x, T transform_matrix; int output_height, int output_width, str sampling_mode="bilinear",
      str padding_mode="constant", float padding_value=0.0, str
      coordinates_mode="normalized_minus_one_to_one", bool align_corners=true) -> T
    types: {T: [float]}
    body: |
      check coordinates_mode == "normalized_minus_one_to_one" and align_corners, "Core ML defines only aligned corners from -1 to 1"
      M = f32(expand(transform_matrix, [x.shape[0], 6]))
      def place(i, size): return f32((2 * i - (size - 1)) / max(size - 1, 1))
      Points[n in x.shape[0], i in output_height, j in output_width, d in 2] = (
          M[n, 3 * d] * place(j, output_width) + M[n, 3 * d + 1] * place(i, output_height) + M[n, 3 * d + 2])
      return mil.resample(x, Points, sampling_mode, padding_mode, padding_value, coordinates_mode)
    examples:
      - affine(f32[[[[1, 2], [3, 4]]]], f32[[0, 1, 0, 1, 0, 0]], output_height=2, output_width=2) -> f32[[[[1, 3], [2, 4]]]]

  - op: crop_resize
    doc: >-
      Resizes each box of x as `resize_bilinear` does, with `pad_value` outside the image. From iOS
      17, `boxes` is [count, 4] and the result [count, C, height, width]. Before, `roi` is [count,
      1, 5, 1, 1] with the image first, or has 4 numbers for all images, and the result has a second
      axis for those.
    sig: >-
      (T x, tensor? boxes, Index? box_indices; tensor? roi, int target_height=1, int target_width=1,
      bool normalized_coordinates=false, float spatial_scale=1.0, str
      box_coordinate_mode="CORNERS_HEIGHT_FIRST", str sampling_mode="DEFAULT", float pad_value=0.0)
      -> T
    types: {T: [float]}
    body: |
      check box_coordinate_mode in ["CORNERS_HEIGHT_FIRST", "CORNERS_WIDTH_FIRST"], "boxes must be given by their corners, not as ", box_coordinate_mode
      Rows = boxes if roi == none else reshape(roi, [roi.shape[0], roi.shape[2]])
      count, lead = Rows.shape[0], Rows.shape[1] - 4
      Space, Target = x.shape[2:], [target_height, target_width]
      def image(n, b):
        if roi != none: return i64(Rows[n, 0]) if lead else b
        return n if box_indices == none else i64(box_indices[n])
      def places(d):
        column = lead + (d if box_coordinate_mode == "CORNERS_HEIGHT_FIRST" else 1 - d)
        def corner(n, k): return f64(Rows[n, column + k]) * spatial_scale * (Space[d] - 1 if normalized_coordinates else 1)
        P[n in count, i in Target[d]] = f32(corner(n, 0) + mil.grid_point(i, corner(n, 2) - corner(n, 0), Target[d], sampling_mode))
        return P
      Down, Across = places(0), places(1)
      def blend(at, read):
        low = floor(at)
        return read(i64(low)) * (1 - (at - low)) + read(i64(low) + 1) * (at - low)
      Images[n in count, b in x.shape[0] if roi != none and not lead else 1] = image(n, b)
      check (Images >= 0) & (Images < x.shape[0]), "a box names an image that is out of range"
      def element(n, b, c, at):
        def row(i):
          def pixel(j): return f32(x.at([Images[n, b], c, i, j]))
          return blend(at[1], pixel)
        return where(all([0 <= at[d] and at[d] <= f32(Space[d] - 1) for d in 2]), blend(at[0], row), pad_value)
      Y[n in count, b in Images.shape[1], c in x.shape[1], o in Target] = T(element(n, b, c, [Down[n, o[0]], Across[n, o[1]]]))
      return squeeze(Y, [1]) if roi == none else Y
    examples:
      - |
        crop_resize(f32[[[[0, 2, 4]]]], f32[[0, 1, 0, 3]], target_width=5, sampling_mode="ALIGN_CORNERS",
            pad_value=9) -> f32[[[[2, 3, 4, 9, 9]]]]
