# Ops that merge elements into a running result: scans and scatters.
version: 1
dialect: core
ops:
  - op: combine
    doc: >
      Merges b into a. `how` is "none" (b replaces a), "add", "sub", "mul", "div", "min", "max"
      or "log_add_exp".
    sig: (T a, T b; str how) -> T
    elementwise: true
    body: |
      if how == "none": return b
      if how == "add": return a | b if T == bool else a + b
      if how == "mul": return a & b if T == bool else a * b
      if how == "max": return a | b if T == bool else max(a, b)
      if how == "min": return a & b if T == bool else min(a, b)
      if how == "sub": return a - b
      if how == "log_add_exp":
        high = max(a, b)
        return where(abs(high) == inf, high, high + log1p(exp(min(a, b) - high)))
      check how == "div", "unknown reduction '", how, "'"
      return a / b
    examples:
      - combine(f32[1, 5], f32[3, 2], "max") -> f32[3, 5]
      - combine(f32[1], f32[3], "mean") -> error "unknown reduction"

  - op: may_drift
    doc: >-
      Whether merging `count` values into one, in turn, may pile up rounding errors that matter. It
      decides how carefully a result is computed, never what it means.
    internal: true
    sig: (type Of, str how, int count) -> bool
    body: |
      rounds = (Of.is_float or Of.is_complex) and how not in ["none", "min", "max"]
      return rounds and not (known(count <= 256) and count <= 256)

  - op: accumulate
    doc: >
      X after `updates(merge)`, a function whose kernels call `merge(indices, value)` to `combine` a
      value into an element, at most `count` times for each. The error does not grow with that count.
      With `depth`, that many indices pick a slice, and `value` is a function of the other indices.
    sig: (T X, str how, int count, any updates; int? depth) -> T
    body: |
      Leading, Slice = X.shape[:X.rank if depth == none else depth], X.shape[X.rank if depth == none else depth:]
      is_long, is_sum = may_drift(T, how, count), how in ["add", "sub"]
      # Single elements that are each updated often repay the passes that widen and narrow them.
      is_busy = (product(Slice) < 4) & (count // 4 >= X.size)
      Wide = T if how in ["none", "min", "max"] else T.arithmetic
      if is_long and (known(is_busy) and is_busy or not is_sum): Wide = c128 if T.is_complex else f64
      Y = buffer(Wide, X.shape, Wide(X))
      def element(value, s): return Wide(value if depth == none else value(s))
      def merge_plainly(place, value):
        kernel s in Slice: Y[place, s] = combine(Y[place, s], element(value, s), how)
      merge = merge_plainly
      if is_long and is_sum and Wide == T.arithmetic:
        # Kahan's summation: what rounding adds to an element is taken off its next update. Most slices
        # get too few updates to drift, so it starts after those, and their Excess is never touched.
        Excess, Seen, few = buffer(Wide, X.shape), buffer(u8, Leading, 0), 32
        def merge(place, value):
          if Seen[place] < few:
            merge_plainly(place, value)
            Seen[place] += 1
            if Seen[place] == few:
              kernel s in Slice: Excess[place, s] = 0
          else:
            kernel s in Slice:
              old, term = Y[place, s], (element(value, s) if how == "add" else -element(value, s)) - Excess[place, s]
              excess = old + term - old - term
              Y[place, s] = old + term
              Excess[place, s] = where(excess * 0 == 0, excess, Wide(0))  # not after an infinity
      updates(merge)
      return T(Y)
    examples:
      - |
        def updates(merge):
          kernel:
            for i in 1000: merge([i % 2], f32(1))
        accumulate(f32[0, 1e8], "add", 500, updates) -> f32[500, 100000500]

  - op: scan
    doc: >
      Running totals along an axis, which begin at `start` and `combine` each element in turn. An
      exclusive total leaves out the element at its own position.
    sig: (T X; int axis, str how="add", float start=0, bool exclusive=false, bool reverse=false) -> T
    types: {T: [number, complex]}
    body: |
      a = resolve_axis(axis, X.rank)
      n = X.shape[a]
      is_long = may_drift(T, how, n)
      Wide = (c128 if T.is_complex else f64) if is_long else T.arithmetic
      keeps_errors = is_long and Wide == T and how == "add"  # as there is no wider type
      Y = buffer(T, X.shape)
      kernel p in X.shape[:a], s in X.shape[a+1:]:
        var total = Wide(start)
        var excess = Wide(0)
        def result(): return T(where(excess * 0 == 0, total - excess, total) if keeps_errors else total)
        for step in n:
          i = n - 1 - step if reverse else step
          if exclusive: Y[p, i, s] = result()
          old, term = total, Wide(X[p, i, s])
          total = combine(old, term, how)
          if keeps_errors: excess += (total - (total - old) - old) + (total - old - term)
          if not exclusive: Y[p, i, s] = result()
      return Y
    examples:
      - scan(i32[[1, 2, 3], [4, 5, 6]], 1) -> i32[[1, 3, 6], [4, 9, 15]]
      - scan(f32[2, 3, 4], 0, "mul", 1, exclusive=true, reverse=true) -> f32[12, 4, 1]

  - op: scatter_nd
    doc: >
      X with slices of Updates merged in by `combine`, in order. The last axis of Indices holds the
      leading coordinates of each slice; a negative one counts from the back.
    sig: (T X, Index Indices, T Updates; str how="none") -> T
    body: |
      check Indices.rank >= 1, "the indices need at least one axis"
      depth, Slices = Indices.shape[-1], Indices.shape[:-1]
      check depth <= X.rank, "an index has ", depth, " coordinates for a tensor of rank ", X.rank
      check Updates.shape == [Slices, X.shape[depth:]], "the updates do not have the shape that the indices select"
      # With no element to write, the kernel and its checks would not run.
      def fits(index, size): return -size <= index and index < size
      Fits[u in Slices] = X.size > 0 or all([fits(i64(Indices[u, d]), X.shape[d]) for d in depth])
      check Fits, "an index is out of range for an empty tensor"
      def updates(merge):
        kernel:
          for u in Slices:
            place = [wrap(Indices[u, d], X.shape[d]) for d in depth]
            def value(s): return Updates[u, s]
            merge(place, value)
      return accumulate(X, how, product(Slices), updates, depth)
    examples:
      - scatter_nd(f32[[1, 2], [3, 4]], i64[[-1], [1]], f32[[10, 20], [1, 1]], "add") -> f32[[1, 2], [14, 25]]
      - scatter_nd(f32[1, 2], i64[[2]], f32[5]) -> error "out of range"
      - scatter_nd(f32[], i64[[0]], f32[5]) -> error "out of range"
      - scatter_nd(f32[[], []], i64[[2]], f32[[]]) -> error "out of range"

  - op: scatter_elements
    doc: >
      X with each element of Updates merged in by `combine`, in order, at its own coordinates but
      for the one along `axis`, which Indices gives.
    sig: (T X, Index Indices, T Updates; int axis=0, str how="none") -> T
    body: |
      check Indices.rank == X.rank, "the indices must have the rank of the data"
      check Indices.shape == Updates.shape, "the indices and the updates differ in shape"
      check X.size > 0 or Indices.size == 0, "an index is out of range for an empty tensor"
      a = resolve_axis(axis, X.rank)
      def updates(merge):
        kernel p in Indices.shape[:a]:
          for j in Indices.shape[a]:
            kernel s in Indices.shape[a+1:]: merge([p, wrap(Indices[p, j, s], X.shape[a]), s], Updates[p, j, s])
      return accumulate(X, how, Indices.shape[a], updates)
    examples:
      - scatter_elements(i32[[1, 2, 3]], i64[[2, 2]], i32[[4, 5]], 1, "mul") -> i32[[1, 2, 60]]
      - scatter_elements(f32[], i64[0], f32[5]) -> error "out of range"
