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

  - op: scan
    doc: >
      Running totals along an axis, which begin at `start` and `combine` each element in turn. An
      exclusive total leaves out the element at its own position.
    sig: (T X; int axis, str how="add", float start=0, bool exclusive=false, bool reverse=false) -> T
    types: {T: [number, complex]}
    body: |
      a = resolve_axis(axis, X.rank)
      n = X.shape[a]
      Wide = T.arithmetic
      Y = buffer(T, X.shape)
      kernel p in X.shape[:a], s in X.shape[a+1:]:
        var total = Wide(start)
        for step in n:
          i = n - 1 - step if reverse else step
          if exclusive: Y[p, i, s] = T(total)
          total = combine(total, Wide(X[p, i, s]), how)
          if not exclusive: Y[p, i, s] = T(total)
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
      Y = buffer(T, X.shape, X)
      kernel:
        for u in Slices:
          place = [wrap(Indices[u, d], X.shape[d]) for d in depth]
          kernel s in X.shape[depth:]:
            Y[place, s] = combine(Y[place, s], Updates[u, s], how)
      return Y
    examples:
      - scatter_nd(f32[[1, 2], [3, 4]], i64[[-1], [1]], f32[[10, 20], [1, 1]], "add") -> f32[[1, 2], [14, 25]]
      - scatter_nd(f32[1, 2], i64[[2]], f32[5]) -> error "out of range"

  - op: scatter_elements
    doc: >
      X with each element of Updates merged in by `combine`, in order, at its own coordinates but
      for the one along `axis`, which Indices gives.
    sig: (T X, Index Indices, T Updates; int axis=0, str how="none") -> T
    body: |
      check Indices.rank == X.rank, "the indices must have the rank of the data"
      check Indices.shape == Updates.shape, "the indices and the updates differ in shape"
      a = resolve_axis(axis, X.rank)
      Y = buffer(T, X.shape, X)
      kernel p in Indices.shape[:a], s in Indices.shape[a+1:]:
        for j in Indices.shape[a]:
          i = wrap(Indices[p, j, s], X.shape[a])
          Y[p, i, s] = combine(Y[p, i, s], Updates[p, j, s], how)
      return Y
    examples:
      - scatter_elements(i32[[1, 2, 3]], i64[[2, 2]], i32[[4, 5]], 1, "mul") -> i32[[1, 2, 60]]
