# Reductions, and the ops that normalise along the last axis.
version: 1
dialect: tflite
ops:
  - op: axes
    internal: true
    doc: The axes of a reduction, each once and in order.
    sig: (ints given, int rank) -> ints
    body: |
      resolved = [resolve_axis(axis, rank) for axis of given]
      return [axis for axis in rank if axis in resolved]
    examples:
      - i64[axes([-1, 0, 2], 3)] -> i64[0, 2]

  - op: reduced
    internal: true
    doc: A reduction along these axes. With no axes, it is x itself.
    sig: (T x, ints axes; bool keep_dims, any reduce) -> T
    body: return reduce(x, tflite.axes(axes, x.rank), keep_dims) if len(axes) > 0 else x
    examples:
      - reduced(f32[1, 2], [], false, reduce_sum) -> f32[1, 2]

  - op: quantised_sum
    internal: true
    doc: The sum or the mean of quantised numbers. A mean's division is folded into the multiplier.
    sig: (T x, ints axes; bool keep_dims, bool is_mean, floats? x_grid, floats? y_grid) -> T
    body: |
      x_scale, x_zero = tflite.grid(x_grid)
      scale, count = tflite.ratio(x_grid, y_grid), product(x.shape[tflite.axes(axes, x.rank)])
      multiplier, exponent = tflite.multiplier(scale), tflite.exponent(scale)
      if is_mean:
        extra = min(31 - tflite.leading_zeros(i32(max(count, 1))), 31 + exponent)
        multiplier, exponent = i32((i64(multiplier) << i64(extra)) / i64(count)), exponent - extra
      def scaled(total): return tflite.settle(tflite.multiply(total - x_zero * i32(count), multiplier, exponent), T, y_grid)
      return map(scaled, tflite.reduced(i32(x), axes, keep_dims, reduce_sum))
    examples:
      - quantised_sum(i8[2, 4, 9], [0], false, true, [1, 1], [0.5, 0]) -> i8(8)

  - op: MEAN
    doc: The mean along these axes.
    sig: &total (T x, ints axes; bool keep_dims=false, floats? x_grid, floats? y_grid) -> T
    types: &numbers {T: [number]}
    like: onnx.ReduceMean(x, axes, keep_dims, true) if T.is_float else none
    body: |
      if tflite.is_quantised(T, x_grid): return tflite.quantised_sum(x, axes, keep_dims, true, x_grid, y_grid)
      return tflite.reduced(x, axes, keep_dims, reduce_mean)
    examples:
      - MEAN(f32[[1, 2]], i32[1]) -> f32[1.5]

  - op: SUM
    doc: The sum along these axes.
    sig: *total
    types: *numbers
    like: onnx.ReduceSum(x, axes, keep_dims, true) if T.is_float else none
    body: |
      if tflite.is_quantised(T, x_grid): return tflite.quantised_sum(x, axes, keep_dims, false, x_grid, y_grid)
      return tflite.reduced(x, axes, keep_dims, reduce_sum)
    examples:
      - SUM(f32[[1, 2]], i32[1], keep_dims=true) -> f32[[3]]

  - op: REDUCE_MAX
    doc: The largest element along these axes.
    sig: &reduction (T x, ints axes; bool keep_dims=false) -> T
    types: *numbers
    body: return tflite.reduced(x, axes, keep_dims, reduce_max)
    examples:
      - REDUCE_MAX(i8[1, 2], i32[0]) -> i8(2)

  - op: REDUCE_MIN
    doc: The smallest element along these axes.
    sig: *reduction
    types: *numbers
    body: return tflite.reduced(x, axes, keep_dims, reduce_min)
    examples:
      - REDUCE_MIN(i8[1, 2], i32[0]) -> i8(1)

  - op: REDUCE_PROD
    doc: The product along these axes.
    sig: *reduction
    types: &plain {T: [f32, i32, i64]}
    body: return tflite.reduced(x, axes, keep_dims, reduce_product)
    examples:
      - REDUCE_PROD(i32[3, 2], i32[0]) -> i32(6)

  - op: REDUCE_ANY
    doc: Whether any element along these axes is true.
    sig: *reduction
    types: &truths {T: [bool]}
    body: return tflite.reduced(u8(x), axes, keep_dims, reduce_max) != 0
    examples:
      - REDUCE_ANY(bool[true, false], i32[0]) -> bool(true)

  - op: REDUCE_ALL
    doc: Whether every element along these axes is true.
    sig: *reduction
    types: *truths
    body: return tflite.reduced(u8(x), axes, keep_dims, reduce_min) != 0
    examples:
      - REDUCE_ALL(bool[true, false], i32[0]) -> bool(false)

  - op: ARG_MAX
    doc: The position of the first largest element along an axis.
    sig: &search (T x, int axis; type y_type=i64) -> tensor
    types: *numbers
    body: return y_type(arg_max(x, axis))
    examples:
      - ARG_MAX(i8[1, 5, 5], 0, y_type=i32) -> i32(1)

  - op: ARG_MIN
    doc: The position of the first smallest element along an axis.
    sig: *search
    types: *numbers
    body: return y_type(arg_min(x, axis))
    examples:
      - ARG_MIN(i8[1, 5, 1], 0) -> i64(0)

  - op: CUMSUM
    doc: Running sums along an axis, from its end with `reverse`. With `exclusive`, each leaves out its own element.
    sig: (T x, int axis; bool exclusive=false, bool reverse=false) -> T
    types: *plain
    body: return scan(x, axis, "add", 0, exclusive, reverse)
    examples:
      - CUMSUM(f32[1, 2, 3], 0) -> f32[1, 3, 6]

  - op: exponentials
    internal: true
    doc: >-
      For each byte, its distance below the largest of its row, times the scale, as a negative number with 5
      bits before its point, or the lowest i32 if it does not fit. Then the exponential of that, as a
      fraction, and the sum of those in each row, with 12 bits before its point.
    sig: (T x; float scale) -> (i32, i32, i32)
    body: |
      factor = f64(min(scale * (1 << 26), 2147483647))
      check factor > 1, "the input's scale is too small"
      multiplier, exponent = tflite.multiplier(factor), tflite.exponent(factor)
      def scaled(gap): return where(gap > i32(31 << 26) >> exponent, -2147483648, high_product(-gap << exponent, multiplier))
      Gaps = i32(reduce_max(x, [-1], true)) - i32(x)
      Table[gap in 256] = tflite.exp_of_negative(scaled(i32(gap)), 5) if scaled(i32(gap)) > -2147483648 else 0
      def look_up(gap): return Table.at([gap])
      Powers = map(look_up, Gaps)
      return map(scaled, Gaps), Powers, reduce_sum(((Powers >> 11) + 1) >> 1, [-1], true)
    examples:
      - exponentials(i8[1, -100], 1.0) -> i32[0, -2147483648], i32[2147483647, 0], i32[524288]

  - op: softmax_of_i16
    internal: true
    doc: The softmax along the last axis, in 32768ths. Both the exponential and the reciprocal come from tables.
    sig: (i16 x; float scale) -> i16
    body: |
      def power(real): return libm("exp", real)
      def inverse(real): return 1 / (1 + real)
      Gaps = tflite.rescale(i32(x) - i32(reduce_max(x, [-1], true)), scale / (10 / 65535))
      Powers = tflite.between_samples(tflite.clamp_to(Gaps + 32767, i16), tflite.samples(power, [10 / 65535, 32767], [2 / 65535, 0], f64))
      Totals = reduce_sum(Powers, [-1], true)
      Room = tflite.leading_zeros(Totals)
      Shares = tflite.clamp_to(((((Totals << (Room - 1)) >> 13) + 1) >> 1) - 98304, i16)
      Inverses = tflite.between_samples(Shares, tflite.samples(inverse, [1 / 65535, -32768], [2 / 65535, 0], f64))
      return i16(min(max((((Powers * Inverses) >> (30 - Room)) + 1) >> 1, 0), 32767))
    examples:
      - softmax_of_i16(i16[5, 5, 5, 5], 0.001) >> 4 -> i16[512, 512, 512, 512]

  - op: SOFTMAX
    doc: The softmax of `beta` times x, along the last axis. A quantised result spans 0 to 1.
    sig: (T x; float beta=1.0, floats? x_grid, floats? y_grid, type? y_type) -> tensor
    types: {T: [f32, i8, u8, i16]}
    like: onnx.Softmax(x * beta) if T.is_float else none
    body: |
      if T == f32: return softmax(x * f32(beta), [-1])
      if T == i16: return tflite.softmax_of_i16(x, tflite.grid(x_grid) * f32(beta))
      Of = T if y_type == none else y_type
      Scaled, Powers, Totals = tflite.exponentials(x, f64(tflite.grid(x_grid)) * beta)
      def share(power, inverse, count): return Of(min(tflite.shift_rounding(high_product(power, inverse), count) + i32(Of.lowest), i32(Of.highest)))
      return map(share, Powers, tflite.reciprocal(Totals), (43 - Of.bits) - tflite.leading_zeros(Totals))
    examples:
      - SOFTMAX(i8[0, 10], x_grid=[0.1, 0]) -> i8[-59, 59]
      - SOFTMAX(f32[0, 2], beta=0.5) -> f32[0.26894142, 0.73105858]

  - op: LOG_SOFTMAX
    doc: The logarithm of the softmax along the last axis. A quantised result spans -16 to 0.
    sig: &normalisation (T x; floats? x_grid, floats? y_grid) -> T
    types: &bytes {T: [f32, i8, u8]}
    like: onnx.LogSoftmax(x) if T.is_float else none
    body: |
      if T == f32: return log_softmax(x, [-1])
      Scaled, Powers, Totals = tflite.exponentials(x, tflite.grid(x_grid))
      def difference(scaled, logarithm): return T(max(tflite.shift_rounding(max(scaled, -(1 << 30)) - logarithm, 22) + i32(T.highest), i32(T.lowest)))
      return map(difference, Scaled, tflite.logarithm(Totals))
    examples:
      - LOG_SOFTMAX(i8[0, 10], x_grid=[0.1, 0]) -> i8[106, 122]
      - LOG_SOFTMAX(f32[0, 1]) -> f32[-1.3132617, -0.3132617]

  - op: L2_NORMALIZATION
    doc: Each row over its length, or over 1e-6 if that is more. A quantised result spans -1 to 1.
    sig: (T x; str activation="NONE", floats? x_grid, floats? y_grid) -> T
    types: *bytes
    like: onnx.LpNormalization(x) if T.is_float else none
    body: |
      check activation == "NONE", "a fused activation is not supported here"
      if T == f32: return x / max(sqrt(reduce_sum(x * x, [-1], true)), 1e-6)
      scale, zero = tflite.grid(x_grid)
      Steps = i32(x) - zero
      return tflite.settle(tflite.over_root(Steps, reduce_sum(Steps * Steps, [-1], true), 7), T, y_grid)
    examples:
      - L2_NORMALIZATION(i8[3, -4], x_grid=[1, 0], y_grid=[0.0078125, 0]) -> i8[77, -102]
      - L2_NORMALIZATION(f32[3, -4]) -> f32[0.6, -0.8]

  - op: LOCAL_RESPONSE_NORMALIZATION
    doc: x over (bias + alpha * s)^beta, where s sums the squares within `radius` along the last axis.
    sig: (f32 x; int radius, float bias, float alpha, float beta) -> f32
    like: channels_last(onnx.LRN(channels_first(x), 2 * radius + 1, alpha * (2 * radius + 1), beta, bias))
    body: return local_response_norm(x, 2 * radius + 1, alpha * (2 * radius + 1), beta, bias, -1)
    examples:
      - LOCAL_RESPONSE_NORMALIZATION(f32[[3, 4]], radius=1, bias=0, alpha=1, beta=0.5) -> f32[[0.6, 0.8]]
