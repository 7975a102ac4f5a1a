# Windows that slide over the spatial axes of an [N, C, ...] tensor, and the pools.
version: 1
dialect: core
ops:
  - op: per_axis
    doc: A list of `count` numbers, which are all `fallback` if none are given.
    internal: true
    sig: (ints? given, int count, int fallback, str name) -> ints
    body: |
      if given == none or len(given) == 0: return ones(count) * fallback
      check len(given) == count, name, " must have ", count, " values, not ", len(given)
      return given
    examples:
      - i64[per_axis(none, 2, 1, "strides")] -> i64[1, 1]

  - op: window
    doc: >-
      The geometry of a window of shape K over axes of these sizes. Strides and dilations default to
      1. The pads, all those before and then all those after, default to 0. With `ceil_mode` the
      last window may overhang, unless it would start beyond the input. Gives the strides, the
      dilations, the pads before, the pads after, and the number of windows along each axis.
    internal: true
    sig: (ints sizes, ints K, ints? strides, ints? dilations, ints? pads, bool ceil_mode=false) -> (ints, ints, ints, ints, ints)
    body: |
      rank = len(sizes)
      check len(K) == rank, "the kernel ", K, " does not fit the spatial sizes ", sizes
      step, gap = per_axis(strides, rank, 1, "strides"), per_axis(dilations, rank, 1, "dilations")
      check [K, step, gap] > 0, "kernel sizes, strides and dilations must be positive"
      pads = per_axis(pads, 2 * rank, 0, "pads")
      before, after = pads[:rank], pads[rank:]
      room = sizes + before + after - ((K - 1) * gap + 1)
      O = room // step + 1
      if ceil_mode: O = min((room + step - 1) // step, (sizes + before - 1) // step) + 1
      check O >= 0, "the kernel ", K, " is larger than the padded input ", sizes + before + after
      return step, gap, before, after, O
    examples:
      - i64[window([5], [2], [2])] -> i64[2]

  - op: same_pads
    doc: >-
      The pads that give ceil(size / stride) windows. An odd one out goes after, or with `lower`
      before.
    internal: true
    sig: (ints sizes, ints K, ints? strides, ints? dilations, bool lower=false) -> ints
    body: |
      rank = len(sizes)
      check len(K) == rank, "the kernel ", K, " does not fit the spatial sizes ", sizes
      step, gap = per_axis(strides, rank, 1, "strides"), per_axis(dilations, rank, 1, "dilations")
      total = max((K - 1) * gap - (sizes - 1) % step, 0)
      half = total // 2
      return [total - half, half] if lower else [half, total - half]
    examples:
      - i64[same_pads([6], [3], [2])] -> i64[0, 1]

  - op: pad_for_window
    doc: >-
      Pads X with `value` so that every `window` lies inside. Gives that tensor, the strides, the
      dilations and the numbers of windows: element k of window o is at o * stride + k * dilation.
    internal: true
    sig: (T X, T value, ints K, ints? strides, ints? dilations, ints? pads, bool ceil_mode=false) -> (T, ints, ints, ints)
    body: |
      check X.rank >= 2, "the input has no channel axis"
      step, gap, before, after, O = window(X.shape[2:], K, strides, dilations, pads, ceil_mode)
      if ceil_mode: after = max(after, (O - 1) * step + (K - 1) * gap + 1 - X.shape[2:] - before)
      return pad(X, [0, 0, before], [0, 0, after], value), step, gap, O
    examples:
      - pad_for_window(f32[[[1, 2, 3]]], f32(9), [2], [2], ceil_mode=true) -> f32[[[1, 2, 3, 9]]]

  - op: reduce_windows
    doc: >-
      The "max" or the "sum" of each window of the padded tensor P. Windows that overlap widely are
      taken an axis at a time, so that they share their columns.
    internal: true
    sig: (T P; str how, ints K, ints step, ints gap, ints O) -> T
    body: |
      def reduced(X, K, step, O):
        if how == "max":
          Y[p in X.shape[:2], o in O] = max(k in K: X[p, o * step + k * gap])
          return Y
        Y[p in X.shape[:2], o in O] = sum(k in K: X[p, o * step + k * gap])
        return Y
      if len(K) < 2 or not known([K, step]): return reduced(P, K, step, O)
      if K[0] * product(step[1:]) + product(K[1:]) + 3 >= product(K): return reduced(P, K, step, O)
      whole = ones(len(K) - 1)
      Columns = reduced(P, [K[0], whole], [step[0], whole], [O[0], P.shape[3:]])
      return reduced(Columns, [1, K[1:]], [1, step[1:]], O)
    examples:
      - reduce_windows(f32[[[1, 2, 3]]], "sum", [2], [1], [1], [2]) -> f32[[[3, 5]]]

  - op: max_pool
    doc: The largest element of each window of shape K. The pads take no part.
    sig: &pool (T X; ints K, ints? strides, ints? dilations, ints? pads, bool ceil_mode=false) -> T
    types: {T: [number]}
    body: |
      P, step, gap, O = pad_for_window(X, least(T), K, strides, dilations, pads, ceil_mode)
      return reduce_windows(P, "max", K, step, gap, O)
    examples:
      - max_pool(f32[[[-1, -3, -2]]], [2], pads=[1, 0]) -> f32[[[-1, -1, -2]]]

  - op: max_pool_positions
    doc: >-
      Where in its own channel of X each element of Y, the `max_pool` of X, came from, as a row-major
      offset. The first of equals wins.
    sig: (T X, T Y; ints K, ints? strides, ints? dilations, ints? pads, bool ceil_mode=false) -> i64
    types: {T: [number]}
    body: |
      sizes = X.shape[2:]
      step, gap, before, after, O = window(sizes, K, strides, dilations, pads, ceil_mode)
      def offset(p, o, i):
        x = X.at([p, i])
        found = all((0 <= i) & (i < sizes)) & ((x == Y[p, o]) | (x != x))
        return where(found, ravel(i, sizes), product(sizes) - 1)
      I[p in X.shape[:2], o in O] = min(k in K: offset(p, o, o * step + k * gap - before))
      return I
    examples:
      - max_pool_positions(f32[[[1, 3, 3]]], f32[[[3, 3]]], [2]) -> i64[[[1, 1]]]

  - op: sum_pool
    doc: The sum of each window of shape K.
    sig: *pool
    types: {T: [number]}
    body: |
      P, step, gap, O = pad_for_window(X, T(0), K, strides, dilations, pads, ceil_mode)
      return reduce_windows(P, "sum", K, step, gap, O)
    examples:
      - sum_pool(f32[[[1, 2, 3]]], [2], [2], ceil_mode=true) -> f32[[[3, 3]]]

  - op: average_pool
    doc: >-
      The mean of each window of shape K. With `count_pads` the pads count as zeros; what overhangs
      them in `ceil_mode` never counts, nor do the last `uncounted` of them along each axis.
    sig: (T X; ints K, ints? strides, ints? dilations, ints? pads, bool ceil_mode=false, bool count_pads=false,
          ints? uncounted) -> T
    types: {T: [float]}
    body: |
      step, gap, before, after, O = window(X.shape[2:], K, strides, dilations, pads, ceil_mode)
      lo = 0 * before if count_pads else before
      hi = before + X.shape[2:] + (after - per_axis(uncounted, len(K), 0, "uncounted") if count_pads else 0)
      def taps_below(end, o): return min(max((end - o * step + gap - 1) // gap, 0), K)
      Count[o in O] = T.arithmetic(product(taps_below(hi, o) - taps_below(lo, o)))
      return T(sum_pool(T.arithmetic(X), K, strides, dilations, pads, ceil_mode) / Count)
    examples:
      - average_pool(f32[[[2, 4, 8]]], [2], pads=[1, 0]) -> f32[[[2, 3, 6]]]
      - average_pool(f32[[[2, 4, 8]]], [2], pads=[1, 0], count_pads=true) -> f32[[[1, 3, 6]]]

  - op: lp_pool
    doc: The p-norm of each window of shape K.
    sig: (T X; ints K, ints? strides, ints? dilations, ints? pads, bool ceil_mode=false, float p=2.0) -> T
    types: {T: [float]}
    body: |
      check p > 0, "p must be positive"
      Real = T.arithmetic
      Total = sum_pool(pow(abs(Real(X)), Real(p)), K, strides, dilations, pads, ceil_mode)
      return T(pow(Total, Real(1 / p)))
    examples:
      - lp_pool(f32[[[3, -4, 0]]], [2]) -> f32[[[5, 4]]]
