# Ops that choose where each element comes from: by its position, or by a tensor of indices.
version: 1
dialect: core
ops:
  - op: concat
    doc: Joins tensors along an axis; their other sizes must agree.
    sig: (T... Parts; int axis=0) -> T
    body: |
      check len(Parts) > 0, "there is nothing to join"
      First = Parts[0]
      a = resolve_axis(axis, First.rank)
      outer, inner = First.shape[:a], First.shape[a+1:]
      for Part of Parts:
        fits = Part.rank == First.rank and Part.shape[:a] == outer and Part.shape[a+1:] == inner
        check fits, "cannot join shapes ", First.shape, " and ", Part.shape, " along axis ", a
      Parts = [Part for Part of Parts if not (known(Part.shape[a]) and Part.shape[a] == 0)]
      if len(Parts) == 0: return First
      starts = [0, running_totals([Part.shape[a] for Part of Parts])]
      # Halving keeps the expression shallow however many parts there are.
      def pick(lo, hi, p, i, s):
        if hi - lo == 1: return Parts[lo].at([p, i - starts[lo], s])
        middle = (lo + hi) // 2
        return where(i < starts[middle], pick(lo, middle, p, i, s), pick(middle, hi, p, i, s))
      Y[p in outer, i in starts[-1], s in inner] = pick(0, len(Parts), p, i, s)
      return Y
    examples:
      - concat(f32[[1], [2]], f32[[3, 4], [5, 6]], axis=-1) -> f32[[1, 3, 4], [2, 5, 6]]
      - concat(f32[[1]], f32[[1, 2]]) -> error "cannot join"

  - op: stack
    doc: Joins tensors of one shape along a new axis.
    sig: (T... Parts; int axis=0) -> T
    body: return concat([unsqueeze(Part, [axis]) for Part of Parts], axis=axis)
    examples:
      - stack(f32[1, 2], f32[3, 4], axis=1) -> f32[[1, 3], [2, 4]]

  - op: pad
    doc: >-
      Widens each axis by `before` and `after`; a negative width crops first. The border is `value`
      (default 0) in mode "constant", the nearest element in "edge", the other end in "wrap", and a
      mirror image in "reflect" and "symmetric", of which only the latter repeats the edge.
    sig: (T X, ints before, ints after, T? value; str mode="constant") -> T
    body: |
      check len(before) == X.rank and len(after) == X.rank, "the pads do not fit rank ", X.rank
      check mode in ["constant", "edge", "wrap", "reflect", "symmetric"], "unknown mode ", mode
      if known([before, after]) and [before, after] == zeros(2 * X.rank): return X
      shape = X.shape + before + after
      check shape >= 0, "the pads crop more than the shape ", X.shape
      if mode == "constant":
        Value = expand(T(0), []) if value == none else reshape(value, [])
        Y[i in shape] = X.at(i - before, outside=Value[])
        return Y
      first = max(-before, 0)
      sizes = X.shape - first - max(-after, 0)
      check product(sizes) > 0 or product(shape) == 0, "an empty axis has no elements to pad with"
      def source(a, i):
        n, j = sizes[a], i - max(before[a], 0)
        if known([before[a], after[a]]) and before[a] <= 0 and after[a] <= 0: return j
        if mode == "edge": return min(max(j, 0), n - 1)
        if mode == "wrap": return j % n
        if mode == "reflect":
          once = max(before[a], after[a]) < n
          return n - 1 - abs((abs(j) if known(once) and once else j % (2 * n - 2)) - (n - 1))
        return min(j % (2 * n), 2 * n - 1 - j % (2 * n))
      # Told apart, the inside is a plain copy, and so is what each border has of it.
      def is_inside(a, i): return (i >= before[a]) & (i < before[a] + X.shape[a])
      def place(a, i): return where(is_inside(a, i), i - before[a], first[a] + source(a, i))
      def element(i): return X.at([place(a, i[a]) for a in X.rank])
      Y[i in shape] = X.at(i - before, outside=element(i))
      return Y
    examples:
      - pad(f32[1, 2, 3], [2], [-1], f32(9)) -> f32[9, 9, 1, 2]
      - pad(f32[1, 2, 3], [2], [1], mode="edge") -> f32[1, 1, 1, 2, 3, 3]
      - pad(f32[1, 2, 3], [2], [1], mode="wrap") -> f32[2, 3, 1, 2, 3, 1]
      - pad(f32[1, 2, 3], [3], [1], mode="reflect") -> f32[2, 3, 2, 1, 2, 3, 2]
      - pad(f32[1, 2, 3], [2], [1], mode="symmetric") -> f32[2, 1, 1, 2, 3, 3]

  - op: gather
    doc: >-
      Replaces an axis of X by the axes of I, taking the slices that I names. Here and in the other
      gathers a negative index counts from the back.
    sig: (T X, Index I; int axis=0) -> T
    body: |
      a = resolve_axis(axis, X.rank)
      Y[p in X.shape[:a], q in I.shape, s in X.shape[a+1:]] = X[p, wrap(I[q], X.shape[a]), s]
      return Y
    examples:
      - gather(f32[[1, 2], [3, 4]], i64[-1], axis=1) -> f32[[2], [4]]

  - op: gather_elements
    doc: Each element of I replaces its own position along one axis, and picks that element of X.
    sig: (T X, Index I; int axis=0) -> T
    body: |
      check I.rank == X.rank, "the indices have rank ", I.rank, " and the data ", X.rank
      a = resolve_axis(axis, X.rank)
      Y[i in I.shape] = X[i[:a], wrap(I[i], X.shape[a]), i[a+1:]]
      return Y
    examples:
      - gather_elements(f32[[1, 2], [3, 4]], i64[[1, 1], [0, -1]], axis=1) -> f32[[2, 2], [3, 4]]

  - op: gather_nd
    doc: >-
      Each row along the last axis of I indexes the leading axes of X, after the `batch_dims` axes
      that the two share.
    sig: (T X, Index I; int batch_dims=0) -> T
    body: |
      check 0 <= batch_dims and batch_dims < I.rank, "batch_dims must be below the indices' rank"
      end = batch_dims + I.shape[-1]
      check end <= X.rank, "indices of length ", I.shape[-1], " do not fit rank ", X.rank
      check I.shape[:batch_dims] == X.shape[:batch_dims], "the batch sizes differ"
      def position(q): return [wrap(I[q, j], X.shape[batch_dims + j]) for j in I.shape[-1]]
      Y[q in I.shape[:-1], s in X.shape[end:]] = X[q[:batch_dims], position(q), s]
      return Y
    examples:
      - gather_nd(f32[[1, 2], [3, 4]], i64[[1, 0], [0, -1]]) -> f32[3, 2]
      - gather_nd(f32[[1, 2], [3, 4]], i64[[1], [0]], batch_dims=1) -> f32[2, 3]

  - op: one_hot
    doc: Inserts an axis of size `depth` that is `on` where I points and `off` elsewhere.
    sig: (Index I, int depth, T on, T off; int axis=-1) -> T
    body: |
      a = resolve_axis(axis, I.rank + 1)
      On, Off = reshape(on, []), reshape(off, [])
      # With the index clamped first, 32 bits suffice, and a vector has twice the lanes.
      Narrow = i32 if known(depth) and depth < i32.highest else i64
      def is_hot(index, j): return Narrow(min(max(i64(index), -1), depth)) == Narrow(j)
      Y[p in I.shape[:a], j in depth, s in I.shape[a:]] = where(is_hot(I[p, s], j), On[], Off[])
      return Y
    examples:
      - one_hot(i64[1, -1], 3, f32(5), f32(0)) -> f32[[0, 5, 0], [0, 0, 0]]

  - op: arange
    doc: start, start + step and so on, up to but not including `limit`.
    sig: (T start, T limit, T step) -> T
    types: {T: [number]}
    body: |
      Wide = f64 if T.is_float else i64
      first, last, stride = [Wide(reshape(V, [])[]) for V of [start, limit, step]]
      check stride != 0, "the step is 0"
      if T.is_float: count = i64(ceil((last - first) / stride))
      else:
        # The first formula cannot overflow, and the second is the one that the simplifier follows.
        is_far = min(first, last) < -(1 << 61) or max(first, last) > 1 << 61
        count = where(is_far, last // stride - first // stride + i64(abs(last % stride) > abs(first % stride)),
            (sign(stride) * (last - first) - 1) // abs(stride) + 1)
      Y[i in max(count, 0)] = T(first + i * stride)
      return Y
    examples:
      - arange(i32(10), i32(3), i32(-3)) -> i32[10, 7, 4]
      - arange(i64(-0x7000000000000000), i64(0x7000000000000000), i64(0x7000000000000000)) -> i64[-0x7000000000000000, 0]
