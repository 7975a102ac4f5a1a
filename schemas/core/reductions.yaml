# Reductions over `axes`, which are all of them by default. With `keep` they remain, at size 1.
version: 1
dialect: core
ops:
  - op: reduction_extents
    doc: >-
      Splits a shape into the sizes that a reduction keeps and those that it runs over, each with 1
      in the other's places, so that an index of each adds up to an index of the whole.
    internal: true
    sig: (ints shape, ints? axes) -> (ints, ints)
    body: |
      rank = len(shape)
      axes = range(rank) if axes == none else resolve_axes(axes, rank)
      kept = [1 if a in axes else shape[a] for a in rank]
      return kept, [shape[a] if a in axes else 1 for a in rank]
    examples:
      - i64[reduction_extents([2, 3, 4], [1])] -> i64[2, 1, 4]

  - op: drop_reduced
    doc: Removes the axes that a reduction left at size 1, unless it is to keep them.
    internal: true
    sig: (T Y, ints? axes, bool keep) -> T
    body: return Y if keep else squeeze(Y, range(Y.rank) if axes == none else axes)
    examples:
      - drop_reduced(f32[[1]], [0], false) -> f32[1]

  - op: reduce_sum
    doc: The sum.
    sig: &reduction (T X, ints? axes; bool keep=false) -> T
    types: {T: [number, complex]}
    body: |
      kept, reduced = reduction_extents(X.shape, axes)
      Y[i in kept] = sum(r in reduced: X[i + r])
      return drop_reduced(Y, axes, keep)
    examples:
      - reduce_sum(f32[[1, 2], [3, 4]], [0]) -> f32[4, 6]

  - op: reduce_mean
    doc: The mean, which for integers is truncated.
    sig: *reduction
    types: {T: [number]}
    body: |
      kept, reduced = reduction_extents(X.shape, axes)
      Total, count = T.arithmetic if T.is_float else i64, product(reduced)
      def mean(i): return T(sum(r in reduced: Total(X[i + r])) / count)
      def mean_by_halves(i):  # a long division, since the sum may not fit in 64 bits
        high = sum(r in reduced: X[i + r] >> 32)
        low = (u64(high % count) << 32) + sum(r in reduced: u64(X[i + r]) & 0xffffffff)
        below = (high // count << 32) + T(low // count)
        return below + T((below < 0) & (low % count != 0))
      Y[i in kept] = mean_by_halves(i) if T in [i64, u64] else mean(i)
      return drop_reduced(Y, axes, keep)
    examples:
      - reduce_mean(i64[[-7, 2], [0x7000000000000000, 0x7000000000000003]], [1]) -> i64[-2, 0x7000000000000001]
      - reduce_mean(f32[[1, 2], [3, 4]], [-1], keep=true) -> f32[[1.5], [3.5]]

  - op: reduce_product
    doc: The product.
    sig: *reduction
    types: {T: [number, complex]}
    body: |
      kept, reduced = reduction_extents(X.shape, axes)
      Y[i in kept] = product(r in reduced: X[i + r])
      return drop_reduced(Y, axes, keep)
    examples:
      - reduce_product(i32[[1, 2], [3, 4]]) -> i32(24)

  - op: reduce_max
    doc: The largest element, or NaN if there is one. Of bools, whether any is true.
    sig: *reduction
    types: {T: [number, bool]}
    body: |
      kept, reduced = reduction_extents(X.shape, axes)
      Ordered = u8 if T == bool else T
      Y[i in kept] = T(max(r in reduced: Ordered(X[i + r])))
      return drop_reduced(Y, axes, keep)
    examples:
      - reduce_max(f32[[1, 2], [nan, 4]], [1]) -> f32[2, nan]

  - op: reduce_min
    doc: The smallest element, or NaN if there is one. Of bools, whether all are true.
    sig: *reduction
    types: {T: [number, bool]}
    body: |
      kept, reduced = reduction_extents(X.shape, axes)
      Ordered = u8 if T == bool else T
      Y[i in kept] = T(min(r in reduced: Ordered(X[i + r])))
      return drop_reduced(Y, axes, keep)
    examples:
      - reduce_min(bool[[true, false], [true, true]], [1]) -> bool[false, true]

  - op: reduce_norm
    doc: The p-th root of the sum of the magnitudes to the power of p.
    sig: (T X, ints? axes; bool keep=false, float p=2.0) -> T
    types: {T: [number]}
    body: |
      check p > 0, "p must be positive"
      Real = T.arithmetic if T.is_float or p == 1 else f64
      Powers = pow(Real(X) if p == 2 else abs(Real(X)), Real(p))
      return T(pow(reduce_sum(Powers, axes, keep), Real(1 / p)))
    examples:
      - reduce_norm(f32[3, -4]) -> f32(5)
      - reduce_norm(i32[3, -4], p=1.0) -> i32(7)

  - op: reduce_log_sum_exp
    doc: The logarithm of the sum of the exponentials, with no overflow.
    sig: *reduction
    types: {T: [number]}
    body: |
      Real = T.arithmetic if T.is_float else f64
      Peak = reduce_max(Real(X), axes, keep=true)
      Shift = where(abs(Peak) < inf, Peak, 0)
      Y = log(reduce_sum(exp(Real(X) - Shift), axes, keep=true)) + Shift
      return drop_reduced(T(Y), axes, keep)
    examples:
      - reduce_log_sum_exp(f32[[1000, 1000], [-inf, -inf]], [1]) -> f32[1000.6931, -inf]

  - op: position_of
    doc: Where along an axis X first, or last, equals `Wanted` or is NaN.
    internal: true
    sig: (T X, T Wanted, int axis, bool keep, bool last) -> i64
    body: |
      a = resolve_axis(axis, X.rank)
      n = X.shape[a]
      check n > 0 or Wanted.size == 0, "axis ", a, " is empty"
      def found(i, r):
        x = X[i[:a], r, i[a+1:]]
        return (x == Wanted[i]) | (x != x)
      Place = i32 if known(n < 1 << 31) and n < 1 << 31 else i64
      if last: Y[i in Wanted.shape] = max(r in n: where(found(i, r), Place(r), 0))
      else: Y[i in Wanted.shape] = min(r in n: where(found(i, r), Place(r), Place(n - 1)))
      return drop_reduced(i64(Y), [a], keep)
    examples:
      - position_of(f32[1, 2, 2], f32[2], 0, false, true) -> i64(2)

  - op: arg_max
    doc: The position of the first, or last, largest element along an axis. NaN beats any number.
    sig: &search (T X; int axis=0, bool keep=false, bool last=false) -> i64
    types: {T: [number, bool]}
    body: return position_of(X, reduce_max(X, [axis], keep=true), axis, keep, last)
    examples:
      - arg_max(f32[[1, 3, 3], [1, nan, 5]], axis=1) -> i64[1, 1]

  - op: arg_min
    doc: Like `arg_max`, for the smallest element.
    sig: *search
    types: {T: [number, bool]}
    body: return position_of(X, reduce_min(X, [axis], keep=true), axis, keep, last)
    examples:
      - arg_min(f32[1, 3, 1], last=true) -> i64(2)
