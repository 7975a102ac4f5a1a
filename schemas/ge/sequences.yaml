# Ranges, one-hot codes and scans. In all of `ge`, an op whose name ends in D takes as attributes what
# its twin takes as inputs, so the two share a body.
version: 1
dialect: ge
ops:
  - op: scalar
    doc: X, which must have rank 0 or shape [1].
    internal: true
    sig: (T X) -> T
    body: |
      check X.rank <= 1 and X.size == 1, "expected a scalar, not shape ", X.shape
      return X
    examples:
      - scalar(i32[1, 2]) -> error "expected a scalar"

  - op: vector
    doc: X, which must have rank 1.
    internal: true
    sig: (T X) -> T
    body: |
      check X.rank == 1, "expected a vector, not shape ", X.shape
      return X
    examples:
      - vector(i32(1)) -> error "expected a vector"

  - op: check_direction
    doc: Requires that steps of `delta` lead from `start` to `limit`, and gives `delta`.
    internal: true
    sig: (any start, any limit, any delta) -> any
    body: |
      check delta != 0, "delta is 0"
      check start == limit or (start < limit) == (delta > 0), "delta points away from limit"
      return delta

  - op: Range
    doc: >-
      start + i * delta for each i that stays short of `limit`, towards which `delta` must point. `delta` is 1
      by default. With no `limit`, the range runs from 0 to `start`.
    sig: (T start, T? limit, T? delta) -> T
    types: {T: [f32, f64, i32, i64]}
    like: onnx.Range(start, limit, 1 if delta == none else delta) if limit != none else onnx.Range(0, start, 1)
    body: |
      if limit == none: start, limit = expand(T(0), []), start
      if delta == none: delta = expand(T(1), [])
      Wide = T if T.is_float else i64
      first, last, step = [Wide(reshape(ge.scalar(V), [])[]) for V of [start, limit, delta]]
      ge.check_direction(first, last, step)
      if T.is_float:
        check all(abs([first, last, step]) < inf), "start, limit and delta must be finite"
        count = i64(ceil(abs((last - first) / step)))
      else:  # last - first may overflow
        count = last // step - first // step + i64(abs(last % step) > abs(first % step))
      check count >= 0, "the range is too long"
      Y[i in max(count, 0)] = T(first + Wide(i) * step)
      return Y
    examples:
      - Range(i32(3), i32(12), i32(4)) -> i32[3, 7, 11]
      - Range(i32(3)) -> i32[0, 1, 2]
      - Range(f32(1), f32(3)) -> f32[1, 2]
      - Range(i64(-0x7000000000000000), i64(0x7000000000000000), i64(0x7000000000000000)) -> i64[-0x7000000000000000, 0]
      - Range(f32(1), f32(0), f32(1)) -> error "points away"

  - op: RangeD
    doc: x * delta + start, for a vector x that is normally 0, 1, 2 and so on. `limit` is only checked.
    sig: (T x; float start, float limit, float delta) -> T
    types: {T: [f32, i32]}
    like: onnx.Add(onnx.Mul(x, T(delta)), T(start))
    body: |
      check start != limit, "start equals limit"
      ge.check_direction(start, limit, delta)
      check T.is_float or floor([start, delta]) == [start, delta], "start and delta must be whole numbers"
      return ge.vector(x) * T(delta) + T(start)
    examples:
      - RangeD(f32[0, 1, 2], start=1.0, limit=2.5, delta=0.5) -> f32[1, 1.5, 2]

  - op: OneHot
    doc: >-
      Inserts an axis of size `depth` at `axis`, or for -1 at the end. It holds `on_value` where x
      points and `off_value` elsewhere; an x that is negative or too large points nowhere.
    sig: (I x, i32 depth, T on_value, T off_value; int axis=-1) -> T
    types: {I: [u8, i32, i64], T: [f16, f32, f64, integer, complex, bool]}
    like: onnx.OneHot(where(x < 0, depth, i32(x)), depth, stack(off_value, on_value), axis)
    body: &one_hot |
      check axis >= -1, "axis ", axis, " is out of range; only -1 counts from the back"
      check depth >= 0, "depth is negative"
      return one_hot(x, ge.scalar(depth), ge.scalar(on_value), ge.scalar(off_value), axis)
    examples:
      - OneHot(i32[1, -1], i32(3), f32(5), f32(0)) -> f32[[0, 5, 0], [0, 0, 0]]

  - op: OneHotD
    doc: "`OneHot`, with `depth` as an attribute."
    sig: (I x, T on_value, T off_value; int depth, int axis=-1) -> T
    types: {I: [u8, i32], T: [f16, f32, i8, i32, u8]}
    like: onnx.OneHot(where(x < 0, depth, i32(x)), depth, stack(off_value, on_value), axis)
    body: *one_hot
    examples:
      - OneHotD(u8[1, 0], i8(1), i8(0), depth=3, axis=0) -> i8[[0, 1], [1, 0], [0, 0]]

  - op: Cumsum
    doc: >-
      Running sums along an axis, by default the first, from its end with `reverse`. With `exclusive`, each
      leaves out the element at its own position. f16 is summed in f32.
    sig: (T x, Index? axis; bool exclusive=false, bool reverse=false) -> T
    types: &numbers {T: [f16, f32, f64, integer, complex], Index: [i32, i64]}
    like: onnx.CumSum(x, 0 if axis == none else axis, exclusive, reverse)
    body: &cumsum return scan(x, 0 if axis == none else ge.scalar(axis), "add", 0, exclusive, reverse)
    examples:
      - Cumsum(i32[1, 2, 3]) -> i32[1, 3, 6]
      - Cumsum(i32[1, 2, 3], i32(0), exclusive=true, reverse=true) -> i32[5, 3, 0]

  - op: CumsumD
    doc: "`Cumsum`, with `axis` as an attribute."
    sig: &scan_d (T x; int axis, bool exclusive=false, bool reverse=false) -> T
    types: &numbers_d {T: [f16, f32, f64, integer, complex]}
    like: onnx.CumSum
    body: *cumsum
    examples:
      - CumsumD(f32[[1, 2], [3, 4]], axis=-1) -> f32[[1, 3], [3, 7]]

  - op: Cumprod
    doc: Like `Cumsum`, for products.
    sig: &scan (T x, Index axis; bool exclusive=false, bool reverse=false) -> T
    types: *numbers
    like: onnx.CumProd
    body: &cumprod return scan(x, ge.scalar(axis), "mul", 1, exclusive, reverse)
    examples:
      - Cumprod(f32[2, 3, 0, 5], i32(0), exclusive=true) -> f32[1, 2, 6, 0]

  - op: CumprodD
    doc: "`Cumprod`, with `axis` as an attribute."
    sig: *scan_d
    types: *numbers_d
    like: onnx.CumProd
    body: *cumprod
    examples:
      - CumprodD(i32[2, 3, 4], axis=0, reverse=true) -> i32[24, 12, 4]

  - op: CumulativeLogsumexp
    doc: Like `Cumsum`, for the logarithm of the sum of the exponentials. It does not overflow.
    sig: *scan
    types: {T: [f16, f32, f64], Index: [i16, i32]}
    like: none
    body: &logsumexp return scan(x, ge.scalar(axis), "log_add_exp", -inf, exclusive, reverse)
    examples:
      - CumulativeLogsumexp(f32[1000, 1000, 0], i32(0), exclusive=true) -> f32[-inf, 1000, 1000.6932]

  - op: CumulativeLogsumexpD
    doc: "`CumulativeLogsumexp`, with `axis` as an attribute."
    sig: *scan_d
    types: {T: [f16, f32, f64]}
    like: none
    body: *logsumexp
    examples:
      - CumulativeLogsumexpD(f32[0, 1], axis=0) -> f32[0, 1.3132617]
