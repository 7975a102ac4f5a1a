# TensorFlow's pools, and the window geometry that its convolutions share with them.
version: 1
dialect: ge
ops:
  - op: spatial
    doc: The spatial values of a list that has one for each axis, and `idle` for the other two.
    internal: true
    sig: (ints? values, bool is_last, int idle, str name, int rank=4) -> ints
    body: |
      values = per_axis(values, rank, idle, name)
      check values[[0, rank - 1 if is_last else 1]] == [idle, idle], name, " must be ", idle, " for the batch and the channels"
      return values[1:-1] if is_last else values[2:]
    examples:
      - i64[spatial([1, 2, 3, 1], true, 1, "strides")] -> i64[2, 3]

  - op: image_window
    doc: The images as [N, C, ...], and the strides, dilations and pads of a window of shape K on them.
    internal: true
    sig: >-
      (T x, ints K, ints strides, ints? dilations, str padding, ints? explicit, bool is_last) -> (T,
      ints, ints, ints)
    body: |
      rank = len(K) + 2
      check x.rank == rank, "the input must have rank ", rank
      X = channels_first(x, is_last)
      step, gap = ge.spatial(strides, is_last, 1, "strides", rank), ge.spatial(dilations, is_last, 1, "dilations", rank)
      if padding == "SAME": return X, step, gap, same_pads(X.shape[2:], K, step, gap)
      if padding == "VALID": return X, step, gap, zeros(2 * len(K))
      check padding == "EXPLICIT" and rank == 4, "unknown padding ", padding
      pairs = per_axis(explicit, 8, 0, "explicit_paddings")
      return X, step, gap, [ge.spatial(pairs[side::2], is_last, 0, "explicit_paddings") for side in 2]
    examples:
      - image_window(f32[[[[1, 2]]]], [1, 1], [1, 1, 1, 1], none, "VALID", none, true) -> f32[[[[1]], [[2]]]]

  - op: MaxPool
    doc: The largest element of each window, laid out as for `Conv2D`.
    sig: >-
      (T x; ints ksize, ints strides, str padding, ints? explicit_paddings, str data_format="NHWC")
      -> T
    types: {T: [number]}
    like: |
      if data_format != "NHWC" or padding == "EXPLICIT": return none
      return channels_last(onnx.MaxPool(channels_first(x), ksize[1:3], strides[1:3],
          auto_pad="SAME_UPPER" if padding == "SAME" else "VALID"))
    body: |
      is_last = is_channels_last(data_format)
      K = ge.spatial(ksize, is_last, 1, "ksize")
      X, step, gap, pads = ge.image_window(x, K, strides, none, padding, explicit_paddings, is_last)
      return channels_last(max_pool(X, K, step, gap, pads), is_last)
    examples:
      - MaxPool(f32[[[[2], [8], [4]]]], ksize=[1, 1, 2, 1], strides=[1, 1, 1, 1], padding="SAME") -> f32[[[[8], [8], [4]]]]

  - op: AvgPool
    doc: The mean of each window. The pads take no part.
    sig: >-
      (T x; ints ksize, ints strides, str padding, ints? explicit_paddings, str data_format="NHWC")
      -> T
    types: {T: [float]}
    like: |
      if data_format != "NHWC" or padding == "EXPLICIT": return none
      return channels_last(onnx.AveragePool(channels_first(x), ksize[1:3], strides[1:3],
          auto_pad="SAME_UPPER" if padding == "SAME" else "VALID"))
    body: |
      is_last = is_channels_last(data_format)
      K = ge.spatial(ksize, is_last, 1, "ksize")
      X, step, gap, pads = ge.image_window(x, K, strides, none, padding, explicit_paddings, is_last)
      return channels_last(average_pool(X, K, step, gap, pads), is_last)
    examples:
      - AvgPool(f32[[[[2], [8], [4]]]], ksize=[1, 1, 2, 1], strides=[1, 1, 1, 1], padding="SAME") -> f32[[[[5], [6], [4]]]]

  - op: Dilation2D
    doc: For each channel, the largest sum of a pixel of a window and its element of `filter`, [H, W, C].
    sig: (T x, T filter; ints strides, ints rates, str padding) -> T
    types: {T: [number]}
    body: |
      K = filter.shape[:2]
      check filter.shape == [K, x.shape[-1]], "the filter must be [H, W, ", x.shape[-1], "]"
      X, step, gap, pads = ge.image_window(x, K, strides, rates, padding, none, true)
      step, gap, before, after, O = window(X.shape[2:], K, step, gap, pads)
      def term(n, place, k, c):
        return where(all(place >= 0) and all(place < X.shape[2:]), x.at([n, place, c]) + filter[k, c], T.lowest)
      Y[n in X.shape[0], o in O, c in X.shape[1]] = max(k in K: term(n, o * step + k * gap - before, k, c))
      return Y
    examples:
      - Dilation2D(f32[[[[1], [5]]]], f32[[[10], [0]]], strides=[1, 1, 1, 1], rates=[1, 1, 1, 1], padding="SAME") -> f32[[[[11], [15]]]]

  - op: ExtractImagePatches
    doc: Each window of NHWC images, flattened into the channels.
    sig: (T x; ints ksizes, ints strides, ints rates, str padding) -> T
    body: |
      K = ge.spatial(ksizes, true, 1, "ksizes")
      X, step, gap, pads = ge.image_window(x, K, strides, rates, padding, none, true)
      step, gap, before, after, O = window(X.shape[2:], K, step, gap, pads)
      Y[n in X.shape[0], o in O, k in K, c in X.shape[1]] = x.at([n, o * step + k * gap - before, c], outside=T(0))
      return reshape(Y, [X.shape[0], O, product(K) * X.shape[1]])
    examples:
      - ExtractImagePatches(f32[[[[1], [5]]]], ksizes=[1, 1, 2, 1], strides=[1, 1, 1, 1], rates=[1, 1, 1, 1], padding="SAME") -> f32[[[[1, 5], [5, 0]]]]
