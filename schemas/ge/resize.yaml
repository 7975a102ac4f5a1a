# TensorFlow's resizing of images.
version: 1
dialect: ge
ops:
  - op: ResizeBilinear
    doc: Gives NHWC images this height and width by linear interpolation.
    sig: (T x, ints size; bool align_corners=false, bool half_pixel_centers=false) -> f32
    types: {T: [number]}
    like: |
      places = "align_corners" if align_corners else "half_pixel" if half_pixel_centers else "asymmetric"
      return onnx.Resize(f32(x), sizes=size, axes=[1, 2], mode="linear", coordinate_transformation_mode=places)
    body: return resize_linearly(f32(x), [1, 2], size, align_corners, half_pixel_centers)
    examples:
      - ResizeBilinear(f32[[[[0], [4]]]], i32[1, 4]) -> f32[[[[0], [2], [4], [4]]]]

  - op: source_places
    doc: Where each of `new` pixels lies among `old` ones, with their edges at whole numbers if `is_centred`.
    internal: true
    sig: (int old, int new, bool align_corners, bool is_centred) -> f32
    body: |
      check not (align_corners and is_centred), "align_corners and half_pixel_centers exclude each other"
      spacing = f32(old - 1) / f32(max(new - 1, 1)) if align_corners else f32(old) / f32(new)
      Places[o in new] = (f32(o) + (0.5 if is_centred else 0.0)) * spacing
      return Places

  - op: ResizeNearestNeighbor
    doc: Like `ResizeBilinear`, but each pixel is a copy of one.
    sig: (T x, ints size; bool align_corners=false, bool half_pixel_centers=false) -> T
    types: {T: [number]}
    body: |
      check x.rank == 4 and len(size) == 2, "expected NHWC images, a height and a width"
      def sources(a):
        Places = ge.source_places(x.shape[1 + a], size[a], align_corners, half_pixel_centers)
        return i32(Places + 0.5 if align_corners else Places)
      Rows, Columns = sources(0), sources(1)
      Y[n in x.shape[0], h in size[0], w in size[1], c in x.shape[3]] = x.at([n, Rows[h], Columns[w], c])
      return Y
    examples:
      - ResizeNearestNeighbor(f32[[[[0], [4]]]], i32[1, 4]) -> f32[[[[0], [0], [4], [4]]]]

  - op: ResizeBicubic
    doc: Like `ResizeBilinear`, by cubic interpolation. As in TensorFlow, a place is rounded to 1/1024 of a pixel.
    sig: (T x, ints size; bool align_corners=false, bool half_pixel_centers=false) -> f32
    types: {T: [number]}
    body: |
      check x.rank == 4 and len(size) == 2, "expected NHWC images, a height and a width"
      Y, is_centred = f32(x), half_pixel_centers
      for a in 2:
        Places = ge.source_places(x.shape[1 + a], size[a], align_corners, is_centred) - (0.5 if is_centred else 0.0)
        Y = interpolate(Y, round(Places * 1024) / 1024, 1 + a, "cubic", -0.5 if is_centred else -0.75, exclude_outside=is_centred)
      return Y
    examples:
      - ResizeBicubic(f32[[[[0], [4]]]], i32[1, 4]) -> f32[[[[0], [2], [4], [4.375]]]]

  - op: weigh_taps
    doc: Along axis a, element o is the sum over k of Weights[k, o] times element Firsts[o] + k, or the nearest.
    internal: true
    sig: (f32 X, int a, i64 Firsts, f32 Weights) -> f32
    body: |
      def term(p, k, o, s): return where(Weights[k, o] == 0, 0, Weights[k, o] * X.at([p, Firsts[o] + k, s]))
      Y[p in X.shape[:a], o in Firsts.size, s in X.shape[a+1:]] = sum(k in Weights.shape[0]: term(p, k, o, s))
      return Y

  - op: ResizeArea
    doc: Like `ResizeBilinear`, but each pixel is the mean of the area that it covers.
    sig: (T x, ints size; bool align_corners=false) -> f32
    types: {T: [number]}
    body: |
      check x.rank == 4 and len(size) == 2, "expected NHWC images, a height and a width"
      Y = f32(x)
      for a in 2:
        corners = i64(align_corners and size[a] > 1)
        old, new = max(x.shape[1 + a] - corners, 1), max(size[a] - corners, 1)
        # In units of 1 / new of a pixel, all edges are whole numbers.
        Firsts[o in size[a]] = i64(o * old // new)
        def shared(i, o): return max(min((i + 1) * new, (o + 1) * old) - max(i * new, o * old), 0)
        Weights[k in old // new + 2, o in size[a]] = f32(shared(Firsts[o] + k, o)) / f32(old)
        Y = ge.weigh_taps(Y, 1 + a, Firsts, Weights)
      return Y
    examples:
      - ResizeArea(f32[[[[0], [3], [6]]]], i32[1, 2]) -> f32[[[[1], [5]]]]

  - op: filter_weight
    doc: The weight of a pixel at a distance, in one of `ScaleAndTranslate`'s filters.
    internal: true
    sig: (f32 x; str name, float radius) -> f32
    elementwise: true
    body: |
      if name == "box": return where(x < 0.5, f32(1), where(x == 0.5, f32(0.5), 0))
      if name == "triangle": return tap_weight(x, "linear")
      if name == "keyscubic": return tap_weight(x, "cubic", -0.5)
      if name == "gaussian": return where(x < radius, exp(-2 * x * x), 0)
      if name == "mitchellcubic":
        near, far = (7 / 6 * x - 2) * x * x + 8 / 9, ((2 - 7 / 18 * x) * x - 10 / 3) * x + 16 / 9
        return where(x < 1, near, where(x < 2, far, 0))
      angle = 3.14159265359 * x
      return where(x > radius, 0, where(x <= 1e-3, 1, radius * sin(angle) * sin(angle / radius) / (angle * angle)))

  - op: ScaleAndTranslate
    doc: >-
      NHWC images of this size, in which x is scaled and then moved, through the filter `kernel_type`. With
      `antialias` the filter widens as the image shrinks. What x does not reach is 0.
    sig: (T x, ints size, f32 scale, f32 translation; str kernel_type="lanczos3", bool antialias=true) -> f32
    types: {T: [number]}
    body: |
      check x.rank == 4 and len(size) == 2, "expected NHWC images, a height and a width"
      names = ["box", "triangle", "lanczos1", "gaussian", "keyscubic", "mitchellcubic", "lanczos3", "lanczos5"]
      check kernel_type in names, "unknown kernel_type ", kernel_type
      check scale > 0, "the scale must be positive"
      radius = [1.0, 1.0, 1.0, 1.5, 2.0, 2.0, 3.0, 5.0][find(names, kernel_type)]
      Y = f32(x)
      for a in 2:
        old, spacing = x.shape[1 + a], 1 / elements(scale)[a]
        stretch = max(spacing, 1) if antialias else f32(1)
        Centres[o in size[a]] = (f32(o) + 0.5) * spacing - spacing * translation[a]
        Firsts = max(i64(ceil(Centres - radius * stretch - 0.5)), 0)
        def weight(i, centre):
          w = ge.filter_weight(abs(f32(i) + 0.5 - centre) / stretch, kernel_type, radius)
          return where(i < old and centre >= 0 and centre <= f32(old), w, 0)
        taps = max(min(2 * i64(ceil(radius * stretch)) + 1, old), 0)
        Weights[k in taps, o in size[a]] = weight(Firsts[o] + k, Centres[o])
        Y = ge.weigh_taps(Y, 1 + a, Firsts, ge.DivNoNan(Weights, reduce_sum(Weights, [0])))
      return Y
    examples:
      - ScaleAndTranslate(f32[[[[0], [4]]]], i32[1, 4], f32[1, 2], f32[0, 0], kernel_type="triangle") -> f32[[[[0], [1], [3], [4]]]]

  - op: CropAndResize
    doc: >-
      Samples each box of its image at `size` points, corners included. A box is y1, x1, y2, x2, where 1 is the last
      pixel. `method` is "bilinear" or "nearest".
    sig: (T x, f32 boxes, i32 images, ints size; str method="bilinear", float extrapolation_value=0.0) -> f32
    types: {T: [number]}
    body: |
      check x.rank == 4 and len(size) == 2, "expected NHWC images, a height and a width"
      check images.rank == 1 and boxes.shape == [images.size, 4], "expected four coordinates and an image for each box"
      check method in ["bilinear", "nearest"], "unknown method ", method
      check (images >= 0) & (i64(images) < x.shape[0]), "an image's index is out of range"
      last = [f32(n - 1) for n of x.shape[1:3]]
      def place(b, a, o):
        low, high = boxes[b, a], boxes[b, a + 2]
        return where(size[a] > 1, low * last[a] + f32(o) * ((high - low) * last[a] / f32(size[a] - 1)), 0.5 * (low + high) * last[a])
      Rows[b in images.size, o in size[0]] = place(b, 0, o)
      Columns[b in images.size, o in size[1]] = place(b, 1, o)
      def value(b, row, column, c):
        def pixel(h, w): return f32(x.at([images[b], i64(h), i64(w), c]))
        def between(read, p): return read(floor(p)) + (read(ceil(p)) - read(floor(p))) * (p - floor(p))
        def along_row(h):
          def read(w): return pixel(h, w)
          return between(read, column)
        found = pixel(row + 0.5, column + 0.5) if method == "nearest" else between(along_row, row)
        return where(row >= 0 and row <= last[0] and column >= 0 and column <= last[1], found, extrapolation_value)
      Y[b in images.size, h in size[0], w in size[1], c in x.shape[3]] = value(b, Rows[b, h], Columns[b, w], c)
      return Y
    examples:
      - CropAndResize(f32[[[[0], [4]]]], f32[[0, 0.5, 0, 1.5]], i32[0], i32[1, 3], extrapolation_value=9.0) -> f32[[[[2], [4], [9]]]]
