# Ops that change the size of images, or sample them on a grid.
version: 1
dialect: onnx
opset: 29
ops:
  - op: Resize
    since: 11
    doc: >
      Resamples X, one axis at a time, by `scales` or to `sizes`. With "align_corners" the last output
      falls on the last input even where a scale gives a fractional length, as in PyTorch and ONNX Runtime.
    sig: (T X, floats? roi, floats? scales, ints? sizes; str mode="nearest", ints? axes, int antialias=0,
          str coordinate_transformation_mode="half_pixel", str nearest_mode="round_prefer_floor",
          float cubic_coeff_a=-0.75, int exclude_outside=0, float extrapolation_value=0.0,
          str keep_aspect_ratio_policy="stretch") -> T
    body: |
      how, policy = coordinate_transformation_mode, keep_aspect_ratio_policy
      cropping = how == "tf_crop_and_resize"
      centred = how in ["half_pixel", "half_pixel_symmetric", "pytorch_half_pixel"]
      plain = how in ["asymmetric", "align_corners", "tf_half_pixel_for_nn"]
      check cropping or centred or plain, "unknown coordinate transformation '", how, "'"
      roundings = ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]
      check nearest_mode in roundings, "unknown nearest_mode '", nearest_mode, "'"
      check policy in ["stretch", "not_larger", "not_smaller"], "unknown aspect ratio policy '", policy, "'"
      axes = range(X.rank) if axes == none else resolve_axes(axes, X.rank)
      count, Lengths = len(axes), X.shape[axes]
      by_size = sizes != none and len(sizes) > 0
      check by_size != (scales != none and len(scales) > 0), "exactly one of scales and sizes must be given"
      check len(sizes if by_size else scales) == count, "there must be a scale or a size for each of the ", count, " axes"
      check not cropping or (roi != none and len(roi) == 2 * count), "roi needs a start and an end for each axis"

      # Lengths and nearest positions are worked out in f32, as other runtimes do: 10 * 0.7 is 7.
      def scaled(n, scale):
        check scale > 0, "a scale must be positive"
        if known(scale) and floor(scale * 64) == scale * 64: return n * i64(scale * 64) // 64
        return dim(i64(f32(n) * f32(scale)), 0, n * i64(ceil(scale))) if known(scale) else i64(f32(n) * f32(scale))
      if not by_size: sizes = [scaled(Lengths[j], scales[j]) for j in count]
      else: scales = f64(sizes) / f64(Lengths)
      if by_size and policy != "stretch":
        scale = min(scales) if policy == "not_larger" else max(scales)
        most = sizes if policy == "not_larger" else Lengths * max(sizes)
        scales, sizes = [scale for j in count], [dim(i64(f64(Lengths[j]) * scale + 0.5), 0, most[j]) for j in count]

      Real = f32 if mode == "nearest" else f64
      def coordinate(j, o):
        x, n, size, scale = Real(o), Real(Lengths[j]), Real(sizes[j]), Real(scales[j])
        if how == "asymmetric": return x / scale
        if how == "tf_half_pixel_for_nn": return (x + 0.5) / scale
        if how == "align_corners": return x * (n - 1) / max(size - 1, 1)
        if cropping:
          start, end = Real(roi[j]), Real(roi[count + j])
          return start * (n - 1) + x * (end - start) * (n - 1) / (size - 1) if size > 1 else 0.5 * (start + end) * (n - 1)
        middle = (x + 0.5) / scale - 0.5
        if how == "half_pixel_symmetric": return n / 2 * (1 - size / (scale * n)) + middle
        return Real(0) if how == "pytorch_half_pixel" and size <= 1 else middle
      def nearest(x):
        if nearest_mode == "round_prefer_floor": return ceil(x - 0.5)
        if nearest_mode == "round_prefer_ceil": return floor(x + 0.5)
        return floor(x) if nearest_mode == "floor" else ceil(x)
      def is_multiple(j, factor):
        exact = (by_size and policy == "stretch") or (known(scales[j]) and scales[j] == factor)
        return exact and known(sizes[j] - factor * Lengths[j]) and sizes[j] == factor * Lengths[j]
      def is_kept(j):
        whole = not cropping or (known([roi[j], roi[count + j]]) and roi[j] == 0 and roi[count + j] == 1)
        return is_multiple(j, 1) and whole
      repeats = (centred and nearest_mode[:5] == "round") or (how == "asymmetric" and nearest_mode == "floor")
      def resized(Y, j):
        a, factors = axes[j], [f for f of range(2, 33) if is_multiple(j, f)]
        if mode == "nearest" and repeats and len(factors) > 0: return repeat_each(Y, a, factors[0])
        Coordinates[o in sizes[j]] = coordinate(j, o)
        if mode == "nearest":
          Sources = i32(min(max(map(nearest, Coordinates), 0), Real(Lengths[j] - 1)))
          Z[p in Y.shape[:a], o in sizes[j], s in Y.shape[a+1:]] = Y.at([p, Sources[o], s])
        else:
          stretch = max(1 / scales[j], 1) if antialias else 1.0
          Z = interpolate(Y, Coordinates, a, mode, cubic_coeff_a, stretch, exclude_outside != 0)
        if not cropping: return Z
        Inside = (Coordinates >= 0) & (Coordinates <= Real(Lengths[j] - 1))
        return where(align(Inside, Z.rank, a), Z, Z.type(extrapolation_value))

      Y = X if mode == "nearest" else (T.arithmetic(X) if T.is_float else (f32(X) if T.bits <= 16 else f64(X)))
      # The last axis needs gathers, so it is resized while the tensor is at its smallest.
      shrinks = known(scales[-1]) and scales[-1] < 1
      for j of range(count)[::1 if shrinks else -1]:
        if not is_kept(j): Y = resized(Y, j)
      return T(Y if mode == "nearest" or T.is_float else round(Y))
    examples:
      - Resize(f32[[1, 2]], none, [2.0, 2.0]) -> f32[[1, 1, 2, 2], [1, 1, 2, 2]]
      - Resize(f32[0, 4], none, none, [4], mode="linear") -> f32[0, 1, 3, 4]
      - Resize(f32[1, 2, 3, 4], none, [0.6], mode="linear", coordinate_transformation_mode="align_corners") -> f32[1, 4]
      - Resize(f32[1, 2]) -> error "scales and sizes"

  - op: Resize
    until: 10
    doc: Resamples X by `scales`, with the first elements of the input and the output aligned.
    sig: (T X, floats scales; str mode="nearest") -> T
    body: |
      for a in len(scales):
        rounding = "ceil" if known(scales[a]) and scales[a] < 1 else "floor"
        X = onnx.Resize@11(X, none, [scales[a]], axes=[a], mode=mode, nearest_mode=rounding,
            coordinate_transformation_mode="asymmetric")
      return X
    examples:
      - Resize(f32[0, 4], [2.0], mode="linear") -> f32[0, 2, 4, 4]

  - op: Upsample
    doc: The old name of Resize. Its first version scales the height and the width of images.
    sig: (T X, floats? scales; str mode="nearest", float height_scale=1.0, float width_scale=1.0) -> T
    body: |
      scales = [1.0, 1.0, height_scale, width_scale] if scales == none else scales
      check len(scales) == X.rank, "there must be a scale for each axis"
      return onnx.Resize@10(X, scales, mode="linear" if mode == "bilinear" else mode)
    examples:
      - Upsample(f32[[1, 2]], scales=[1.0, 1.5]) -> f32[[1, 1, 2]]

  - op: CenterCropPad
    doc: Crops the axes, or pads them with zeros, about their centres. An odd element goes at the end.
    sig: (T input_data, ints shape; ints? axes) -> T
    body: |
      axes = range(input_data.rank) if axes == none else resolve_axes(axes, input_data.rank)
      check len(shape) == len(axes), "there must be a size for each of the ", len(axes), " axes"
      Shape = input_data.shape
      for j in len(axes): Shape[axes[j]] = shape[j]
      start = max(input_data.shape - Shape, 0) // 2 - max(Shape - input_data.shape, 0) // 2
      Y[i in Shape] = input_data.at(i + start, outside=T(0))
      return Y
    examples:
      - CenterCropPad(f32[[1, 2, 3, 4, 5]], [2, 2]) -> f32[[2, 3], [0, 0]]

  - op: GridSample
    doc: >
      Reads images at the points of a grid. A point lists the last axis first, and -1 and 1 are the outer
      edges of the image, or with `align_corners` the centres of its outermost elements.
    sig: (T X, G grid; str mode="linear", str padding_mode="zeros", int align_corners=0) -> T
    types: {G: [float]}
    body: |
      rank = X.rank - 2
      check rank >= 1 and grid.rank == X.rank and grid.shape[-1] == rank, "a grid of shape ", grid.shape, " does not fit images of shape ", X.shape
      Real = G.arithmetic
      def pixel(x, n): return (x + 1) / 2 * (n - 1) if align_corners else ((x + 1) * n - 1) / 2
      Points[p in grid.shape[:-1], d in rank] = pixel(Real(grid[p, rank - 1 - d]), Real(X.shape[2:][d]))
      if padding_mode == "reflection": padding_mode = "reflect" if align_corners else "symmetric"
      return sample(X, Points, mode[2:] if mode[:2] == "bi" else mode, padding_mode)
    examples:
      - GridSample(f32[[[[1, 2], [3, 4]]]], f32[[[[0, 0], [1, -1]]]], align_corners=1) -> f32[[[[2.5, 2]]]]

  - op: AffineGrid
    doc: The grid, for GridSample, of a batch of affine maps applied to images of the given size.
    sig: (T theta, ints size; int align_corners=0) -> T
    types: {T: [float]}
    body: |
      Space = size[2:]
      rank, Real = len(Space), T.arithmetic
      check theta.shape == [size[0], rank, rank + 1], "theta of shape ", theta.shape, " does not fit the size ", size
      def position(i, n): return Real(2 * i / max(n - 1, 1) - 1 if align_corners else (2 * i + 1) / n - 1)
      def mapped(n, o, d): return sum([Real(theta[n, d, rank - 1 - a]) * position(o[a], Space[a]) for a in rank])
      Y[n in size[0], o in Space, d in rank] = T(mapped(n, o, d) + Real(theta[n, d, rank]))
      return Y
    examples:
      - AffineGrid(f32[[[2, 0, 1], [0, 1, 0]]], [1, 1, 1, 2]) -> f32[[[[0, 0], [2, 0]]]]
