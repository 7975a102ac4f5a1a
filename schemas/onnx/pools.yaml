# Pools over the spatial axes of an [N, C, ...] tensor. `core.window` gives their geometry.
version: 1
dialect: onnx
opset: 29
ops:
  - op: resolve_pads
    doc: The pads that `auto_pad` asks for, or with "NOTSET" the given ones.
    internal: true
    sig: (ints sizes, ints K, ints? strides, ints? dilations, ints? pads, str auto_pad) -> ints
    body: |
      if auto_pad in ["NOTSET", ""]: return per_axis(pads, 2 * len(sizes), 0, "pads")
      if auto_pad == "VALID": return zeros(2 * len(sizes))
      check auto_pad in ["SAME_UPPER", "SAME_LOWER"], "unknown auto_pad ", auto_pad
      return same_pads(sizes, K, strides, dilations, auto_pad == "SAME_LOWER")
    examples:
      - i64[resolve_pads([4], [2], none, none, none, "SAME_LOWER")] -> i64[1, 0]

  - op: pool_window
    doc: >-
      A pool's kernel and pads, and the part of the pads after the input that was not asked for. ONNX Runtime
      rounds the number of windows towards zero, so a window that is too large by less than a stride still fits
      once. It is cut to fit, which costs nothing at a run-time size; only a dilated one needs more pads.
    internal: true
    sig: (ints sizes, ints K, ints? strides, ints? dilations, ints? pads, str auto_pad, bool ceil_mode) -> (ints, ints, ints)
    body: |
      rank = len(sizes)
      pads = onnx.resolve_pads(sizes, K, strides, dilations, pads, auto_pad)
      if ceil_mode or auto_pad[:4] == "SAME" or len(K) != rank: return K, pads, zeros(rank)
      step, gap = per_axis(strides, rank, 1, "strides"), per_axis(dilations, rank, 1, "dilations")
      lack = (K - 1) * gap + 1 - pads[:rank] - pads[rank:] - sizes
      excess = [where(sizes[d] > 0, max(lack[d], 0) % step[d], 0) for d in rank]
      overhang = [0 if gap[d] == 1 else excess[d] for d in rank]
      return K - (excess - overhang), [pads[:rank], pads[rank:] + overhang], overhang
    examples:
      - i64[pool_window([5], [7], [7], none, none, "VALID", false)] -> i64[5]

  - op: MaxPool
    doc: >-
      The largest element of each window, and its offset in X. With `storage_order` the spatial part
      of that offset is column-major.
    sig: >-
      (T X; ints kernel_shape, ints? strides, ints? dilations, ints? pads, str auto_pad="NOTSET",
      bool ceil_mode=false, bool storage_order=false) -> (T, i64?)
    types: {T: [float, i8, u8]}
    body: |
      sizes = X.shape[2:]
      kernel_shape, pads = onnx.pool_window(sizes, kernel_shape, strides, dilations, pads, auto_pad, ceil_mode)
      Y = max_pool(X, kernel_shape, strides, dilations, pads, ceil_mode)
      if output_count < 2: return Y
      Within = max_pool_positions(X, Y, kernel_shape, strides, dilations, pads, ceil_mode)
      def ordered(i): return ravel(unravel(i, sizes)[::-1], sizes[::-1]) if storage_order else i
      I[p in X.shape[:2], o in Y.shape[2:]] = ravel(p, X.shape[:2]) * product(sizes) + ordered(Within[p, o])
      return Y, I
    examples:
      - MaxPool(f32[[[1, 3, 2], [6, 5, 4]]], kernel_shape=[2], strides=[2], ceil_mode=1) -> f32[[[3, 2], [6, 4]]], i64[[[1, 2], [3, 5]]]

  - op: AveragePool
    since: 19
    doc: The mean of each window. The pads count, as zeros, only with `count_include_pad`.
    sig: &average >-
      (T X; ints kernel_shape, ints? strides, ints? dilations, ints? pads, str auto_pad="NOTSET",
      bool ceil_mode=false, bool count_include_pad=false) -> T
    types: &floats {T: [float]}
    body: |
      K, pads, overhang = onnx.pool_window(X.shape[2:], kernel_shape, strides, dilations, pads, auto_pad, ceil_mode)
      return average_pool(X, K, strides, dilations, pads, ceil_mode, count_include_pad, overhang)
    examples:
      - AveragePool(f32[[[2, 4, 8]]], kernel_shape=[2], auto_pad="SAME_UPPER") -> f32[[[3, 6, 8]]]
      - AveragePool(f32[[[2, 4]]], kernel_shape=[3], strides=[3], count_include_pad=1) -> f32[[[3]]]

  - op: AveragePool
    until: 18
    doc: Like `AveragePool`, but what a window has beyond an input that is too small for it counts as pads.
    sig: *average
    types: *floats
    body: |
      K, pads = onnx.pool_window(X.shape[2:], kernel_shape, strides, dilations, pads, auto_pad, ceil_mode)
      Y = average_pool(X, K, strides, dilations, pads, ceil_mode, count_include_pad)
      return T.arithmetic(Y) * (product(K) / product(kernel_shape)) if count_include_pad else Y
    examples:
      - AveragePool(f32[[[2, 4]]], kernel_shape=[3], strides=[3], count_include_pad=1) -> f32[[[2]]]

  - op: LpPool
    doc: The p-norm of each window.
    sig: >-
      (T X; ints kernel_shape, ints? strides, ints? dilations, ints? pads, str auto_pad="NOTSET",
      bool ceil_mode=false, float p=2.0) -> T
    types: *floats
    body: |
      K, pads = onnx.pool_window(X.shape[2:], kernel_shape, strides, dilations, pads, auto_pad, ceil_mode)
      return lp_pool(X, K, strides, dilations, pads, ceil_mode, p)
    examples:
      - LpPool(f32[[[3, -4, 1]]], kernel_shape=[2], p=1) -> f32[[[7, 5]]]

  - op: GlobalMaxPool
    doc: The largest element of each channel.
    sig: (T X) -> T
    types: *floats
    body: return reduce_max(X, range(2, X.rank), keep=true)
    examples:
      - GlobalMaxPool(f32[[[1, 3], [6, 5]]]) -> f32[[[3], [6]]]

  - op: GlobalAveragePool
    doc: The mean of each channel.
    sig: (T X) -> T
    types: *floats
    body: return reduce_mean(X, range(2, X.rank), keep=true)
    examples:
      - GlobalAveragePool(f32[[[1, 3], [6, 5]]]) -> f32[[[2], [5.5]]]

  - op: GlobalLpPool
    doc: The p-norm of each channel.
    sig: (T X; float p=2.0) -> T
    types: *floats
    body: return reduce_norm(X, range(2, X.rank), keep=true, p=p)
    examples:
      - GlobalLpPool(f32[[[3, -4]]]) -> f32[[[5]]]
