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
      An axis with a scale of 1 is copied. A position that is exactly a tie is rounded as `nearest_mode` says;
      "simple" is opset 10's rule, which rounds up where the axis shrinks and otherwise down.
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
      roundings = ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil", "simple"]
      check nearest_mode in roundings, "unknown nearest_mode '", nearest_mode, "'"
      check policy in ["stretch", "not_larger", "not_smaller"], "unknown aspect ratio policy '", policy, "'"
      axes = range(X.rank) if axes == none else resolve_axes(axes, X.rank)
      count, Lengths = len(axes), X.shape[axes]
      by_size = sizes != none and len(sizes) > 0
      check by_size != (scales != none and len(scales) > 0), "exactly one of scales and sizes must be given"
      check len(sizes if by_size else scales) == count, "there must be a scale or a size for each of the ", count, " axes"
      check not cropping or (roi != none and len(roi) == 2 * count), "roi needs a start and an end for each axis"

      # A scale such as 0.7 is not what its writer meant, so it is applied in f32, as other runtimes do: 10 * 0.7 is 7.
      def is_exact(scale): return floor(scale * 64) == scale * 64
      def scaled(n, scale):
        check scale > 0, "a scale must be positive"
        size = where(is_exact(scale), n * i64(scale * 64) // 64, i64(f32(n) * f32(scale)))
        return dim(size, 0, n * i64(ceil(scale))) if known(scale) and not is_exact(scale) else size
      # Each scale is a fraction New / Old. Dividing last keeps a tie exact.
      if by_size: New, Old = f64(sizes), f64(Lengths)
      else: New, Old, sizes = f64(scales), f64(ones(count)), [scaled(Lengths[j], scales[j]) for j in count]
      if by_size and policy != "stretch":
        new, old = New[0], Old[0]
        for j in count:
          wins = New[j] * old < new * Old[j] if policy == "not_larger" else New[j] * old > new * Old[j]
          new, old = where(wins, New[j], new), where(wins, Old[j], old)
        most = sizes if policy == "not_larger" else Lengths * max(sizes)
        New, Old = [new for j in count], [old for j in count]
        sizes = [dim(i64(f64(Lengths[j]) * new / old + 0.5), 0, most[j]) for j in count]

      def coordinate(Real, j, o):
        x, n, size = Real(o), Real(Lengths[j]), Real(sizes[j])
        def unscaled(length): return length * Real(Old[j]) / Real(New[j])
        if how == "asymmetric": return unscaled(x)
        if how == "tf_half_pixel_for_nn": return unscaled(x + 0.5)
        if how == "align_corners": return x * (n - 1) / max(size - 1, 1)
        if how == "half_pixel_symmetric": return unscaled(x + 0.5 - size / 2) + (n - 1) / 2
        if cropping:
          start, end = Real(roi[j]), Real(roi[count + j])
          return start * (n - 1) + x * (end - start) * (n - 1) / (size - 1) if size > 1 else 0.5 * (start + end) * (n - 1)
        return Real(0) if how == "pytorch_half_pixel" and size <= 1 else unscaled(x + 0.5) - 0.5
      def nearest(j, o):
        exact = not cropping and (by_size or is_exact(New[j]))
        x = coordinate(f64, j, o) if exact else f64(coordinate(f32, j, o))
        slack = f64(0) if exact else f64(1e-6)  # within which ONNX Runtime sees a tie
        if nearest_mode == "round_prefer_floor": return ceil(x - 0.5 - slack)
        if nearest_mode == "round_prefer_ceil": return floor(x + 0.5 + slack)
        return ceil(x) if nearest_mode == "ceil" or (nearest_mode == "simple" and New[j] < Old[j]) else floor(x)
      def is_multiple(j, factor):
        return sizes[j] == factor * Lengths[j] and ((by_size and policy == "stretch") or New[j] == factor * Old[j])
      def is_kept(j): return is_multiple(j, 1) and (not cropping or (roi[j] == 0 and roi[count + j] == 1))
      def surely(condition): return known(condition) and condition
      repeats = (centred and nearest_mode[:5] == "round") or (how == "asymmetric" and nearest_mode in ["floor", "simple"])
      doubles = how == "asymmetric" and nearest_mode == "round_prefer_floor"  # every other coordinate is a tie
      def picked(Y, j):
        a, factors = axes[j], [f for f of range(2, 33) if (repeats or (doubles and f == 2)) and surely(is_multiple(j, f))]
        if len(factors) > 0: return repeat_each(Y, a, factors[0])
        Sources[o in sizes[j]] = i32(o) if is_kept(j) else i32(min(max(nearest(j, o), 0), f64(Lengths[j] - 1)))
        Z[p in Y.shape[:a], o in sizes[j], s in Y.shape[a+1:]] = Y.at([p, Sources[o], s])
        return Z
      def blended(Y, j):
        Coordinates[o in sizes[j]] = coordinate(f64, j, o)
        stretch = max(Old[j] / New[j], 1) if antialias else 1.0
        Blend = interpolate(Y, Coordinates, axes[j], mode, cubic_coeff_a, stretch, exclude_outside != 0)
        Z[i in Blend.shape] = Y.at(i) if is_kept(j) else Blend[i]
        return Z

      Y = X if mode == "nearest" else (T.arithmetic(X) if T.is_float else (f32(X) if T.bits <= 16 else f64(X)))
      # The last axis needs gathers, so it is resized while the tensor is at its smallest.
      changed = [j for j of range(count)[::1 if surely(New[-1] < Old[-1]) else -1] if not surely(is_kept(j))]
      for j of changed: Y = picked(Y, j) if mode == "nearest" else blended(Y, j)
      for j of changed if cropping else []:
        Places[o in sizes[j]] = coordinate(f32 if mode == "nearest" else f64, j, o)
        Inside = (Places >= 0) & (Places <= Places.type(Lengths[j] - 1)) | is_kept(j)
        Y = where(align(Inside, Y.rank, axes[j]), Y, Y.type(extrapolation_value))
      return T(Y if mode == "nearest" or T.is_float else round(Y))
    examples:
      - Resize(f32[[1, 2]], none, [2.0, 2.0]) -> f32[[1, 1, 2, 2], [1, 1, 2, 2]]
      - Resize(f32[0, 4], none, none, [4], mode="linear") -> f32[0, 1, 3, 4]
      - Resize(f32[1, 2, 3, 4], none, [0.6], mode="linear", coordinate_transformation_mode="align_corners") -> f32[1, 4]
      - Resize(f32[range(20)], none, none, [6], nearest_mode="round_prefer_ceil") -> f32[1, 5, 8, 11, 15, 18]
      - Resize(f32[1, inf], none, none, i64[2], mode="linear") -> f32[1, inf]
      - Resize(f32[1, 2]) -> error "scales and sizes"

  - op: Resize
    until: 10
    doc: Resamples X by `scales`, with the first elements of the input and the output aligned.
    sig: (T X, floats scales; str mode="nearest") -> T
    body: |
      for a in len(scales):
        X = onnx.Resize@11(X, none, [scales[a]], axes=[a], mode=mode, nearest_mode="simple",
            coordinate_transformation_mode="asymmetric")
      return X
    examples:
      - Resize(f32[0, 4], [2.0], mode="linear") -> f32[0, 2, 4, 4]
      - Resize(f32[0, 1, 2, 3], f32[0.75]) -> f32[0, 2, 3]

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
