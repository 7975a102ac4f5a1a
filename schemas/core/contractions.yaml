# Matrix products and convolution. Each is a plain sum of products of two loads, which is the form
# that the scheduler tiles.
version: 1
dialect: core
ops:
  - op: matmul
    doc: >-
      The matrix product over the last two axes; the others broadcast. A vector stands for a row on
      the left and a column on the right, and adds no axis to the result.
    sig: (T A, T B) -> T
    types: {T: [number, complex]}
    body: |
      check A.rank > 0 and B.rank > 0, "an operand has rank 0"
      rows, columns = A.shape[-2:-1], B.shape[-1:] if B.rank > 1 else []
      K = A.shape[-1]
      check K == B.shape[max(B.rank - 2, 0)], "cannot multiply shapes ", A.shape, " and ", B.shape
      batch = broadcast(A.shape[:-2], B.shape[:-2])
      def place(size, full, i): return 0 if known(size) and size == 1 else where(size == full, i, 0)
      def within(X, b): return [place(X.shape[a - 2], batch[a], b[a]) for a of range(min(2 - X.rank, 0), 0)]
      Y[b in batch, m in rows, n in columns] = sum(k in K: A[within(A, b), m, k] * B[within(B, b), k, n])
      return Y
    examples:
      - matmul(f32[[1, 2], [3, 4]], f32[[5, 6], [7, 8]]) -> f32[[19, 22], [43, 50]]
      - matmul(f32[1, 2], f32[[[3], [4]], [[5], [6]]]) -> f32[[11], [17]]
      - matmul(f32[[1, 2]], f32[[1, 2]]) -> error "cannot multiply"

  - op: conv_by_taps
    doc: >-
      A 2-D `conv` of stride 1 with O outputs, for wide pads, as those of a large dilation are. Each tap is
      a matmul over just the outputs for which it lies inside X.
    internal: true
    sig: (T X, T W; ints gap, ints before, ints O) -> T
    types: {T: [float]}
    body: |
      N, C, M, Space = X.shape[0], X.shape[1], W.shape[0], X.shape[2:]
      Y = expand(T(0), [N, M, O])
      for tap in product(W.shape[2:]):
        k = [tap // W.shape[3], tap % W.shape[3]]
        shift = k * gap - before
        first, start = max(-shift, 0), max(shift, 0)
        inside = min(O - first, Space - start)
        if not known(inside) or all(inside > 0):
          Part[n in N, m in M, o in may_be_empty(inside)] = sum(c in C: X.at([n, c, start + o]) * W[m, c, k])
          Sum[n in N, m in M, o in O] = Y[n, m, o] + Part.at([n, m, o - first], outside=T(0))
          Y = Sum
      return Y
    examples:
      - conv_by_taps(f32[[[[1, 2, 3]]]], f32[[[[1, 10, 100]]]], [1, 2], [0, 2], [1, 3]) -> f32[[[[310, 20, 31]]]]

  - op: conv
    doc: >-
      Correlates X [N, C, ...] with filters W [M, C / group, ...] and adds a bias B [M]. See `window`
      for the strides, dilations and pads.
    sig: (T X, T W, T? B; ints? strides, ints? dilations, ints? pads, int group=1) -> T
    types: {T: [number]}
    body: |
      check X.rank >= 2 and W.rank == X.rank, "the input has rank ", X.rank, " and the weights ", W.rank
      M, C, K = W.shape[0], W.shape[1], W.shape[2:]
      check group > 0 and M % group == 0, M, " filters do not form ", group, " groups"
      check X.shape[1] == C * group, "the input has ", X.shape[1], " channels, but the weights take ", C * group
      step, gap, before, after, O = window(X.shape[2:], K, strides, dilations, pads)
      is_plain = T == f32 and group == 1 and len(K) == 2 and known([C, K, step, gap, before])
      has_wide_pads = is_plain and (all(before >= 6) or (known(O) and all(before >= 4) and all(O < 6 * before)))
      if has_wide_pads and C >= 128 and product(K) <= 9 and step == [1, 1]:
        Y = conv_by_taps(X, W, gap, before, O)
      else:
        P = pad_for_window(X, T(0), K, strides, dilations, pads)
        Y[n in X.shape[0], m in M, o in O] = sum(c in C, k in K:
            P[n, m // (M // group) * C + c, o * step + k * gap] * W[m, c, k])
      if B == none: return Y
      check B.shape == [M], "the bias has shape ", B.shape, ", but there are ", M, " filters"
      return Y + align(B, Y.rank)
    examples:
      - conv(f32[[[1, 2, 3]]], f32[[[1, 10]]], f32[100], pads=[1, 0]) -> f32[[[110, 121, 132]]]
      - conv(f32[[[1, 2, 3], [4, 5, 6]]], f32[[[1, 1]], [[1, -1]]], dilations=[2], group=2) -> f32[[[4], [-2]]]
