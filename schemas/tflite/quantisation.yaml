# Quantised numbers. An integer q stands for (q - zero point) * scale, and its grid is [scale, zero point].
version: 1
dialect: tflite
ops:
  - op: grid
    internal: true
    doc: The scale and the zero point of a grid, which must be given.
    sig: (floats? pair) -> (f32, i32)
    body: |
      check pair != none and len(pair) == 2 and pair[0] > 0, "an integer tensor has no scale"
      return f32(pair[0]), i32(pair[1])
    examples:
      - f32[grid([0.5, 3])] -> f32[0.5]
      - grid(none) -> error "no scale"

  - op: ratio
    internal: true
    doc: The scale of one grid, times a factor, over that of another.
    sig: (floats? x_grid, floats? y_grid, float factor=1.0) -> f64
    body: return f64(tflite.grid(x_grid)) * factor / f64(tflite.grid(y_grid))
    examples:
      - f64[ratio([0.5, 3], [2, 0], 3)] -> f64[0.75]

  - op: is_quantised
    internal: true
    doc: Whether a tensor of this type and grid stands for real numbers.
    sig: (type Of, floats? pair) -> bool
    body: return Of.is_integer and Of.bits <= 16 and pair != none
    examples:
      - bool[is_quantised(i8, [0.5, 3]), is_quantised(i16, none)] -> bool[true, false]

  - op: activation_range
    internal: true
    doc: The least and the largest number that a fused activation lets through.
    sig: (str activation) -> floats
    body: |
      at = find(["NONE", "RELU", "RELU6", "RELU_N1_TO_1", "RELU_0_TO_1"], activation)
      check at >= 0, "the activation ", activation, " cannot be fused into this op"
      return [[-inf, 0, 0, -1, 0][at], [inf, inf, 6, 1, 1][at]]
    examples:
      - f32[activation_range("RELU6")] -> f32[0, 6]

  - op: activate
    internal: true
    doc: A fused activation of plain numbers.
    sig: (T x; str activation) -> T
    elementwise: true
    body: |
      low, high = tflite.activation_range(activation)
      if low > -inf: x = max(x, T(low))
      return min(x, T(high)) if high < inf else x
    examples:
      - activate(f32[-1, 3, 7], "RELU6") -> f32[0, 3, 6]

  - op: limits
    internal: true
    doc: The range of a fused activation on a grid, within that of the type.
    sig: (type Of, floats? y_grid, str activation) -> (i32, i32)
    body: |
      scale, zero = tflite.grid(y_grid)
      def place(end): return i32(tflite.clamp_to(tflite.round_away(f32(end) / scale) + f32(zero), Of))
      low, high = tflite.activation_range(activation)
      return place(low), place(high)
    examples:
      - i32[limits(i8, [0.5, 3], "RELU")] -> i32[3]

  - op: settle
    internal: true
    doc: A number of steps from the zero point, as a quantised number after a fused activation.
    sig: (i32 steps; type Of, floats? y_grid, str activation="NONE") -> tensor
    elementwise: true
    body: |
      scale, zero = tflite.grid(y_grid)
      low, high = tflite.limits(Of, y_grid, activation)
      return Of(min(max(steps + zero, low), high))
    examples:
      - settle(i32[-5, 5, 50], i8, [0.5, 3], "RELU6") -> i8[3, 8, 15]

  - op: requantise
    internal: true
    doc: >-
      Sums times their scales, which broadcast with them, as quantised numbers. An i32 is rounded as by
      `multiply`. An i64 is rounded once, but with 15 digits of its scale.
    sig: &requantise (S Sums, f64 Scales; type Of, floats? y_grid, str activation="NONE") -> tensor
    types: &sums {S: [i32, i64]}
    body: |
      scale, zero = tflite.grid(y_grid)
      low, high = tflite.limits(Of, y_grid, activation)
      Multipliers, Exponents = max(tflite.multiplier(Scales), 0), tflite.exponent(Scales)
      def settle(steps): return tflite.settle(steps, Of, y_grid, activation)
      def of_long(total, multiplier, count): return settle(i32((((total * i64(multiplier)) >> i64(count & 63)) + 1) >> 1))
      def of_any(total, multiplier, exponent): return settle(tflite.multiply(total, multiplier, exponent))
      # The usual case. The last bit of the shift comes after the sum that rounds and adds the zero point.
      def of_small(total, multiplier, count):
        scaled = high_product(total, multiplier)
        if low < zero: scaled = scaled + (scaled >> 31)
        return Of(min(max(((scaled >> (count & 31)) + (2 * zero + 1)) >> 1, low), high))
      if S == i64: return map(of_long, Sums, min(((Multipliers >> 15) + 1) >> 1, 32767), 14 - Exponents)
      if reduce_max(Exponents) > -2: return map(of_any, Sums, Multipliers, Exponents)
      return map(of_small, Sums, Multipliers, -1 - Exponents)
    examples:
      - requantise(i32[[5, -20, 9000], [20, 3, 0]], f64[0.1, 0.125, 0.1], i8, [1, 3]) -> i8[[4, 0, 127], [5, 3, 3]]
      - requantise(i32[5, -5], f64(0.25), i8, [1, 0]) -> i8[2, -1]
      - requantise(i64[6, -6], f64(0.25), i16, [1, 0]) -> i16[2, -1]

  - op: times_double
    internal: true
    doc: >-
      What round_away(f64(x) * scale) gives, up to 2^20, but in integers. The scale has the bits
      `scale`, and is below 2^26, or 2^10 for an i64, which itself is below 2^48.
    sig: (S x, u64 scale) -> i32
    types: *sums
    elementwise: true
    body: |
      count, width = [2, 26] if S == i32 else [4, 14]
      dropped = (count - 1) * width
      size, digits = u64(u32(abs(x))) if S == i32 else u64(abs(x)), (scale & ((1 << 52) - 1)) | (1 << 52)
      def product_plus(total):
        for j in count - 1: total = (total + size * ((digits >> (j * width)) & ((1 << width) - 1))) >> width
        return total + size * (digits >> dropped)
      # An f64 keeps 53 bits of the product, so what is short of a half by half of the last one becomes the half.
      spare = (u32 if S == i32 else u64)(product_plus(u64(0)) >> (53 - dropped))
      for step of [1, 2, 4, 8, 16, 32][:5 if S == i32 else 6]: spare = spare | (spare >> step)
      halves = product_plus(u64(spare - (spare >> 1))) >> (1074 - dropped - (scale >> 52))
      whole = i32(min((halves + 1) >> 1, 1 << 20))
      return where(x < 0, -whole, whole)
    examples:
      - times_double(i32[3, -9, 8, -2147483648], bitcast(f64(1 / 6), u64)) -> i32[1, -2, 1, -1048576]
      - times_double(i64[45, 85, 30000000000], bitcast(f64[0.7, 0.7, 1e-6], u64)) -> i32[31, 59, 30000]

  - op: requantise_exactly
    internal: true
    doc: Like `requantise`, but as if the product were an f64, and then rounded away from zero.
    sig: *requantise
    types: *sums
    body: |
      def settle(steps): return tflite.settle(steps, Of, y_grid, activation)
      if Scales.size == 1 and S == i32 and Of.bits == 8 and 1e-6 < reshape(Scales, []) < 0.99:
        # One high product nearly always gives the same. Both only rise, so it is enough to compare their steps.
        factor = reshape(Scales, [])[]
        reach, left = i32(ceil(255 / factor)), 22 + tflite.exponent(factor)
        Near[k in 255, j in 3, side in 2] = i32((floor((k + 0.5) / factor) + j - 1) * (1 - 2 * side))
        Wanted = settle(i32(tflite.round_away(f64(Near) * factor)))
        for nudge of [0, -1, 1]:
          def quickly(total):
            scaled = high_product(min(max(total, -reach), reach) << left, tflite.multiplier(factor))
            return settle((scaled + (scaled >> 31) + ((1 << 21) + nudge)) >> 22)
          if reduce_sum(i32(map(quickly, Near) != Wanted)) == 0: return map(quickly, Sums)
      check Scales < (1 << 26 if S == i32 else 1 << 10), "the output's scale is too small for those of the inputs"
      def exactly(total, bits): return settle(tflite.times_double(total, bits))
      return map(exactly, Sums, bitcast(Scales, u64))
    examples:
      - |
        def scaled(Sums): return requantise_exactly(Sums, f64(0.25), i8, [1, 0])
        scaled(i32[5, -6, 6, 100000]) -> i8[1, -2, 2, 127]
      - requantise_exactly(i32[[45, 45]], f64[0.7, 0.1], i8, [1, 0]) -> i8[[31, 5]]

  - op: along
    internal: true
    doc: One scale or zero point, or one for each position along an axis, made to broadcast with a shape.
    sig: (T? Given; ints shape, int axis) -> T
    body: |
      check Given != none, "an integer tensor has no scale"
      return onnx.spread(Given, "the quantisation", shape, axis)
    examples:
      - along(f32[1, 2], [2, 3], 0) -> f32[[1], [2]]

  - op: DEQUANTIZE
    doc: The real numbers that x stands for. An f16 is only widened.
    sig: (T x; f32? x_scales, ints x_zeros=[0], int x_axis=0) -> f32
    types: {T: [i8, u8, i16, f16, bf16]}
    like: onnx.DequantizeLinear(x, x_scales, T[x_zeros], x_axis)
    body: |
      if T.is_float: return f32(x)
      return f32(i32(x) - tflite.along(i32[x_zeros], x.shape, x_axis)) * tflite.along(x_scales, x.shape, x_axis)
    examples:
      - DEQUANTIZE(i8[1, 5], x_scales=[0.5], x_zeros=[3]) -> f32[-1, 1]

  - op: QUANTIZE
    doc: Puts x on the grid of the result. Halves go away from zero. Integers are rescaled in fixed point.
    sig: (T x; type y_type, floats? x_grid, f32? y_scales, ints y_zeros=[0], int y_axis=0) -> tensor
    types: {T: [f32, i8, u8, i16, i32]}
    like: |
      if not T.is_float: return none
      return onnx.QuantizeLinear(x * 1.000001, y_scales, y_type[y_zeros], y_axis)  # so that halves go away from zero
    body: |
      Scales, Zeros = tflite.along(y_scales, x.shape, y_axis), tflite.along(i32[y_zeros], x.shape, y_axis)
      def from_real(real, scale, zero): return y_type(tflite.round_away(real / scale) + f32(zero))
      if T == f32: return map(from_real, x, Scales, Zeros)
      check Scales.rank == 0, "only floats can be quantised by channel"
      x_scale, x_zero = tflite.grid(x_grid)
      def from_grid(q): return y_type(tflite.clamp_to(tflite.rescale(i32(q) - x_zero, f64(x_scale) / f64(Scales[])) + y_zeros[0], y_type))
      return map(from_grid, x)
    examples:
      - QUANTIZE(f32[0.25, -0.75, 100], y_type=i8, y_scales=[0.5], y_zeros=[3]) -> i8[4, 1, 127]
      - QUANTIZE(u8[0, 255], y_type=i8, x_grid=[0.5, 128], y_scales=[0.5]) -> i8[-128, 127]
