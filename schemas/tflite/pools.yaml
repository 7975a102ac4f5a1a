# Pools and resizings of images [N, H, W, C]. A quantised result has the grid of its input.
version: 1
dialect: tflite
ops:
  - op: pooled
    internal: true
    doc: A pool's results, [N, C, H, W], as images after a fused activation.
    sig: (T Y; floats? y_grid, str activation) -> T
    body: |
      if not tflite.is_quantised(T, y_grid): return tflite.activate(channels_last(Y), activation)
      low, high = tflite.limits(T, y_grid, activation)
      return min(max(channels_last(Y), T(low)), T(high))
    examples:
      - pooled(i8[[[[1, 5]]]], [1, 3], "RELU") -> i8[[[[3], [5]]]]

  - op: MAX_POOL_2D
    doc: The largest element of each window.
    sig: &pool >-
      (T x; int filter_width, int filter_height, str padding="SAME", int stride_w=1, int stride_h=1,
      str activation="NONE", floats? y_grid) -> T
    types: &images {T: [f32, i8, u8, i16]}
    like: |
      return channels_last(onnx.MaxPool(channels_first(x), [filter_height, filter_width], [stride_h, stride_w],
          auto_pad="SAME_UPPER" if padding == "SAME" else "VALID"))
    body: |
      K, step = [filter_height, filter_width], [stride_h, stride_w]
      return tflite.pooled(max_pool(channels_first(x), K, step, none, tflite.pads(x.shape, padding, K, step)), y_grid, activation)
    examples:
      - MAX_POOL_2D(f32[[[[2], [8], [4]]]], filter_width=2, filter_height=1) -> f32[[[[8], [8], [4]]]]

  - op: AVERAGE_POOL_2D
    doc: The mean of each window. The pads take no part. For integers, halves go away from zero.
    sig: *pool
    types: *images
    like: |
      if not T.is_float: return none
      return channels_last(onnx.AveragePool(channels_first(x), [filter_height, filter_width], [stride_h, stride_w],
          auto_pad="SAME_UPPER" if padding == "SAME" else "VALID"))
    body: |
      K, step = [filter_height, filter_width], [stride_h, stride_w]
      X, pads = channels_first(x), tflite.pads(x.shape, padding, K, step)
      if T == f32: return tflite.pooled(average_pool(X, K, step, none, pads), none, activation)
      Totals = sum_pool(i32(X), K, step, none, pads)
      def taps(first): return min(first + K, x.shape[1:3]) - max(first, 0)
      Counts[o in Totals.shape[2:]] = i32(product(K if padding == "VALID" else taps(o * step - pads[:2])))
      def mean(total, count): return T((total + where(total > 0, count >> 1, -(count >> 1))) / count)
      return tflite.pooled(map(mean, Totals, i32(product(K)) if padding == "VALID" else Counts), y_grid, activation)
    examples:
      - AVERAGE_POOL_2D(i8[[[[2], [-7], [4]]]], filter_width=2, filter_height=1) -> i8[[[[-3], [-2], [4]]]]
      - AVERAGE_POOL_2D(f32[[[[2], [-7], [4]]]], filter_width=2, filter_height=1) -> f32[[[[-2.5], [-1.5], [4]]]]

  - op: L2_POOL_2D
    doc: The root of the mean square of each window.
    sig: (f32 x; int filter_width, int filter_height, str padding="SAME", int stride_w=1, int stride_h=1, str activation="NONE") -> f32
    body: return tflite.activate(sqrt(tflite.AVERAGE_POOL_2D(x * x, filter_width, filter_height, padding, stride_w, stride_h)), activation)
    examples:
      - L2_POOL_2D(f32[[[[1], [7]]]], filter_width=2, filter_height=1) -> f32[[[[5], [7]]]]

  - op: RESIZE_NEAREST_NEIGHBOR
    doc: Gives the images this height and width, with the nearest pixels.
    sig: &resize (T x, ints size; bool align_corners=false, bool half_pixel_centers=false) -> T
    like: |
      if align_corners or half_pixel_centers: return none
      return onnx.Resize(x, sizes=size, axes=[1, 2], coordinate_transformation_mode="asymmetric", nearest_mode="floor")
    body: |
      check x.rank == 4 and len(size) == 2 and min(size) > 0, "it takes images of rank 4, and two positive sizes"
      for a of [1, 2]:
        old, new = x.shape[a], size[a - 1]
        spacing = f32(old - 1) / f32(new - 1) if align_corners and new > 1 else f32(old) / f32(new)
        def nearest(o):
          place = (f32(o) + (0.5 if half_pixel_centers else 0.0)) * spacing
          return min(i64(tflite.round_away(place) if align_corners else place), old - 1)
        if known([old, new]):
          # As a list, the places take no floats at run time.
          places = [nearest(o) for o in new]
          is_repeat = old > 0 and new % old == 0 and places == range(new) // (new // old)
          x = repeat_each(x, a, new // old) if is_repeat else gather(x, i32[i32(places)], a)
        else:
          Places[o in new] = nearest(o)
          x = gather(x, Places, a)
      return x
    examples:
      - RESIZE_NEAREST_NEIGHBOR(i8[[[[1], [2]]]], i32[1, 3]) -> i8[[[[1], [1], [2]]]]

  - op: RESIZE_BILINEAR
    doc: Gives the images this height and width, by linear interpolation. Signed integers use 1024ths of a pixel.
    sig: *resize
    types: *images
    like: |
      if not T.is_float: return none
      places = "align_corners" if align_corners else "half_pixel" if half_pixel_centers else "asymmetric"
      return onnx.Resize(x, sizes=size, axes=[1, 2], mode="linear", coordinate_transformation_mode=places)
    body: |
      check x.rank == 4 and len(size) == 2 and min(size) > 0, "it takes images of rank 4, and two positive sizes"
      if T == f32: return resize_linearly(x, [1, 2], size, align_corners, half_pixel_centers)
      if T == u8: return u8(resize_linearly(f32(x), [1, 2], size, align_corners, half_pixel_centers) + 0.5)
      Wide = i32 if T == i8 else i64
      def place(a, o):
        corner = 1 if align_corners and size[a] > 1 else 0
        old, new = x.shape[1 + a] - corner, size[a] - corner
        spacing = (1024 * old + new // 2) // new
        return o * spacing + (spacing // 2 - 512 if half_pixel_centers else 0)
      def blend(at, read): return read(at // 1024) * Wide(1024 - at % 1024) + read(at // 1024 + 1) * Wide(at % 1024)
      def pixel(n, i, j, c):
        def row(r):
          def element(k): return Wide(x.at([n, r, k, c]))
          return blend(place(1, j), element)
        total = blend(place(0, i), row)
        return T((total + ((1 << 19) - (total < 0))) >> 20)
      Y[n in x.shape[0], i in size[0], j in size[1], c in x.shape[3]] = pixel(n, i, j, c)
      return Y
    examples:
      - RESIZE_BILINEAR(i8[[[[0], [-5]]]], i32[1, 3], align_corners=true) -> i8[[[[0], [-3], [-5]]]]
      - RESIZE_BILINEAR(f32[[[[0], [4]]]], i32[1, 4], half_pixel_centers=true) -> f32[[[[0], [1], [3], [4]]]]
