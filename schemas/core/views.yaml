# Ops that rearrange one tensor. In all of `core`, a negative axis counts from the back.
version: 1
dialect: core
ops:
  - op: resolve_axis
    doc: An axis of a tensor of this rank, counted from the front.
    internal: true
    sig: (int axis, int rank) -> int
    body: |
      check -rank <= axis and axis < rank, "axis ", axis, " is out of range for rank ", rank
      return wrap(axis, rank)
    examples:
      - i64[resolve_axis(-1, 3)] -> i64[2]

  - op: running_totals
    doc: Each item plus all before it. Halving keeps a long list quick.
    internal: true
    sig: (ints items) -> ints
    body: |
      if len(items) <= 1: return items
      front = running_totals(items[:len(items) // 2])
      return [front, front[-1] + running_totals(items[len(front):])]
    examples:
      - i64[running_totals([1, 2, 4, 0, 8])] -> i64[1, 3, 7, 7, 15]

  - op: resolve_axes
    doc: Distinct axes of a tensor of this rank, counted from the front.
    internal: true
    sig: (ints axes, int rank) -> ints
    body: |
      resolved = [resolve_axis(axis, rank) for axis of axes]
      for i in len(resolved):
        check find(resolved, resolved[i]) == i, "axis ", resolved[i], " is given twice"
      return resolved
    examples:
      - i64[resolve_axes([-1, 0], 3)] -> i64[2, 0]

  - op: transpose
    doc: Axis i of the result is axis perm[i] of X. By default the axes are reversed.
    sig: (T X, ints? perm) -> T
    body: |
      order = range(X.rank)[::-1] if perm == none else resolve_axes(perm, X.rank)
      check len(order) == X.rank, "the permutation ", order, " does not fit rank ", X.rank
      inverse = [find(order, a) for a in X.rank]
      Y[i in X.shape[order]] = X[i[inverse]]
      return Y
    examples:
      - transpose(f32[[1, 2, 3], [4, 5, 6]]) -> f32[[1, 4], [2, 5], [3, 6]]
      - transpose(f32[[[1, 2], [3, 4]]], [2, 0, 1]) -> f32[[[1, 3]], [[2, 4]]]

  - op: is_single
    doc: Whether a size is 1, where the rank of a result hangs on that.
    internal: true
    sig: (int n) -> bool
    body: return decide(n == 1, "the rank would depend on the size ", n, "; give the axes")
    examples:
      - i64[1 if is_single(1) else 0] -> i64[1]

  - op: squeeze
    doc: Removes axes of size 1; by default all of them.
    sig: (T X, ints? axes) -> T
    body: |
      if axes == none: axes = [a for a in X.rank if is_single(X.shape[a])]
      axes = resolve_axes(axes, X.rank)
      for a of axes: check X.shape[a] == 1, "axis ", a, " has size ", X.shape[a], ", not 1"
      kept = [a for a in X.rank if a not in axes]
      Y[i in X.shape[kept]] = X[[i[find(kept, a)] if a in kept else 0 for a in X.rank]]
      return Y
    examples:
      - squeeze(f32[[[1], [2]]], [-1]) -> f32[[1, 2]]
      - squeeze(f32[[[1], [2]]]) -> f32[1, 2]

  - op: unsqueeze
    doc: Inserts axes of size 1 at these positions of the result.
    sig: (T X, ints axes) -> T
    body: |
      rank = X.rank + len(axes)
      axes = resolve_axes(axes, rank)
      kept = [a for a in rank if a not in axes]
      Y[i in [X.shape[find(kept, a)] if a in kept else 1 for a in rank]] = X[i[kept]]
      return Y
    examples:
      - unsqueeze(f32[1, 2], [0, -1]) -> f32[[[1], [2]]]

  - op: infer_reshape
    doc: Like `reshape`, but one size may be -1, which stands for whatever is left.
    sig: (T X, ints shape) -> T
    body: |
      open = [a for a in len(shape) if known(shape[a]) and shape[a] == -1]
      check len(open) <= 1, "the shape ", shape, " has more than one -1"
      for a of open:
        # A size on both sides cancels, which a division of their products may not show, and cannot if it is 0.
        whole, rest = X.shape, 1
        for size of [shape[:a], shape[a+1:]]:
          at = find([known(n - size) and n == size for n of whole], true)
          if at >= 0: whole[at] = 1
          else: rest *= size
        check product(whole) % rest == 0, "cannot reshape ", X.shape, " to ", shape
        shape[a] = product(whole) // rest
      # A size that is found at run time may be the -1.
      unsure = [a for a in len(shape) if not (known(shape[a] >= 0) and shape[a] >= 0)]
      if len(open) == 0 and len(unsure) > 0:
        check sum([where(shape[a] == -1, 1, 0) for a of unsure]) <= 1, "the shape ", shape, " has more than one -1"
        left = X.size // product(abs(shape))
        for a of unsure: shape[a] = where(shape[a] == -1, left, shape[a])
      return reshape(X, shape)
    examples:
      - infer_reshape(f32[1, 2, 3, 4], [-1, 2]) -> f32[[1, 2], [3, 4]]

  - op: flatten
    doc: A matrix whose rows run over the axes before `axis`, and its columns over the rest.
    sig: (T X, int axis=1) -> T
    body: |
      a = axis if axis == X.rank else resolve_axis(axis, X.rank)
      return reshape(X, [product(X.shape[:a]), product(X.shape[a:])])
    examples:
      - flatten(f32[[[1, 2], [3, 4]]], -1) -> f32[[1, 2], [3, 4]]

  - op: align
    doc: Appends axes of size 1, so that X broadcasts from `axis` on in a tensor of this rank.
    sig: (T X, int rank, int axis=1) -> T
    body: |
      tail = rank - resolve_axis(axis, rank) - X.rank
      check tail >= 0, "shape ", X.shape, " does not fit rank ", rank, " from axis ", axis
      return unsqueeze(X, range(X.rank, X.rank + tail))
    examples:
      - align(f32[1, 2], 3) -> f32[[1], [2]]

  - op: slice_range
    doc: The first position and the count of Python's start:end:step on an axis of size n.
    internal: true
    sig: (int n, int? start, int? end, int step) -> (int, int)
    body: |
      check step != 0, "the step is 0"
      # Going backwards, the bounds run from n - 1 down to -1.
      back = where(step < 0, 1, 0)
      # Each branch is limited to its own sign, so that the result has bounds even if `bound` has none.
      def clamp(bound):
        return where(bound < 0, max(min(bound, -1) + n, -back), min(max(bound, 0), n - back))
      first = back * (n - 1) if start == none else clamp(start)
      stop = where(step < 0, -1, n) if end == none else clamp(end)
      distance = where(step < 0, first - stop, stop - first)
      stride = abs(max(step, -0x7fffffffffffffff))
      return first, max((distance - 1) // stride + 1, 0)
    examples:
      - i64[slice_range(5, -2, none, -2)] -> i64[3]

  - op: slice
    doc: Python's start:end:step along one axis. Bounds beyond the axis are clamped.
    sig: (T X, int axis, int? start, int? end, int step=1) -> T
    body: |
      a = resolve_axis(axis, X.rank)
      first, count = slice_range(X.shape[a], start, end, step)
      Y[p in X.shape[:a], i in count, s in X.shape[a+1:]] = X[p, first + i * step, s]
      return Y
    examples:
      - slice(f32[0, 1, 2, 3, 4], 0, 1, 9223372036854775807, 2) -> f32[1, 3]
      - slice(f32[0, 1, 2, 3, 4], 0, -2, none, -2) -> f32[3, 1]

  - op: narrow
    doc: The `count` positions from `start` on along one axis, all of which must exist.
    sig: (T X, int axis, int start, int count) -> T
    body: |
      a = resolve_axis(axis, X.rank)
      fits = start >= 0 and count >= 0 and count <= X.shape[a] - start
      check fits, "cannot take ", count, " from position ", start, " of ", X.shape[a]
      Y[p in X.shape[:a], i in count, s in X.shape[a+1:]] = X[p, start + i, s]
      return Y
    examples:
      - narrow(f32[0, 1, 2, 3], 0, 1, 2) -> f32[1, 2]

  - op: split
    doc: Cuts an axis into parts of these sizes.
    sig: (T X, ints sizes, int axis=0) -> T...
    body: |
      n = X.shape[resolve_axis(axis, X.rank)]
      check sum(sizes) == n, "the sizes ", sizes, " do not add up to ", n
      starts = [0, running_totals(sizes)]
      return [narrow(X, axis, starts[k], sizes[k]) for k in len(sizes)]
    examples:
      - split(f32[1, 2, 3], [1, 2]) -> f32[1], f32[2, 3]

  - op: split_evenly
    doc: Cuts an axis into `count` parts of one size, rounded up; the last ones take what is left.
    sig: (T X, int count, int axis=0) -> T...
    body: |
      check count > 0, "cannot split into ", count, " parts"
      n = X.shape[resolve_axis(axis, X.rank)]
      size = (n + count - 1) // count
      return split(X, [min((i + 1) * size, n) - min(i * size, n) for i in count], axis)
    examples:
      - split_evenly(f32[1, 2, 3], 2) -> f32[1, 2], f32[3]

  - op: tile
    doc: Repeats the whole of X along each axis.
    sig: (T X, ints repeats) -> T
    body: |
      check len(repeats) == X.rank, "the repeats ", repeats, " do not fit rank ", X.rank
      check repeats >= 0, "the repeats ", repeats, " include a negative one"
      check repeats <= (1 << 62) // max(X.shape, 1), "the repeats ", repeats, " are too many"
      Y[i in X.shape * repeats] = X[i % X.shape]
      return Y
    examples:
      - tile(f32[[1, 2]], [2, 2]) -> f32[[1, 2, 1, 2], [1, 2, 1, 2]]
      - tile(f32[1, 2, 3, 4], [0x4000000000000001]) -> error "too many"

  - op: depth_to_space
    doc: >-
      Moves channels of an [N, C, H, W] tensor into square blocks. The place in the block is the
      major part of the old channel, or with `channel_major` the minor part.
    sig: (T X, int block, bool channel_major=false) -> T
    body: |
      check X.rank == 4, "the input must have rank 4"
      N, C, H, W = X.shape
      area = block * block
      check block > 0 and C % area == 0, C, " channels do not fill blocks of side ", block
      def channel(c, place): return c * area + place if channel_major else place * (C // area) + c
      Y[n in N, c in C // area, h in H * block, w in W * block] = X[
          n, channel(c, h % block * block + w % block), h // block, w // block]
      return Y
    examples:
      - depth_to_space(reshape(f32[range(8)], [1, 8, 1, 1]), 2) -> f32[[[[0, 2], [4, 6]], [[1, 3], [5, 7]]]]

  - op: space_to_depth
    doc: The inverse of `depth_to_space`.
    sig: (T X, int block, bool channel_major=false) -> T
    body: |
      check X.rank == 4, "the input must have rank 4"
      N, C, H, W = X.shape
      check block > 0 and H % block == 0 and W % block == 0, "blocks of side ", block, " do not tile ", [H, W]
      Blocks = reshape(X, [N, C, H // block, block, W // block, block])
      Moved = transpose(Blocks, [0, 1, 3, 5, 2, 4] if channel_major else [0, 3, 5, 1, 2, 4])
      return reshape(Moved, [N, C * block * block, H // block, W // block])
    examples:
      - space_to_depth(f32[[[[0, 2], [4, 6]], [[1, 3], [5, 7]]]], 2) -> reshape(f32[range(8)], [1, 8, 1, 1])
