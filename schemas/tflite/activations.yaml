# Functions of one number. A quantised one that is costly is looked up in a table, which is made while compiling.
version: 1
dialect: tflite
ops:
  - op: by_table
    internal: true
    doc: A function of each byte, through a table of all its values.
    sig: (T x; any function) -> tensor
    types: {T: [i8, u8]}
    body: |
      Table[i in 256] = function(T(i + i64(T.lowest)))
      def look_up(q): return Table[i32(q) - i32(T.lowest)]
      return map(look_up, x)
    examples:
      - by_table(i8[-5, 7], abs) -> i8[5, 7]

  - op: samples
    internal: true
    doc: >-
      A real function at 513 evenly spaced places on a grid of i16. Each is moved by half the error that
      interpolation would make midway to the next.
    sig: (; any function, floats? x_grid, floats? y_grid, type Real=f32) -> i16
    body: |
      def ends(pair):
        scale, zero = tflite.grid(pair)
        return Real(pair[0]) * Real(-32768 - zero), Real(pair[0]) * Real(32767 - zero)
      first, last = ends(x_grid)
      low, high = ends(y_grid)
      step, gain = (last - first) / 512, 65536 / (high - low)
      def nearest(y): return tflite.round_away(y)
      def sample(i):
        here = nearest(function(first + Real(i) * step) * gain)
        between = nearest((function(first + Real(i + 1) * step) * gain + here) / 2)
        return here - nearest((between - nearest(function(first + Real(i) * step + step / 2) * gain)) / 2)
      Samples[i in 513] = i16(sample(i) if i < 512 else nearest(function(last) * gain))
      return Samples
    examples:
      - i16[samples(abs, [1, 0], [1, 0])[384]] -> i16[16384]

  - op: between_samples
    internal: true
    doc: Interpolates a table of `samples` at each x, which lies in the range of an i16.
    sig: (i32 x, i16 Samples) -> i32
    body: |
      def interpolated(q):
        here, next = i32(Samples.at([256 + (q >> 7)])), i32(Samples.at([257 + (q >> 7)]))
        return i32(i16(here + ((i32(i16(next - here)) * (q & 127) + 64) >> 7)))
      return map(interpolated, x)
    examples:
      - between_samples(i32[0, 64], i16[range(513) * 10]) -> i32[2560, 2565]

  - op: tabulated
    internal: true
    doc: A function of f32, on quantised numbers.
    sig: (T x; any function, floats? x_grid, floats? y_grid) -> T
    types: &reals {T: [f32, i8, u8, i16]}
    body: |
      if T == i16: return i16(tflite.between_samples(i32(x), tflite.samples(function, x_grid, y_grid)))
      x_scale, x_zero = tflite.grid(x_grid)
      y_scale, y_zero = tflite.grid(y_grid)
      def entry(q): return T(tflite.round_away(function(x_scale * f32(i32(q) - x_zero)) * (1 / y_scale)) + f32(y_zero))
      return tflite.by_table(x, entry)
    examples:
      - tabulated(i8[-3], abs, [2, 1], [1, 5]) -> i8[13]

  - op: sigmoid_of_i16
    internal: true
    doc: >-
      The sigmoid of `times` * abs(x), in 2^-25ths over `times`, and whether x is negative. It interpolates
      between samples at 24ths, each raised by an eighth of its distance from the mean of its neighbours.
    sig: (i16 x; floats? x_grid, int times) -> (i32, bool)
    body: |
      def exact(i): return 65536 / (1 + libm("exp", f64(-i) / 24))
      Samples[i in 256] = u16(65535 if i == 255 else round(exact(i) + (exact(i) - (exact(i - 1) + exact(i + 1)) / 2) / 8))
      scale, count = f64(tflite.grid(x_grid)) * 12288, 0
      power = libm("log2", scale / 3)
      if abs(power - round(power)) < 0.001 and 0 <= round(power) < times: scale = 3 + 3 * round(power)
      while scale <= 16383.5 and count <= 30: scale, count = 2 * scale, count + 1
      Scaled = (i32(x) * i32(scale) + (1 << count >> 1)) >> count
      bits = 10 - times
      def interpolated(q):
        at, rest = abs(q) >> bits, abs(q) & ((1 << bits) - 1)
        here, next = i32(Samples.at([at])), i32(Samples.at([at + 1]))
        return where(at < 255, (here << bits) + rest * (next - here), 32767 << 10 if times == 1 else 65535 << 8)
      return map(interpolated, Scaled), Scaled < 0
    examples:
      - sigmoid_of_i16(i16[0], [0.001, 0], 1) -> i32[16777216], bool[false]

  - op: LOGISTIC
    doc: 1 / (1 + exp(-x)).
    sig: &function (T x; floats? x_grid, floats? y_grid) -> T
    types: *reals
    like: onnx.Sigmoid(x) if T.is_float else none
    body: |
      def exactly(real): return 1 / (1 + libm("exp", -real))
      if T != i16: return sigmoid(x) if T == f32 else tflite.tabulated(x, exactly, x_grid, y_grid)
      Y, Negative = tflite.sigmoid_of_i16(x, x_grid, 1)
      return i16(where(Negative, (1 << 25) + 511 - Y, Y + 512) >> 10)
    examples:
      - LOGISTIC(i8[0, 10], x_grid=[0.1, 0], y_grid=[0.00390625, -128]) -> i8[0, 59]
      - LOGISTIC(f32[0, 1]) -> f32[0.5, 0.73105858]

  - op: TANH
    doc: The hyperbolic tangent.
    sig: *function
    types: *reals
    like: onnx.Tanh(x) if T.is_float else none
    body: |
      def exactly(real): return libm("tanh", real)
      if T != i16: return tanh(x) if T == f32 else tflite.tabulated(x, exactly, x_grid, y_grid)
      Y, Negative = tflite.sigmoid_of_i16(x, x_grid, 2)
      return i16(where(Negative, (1 << 23) + 127 - Y, Y + (128 - (1 << 23))) >> 8)
    examples:
      - TANH(i8[0, 10], x_grid=[0.1, 0], y_grid=[0.0078125, 0]) -> i8[0, 97]
      - TANH(f32[0, 1]) -> f32[0, 0.76159416]

  - op: clipped
    internal: true
    doc: An activation that could be fused, as an op of its own.
    sig: (T x; str activation, floats? x_grid, floats? y_grid) -> T
    elementwise: true
    body: |
      if T == f32: return tflite.activate(x, activation)
      scale, zero = tflite.grid(x_grid)
      ratio = tflite.ratio(x_grid, y_grid)
      return tflite.settle(i32(x) - zero if ratio == 1 else tflite.rescale(i32(x) - zero, ratio), T, y_grid, activation)
    examples:
      - clipped(i8[-5, 5], "RELU", [1, 0], [0.5, -128]) -> i8[-128, -118]

  - op: RELU
    doc: max(x, 0).
    sig: *function
    types: *reals
    like: onnx.Relu
    body: return tflite.clipped(x, "RELU", x_grid, y_grid)
    examples:
      - RELU(f32[-1, 7]) -> f32[0, 7]

  - op: RELU6
    doc: x, kept between 0 and 6.
    sig: *function
    types: *reals
    body: return tflite.clipped(x, "RELU6", x_grid, y_grid)
    examples:
      - RELU6(f32[-1, 7]) -> f32[0, 6]

  - op: RELU_N1_TO_1
    doc: x, kept between -1 and 1.
    sig: *function
    types: *reals
    body: return tflite.clipped(x, "RELU_N1_TO_1", x_grid, y_grid)
    examples:
      - RELU_N1_TO_1(f32[-2, 7]) -> f32[-1, 1]

  - op: RELU_0_TO_1
    doc: x, kept between 0 and 1.
    sig: *function
    types: *reals
    body: return tflite.clipped(x, "RELU_0_TO_1", x_grid, y_grid)
    examples:
      - RELU_0_TO_1(f32[-2, 7]) -> f32[0, 1]

  - op: LEAKY_RELU
    doc: x, times `alpha` where it is negative.
    sig: (T x; float alpha=0.0, floats? x_grid, floats? y_grid) -> T
    types: *reals
    elementwise: true
    like: onnx.LeakyRelu(x, alpha) if T.is_float else none
    body: |
      if T == f32: return leaky_relu(x, f32(alpha))
      scale, zero = tflite.grid(x_grid)
      steps = i32(x) - zero
      below = tflite.rescale(steps, tflite.ratio(x_grid, y_grid, f32(alpha)))
      return tflite.settle(where(steps < 0, below, tflite.rescale(steps, tflite.ratio(x_grid, y_grid))), T, y_grid)
    examples:
      - LEAKY_RELU(i8[-8, 8], alpha=0.25, x_grid=[1, 0], y_grid=[1, 0]) -> i8[-2, 8]
      - LEAKY_RELU(f32[-8, 8], alpha=0.25) -> f32[-2, 8]

  - op: PRELU
    doc: a, times b where it is negative.
    sig: (T a, U b; floats? a_grid, floats? b_grid, floats? y_grid) -> T
    types: {T: [f32, i8, u8, i16], U: [f32, i8, u8, i16]}
    elementwise: true
    like: onnx.PRelu
    body: |
      if T == f32: return leaky_relu(a, b)
      a_scale, a_zero = tflite.grid(a_grid)
      b_scale, b_zero = tflite.grid(b_grid)
      steps = i32(a) - a_zero
      below = tflite.rescale(steps * (i32(b) - b_zero), tflite.ratio(a_grid, y_grid, b_scale))
      return tflite.settle(where(steps < 0, below, tflite.rescale(steps, tflite.ratio(a_grid, y_grid))), T, y_grid)
    examples:
      - PRELU(f32[-8, 8], f32[0.25]) -> f32[-2, 8]

  - op: HARD_SWISH
    doc: x * min(max(x + 3, 0), 6) / 6.
    sig: *function
    types: {T: [f32, i8, u8]}
    like: onnx.HardSwish(x) if T.is_float else none
    body: |
      if T == f32: return onnx.HardSwish(x)
      scale, zero = tflite.grid(x_grid)
      to_result, to_gate = f64(scale / 128 / tflite.grid(y_grid)), f64(scale / 128 / f32(3 / 32768))
      def times(a, factor): return tflite.times(a, min(((tflite.multiplier(factor) >> 15) + 1) >> 1, 32767), 16)
      up, down = i64(tflite.exponent(to_gate)), -tflite.exponent(to_result)
      check down >= 0, "the result's scale is too small for the input's"
      def entry(q):
        fine = (i32(q) - zero) << 7
        gate = times(tflite.shift_saturating(fine, max(up - 1, 0), 16), to_gate)
        gate = tflite.shift_saturating(gate, 1, 16) if up > 0 else tflite.shift_rounding(gate, i32(-up))
        return tflite.settle(tflite.shift_rounding(((gate + 32768) >> 1) * times(fine, to_result) / 32768, down), T, y_grid)
      return tflite.by_table(x, entry)
    examples:
      - HARD_SWISH(i8[-40, 40], x_grid=[0.1, 0], y_grid=[0.1, 0]) -> i8[0, 40]
      - HARD_SWISH(f32[-4, 1.5, 4]) -> f32[0, 1.125, 4]

  - op: ELU
    doc: x, or exp(x) - 1 where it is negative.
    sig: *function
    types: {T: [f32, i8]}
    like: onnx.Elu
    body: |
      def exactly(real): return libm("expm1", real) if real < 0 else real
      return elu(x) if T == f32 else tflite.tabulated(x, exactly, x_grid, y_grid)
    examples:
      - ELU(f32[-1, 2]) -> f32[-0.63212, 2]

  - op: GELU
    doc: x times the normal distribution's share below x, or the approximation of that by tanh.
    sig: (T x; bool approximate=false, floats? x_grid, floats? y_grid) -> T
    types: *reals
    like: onnx.Gelu(x, "tanh" if approximate else "none") if T.is_float else none
    body: |
      def exactly(real):
        if approximate: return 0.5 * real * (1 + libm("tanh", 0.7978845608028654 * (real + 0.044715 * real * real * real)))
        return 0.5 * real * f32(1 + libm("erf", f64(real * 0.7071067811865476)))
      if T != f32: return tflite.tabulated(x, exactly, x_grid, y_grid)
      return gelu_tanh(x) if approximate else gelu(x)
    examples:
      - GELU(f32[1]) -> f32[0.84134]

  - op: EXP
    doc: e to the power of x.
    sig: *function
    types: *reals
    like: onnx.Exp
    body: |
      def exactly(real): return libm("exp", real)
      return exp(x) if T == f32 else tflite.tabulated(x, exactly, x_grid, y_grid)
    examples:
      - EXP(f32[1]) -> f32[2.71828]

  - op: LOG
    doc: The natural logarithm. A quantised x that is not positive gives the lowest result.
    sig: *function
    types: *reals
    like: onnx.Log
    body: |
      if T == f32: return log(x)
      scale, zero = tflite.grid(y_grid)
      def exactly(real): return libm("log", real) if real > 0 else f32(i32(T.lowest) - zero) * scale
      return tflite.tabulated(x, exactly, x_grid, y_grid)
    examples:
      - LOG(f32[2]) -> f32[0.69315]

  - op: SIN
    doc: The sine.
    sig: (f32 x) -> f32
    body: return onnx.Sin(x)
    examples:
      - SIN(f32[1]) -> f32[0.84147]

  - op: COS
    doc: The cosine.
    sig: (f32 x) -> f32
    body: return onnx.Cos(x)
    examples:
      - COS(f32[1]) -> f32[0.5403]

  - op: SQRT
    doc: The square root.
    sig: (f32 x) -> f32
    body: return sqrt(x)
    examples:
      - SQRT(f32[9]) -> f32[3]

  - op: RSQRT
    doc: 1 / sqrt(x). A quantised x that is not positive gives the highest result.
    sig: *function
    types: {T: [f32, i8, i16]}
    body: |
      if T == f32: return 1 / sqrt(x)
      x_scale, x_zero = tflite.grid(x_grid)
      y_scale, y_zero = tflite.grid(y_grid)
      def exactly(real): return 1 / sqrt(real) if real > 0 else f32(32767 - y_zero) * y_scale
      if T == i16: return tflite.tabulated(x, exactly, x_grid, y_grid)
      scale = 1 / f64(sqrt(x_scale) * y_scale)
      def entry(q):
        steps = tflite.multiply(tflite.over_root(1, i32(q) - x_zero, 20), tflite.multiplier(scale), tflite.exponent(scale) - 20)
        return tflite.settle(steps, T, y_grid) if i32(q) > x_zero else T.highest
      return tflite.by_table(x, entry)
    examples:
      - RSQRT(i8[4, 0], x_grid=[1, 0], y_grid=[0.01, 0]) -> i8[50, 127]

  - op: ABS
    doc: The absolute value.
    sig: *function
    types: {T: [f32, i8, i16, i32]}
    elementwise: true
    body: |
      if not tflite.is_quantised(T, x_grid): return abs(x)
      scale, zero = tflite.grid(x_grid)
      return tflite.settle(tflite.rescale(abs(i32(x) - zero), tflite.ratio(x_grid, y_grid)), T, y_grid)
    examples:
      - ABS(i8[-4], x_grid=[1, 1], y_grid=[0.5, -128]) -> i8[-118]

  - op: FLOOR
    doc: Rounds down.
    sig: (f32 x) -> f32
    body: return floor(x)
    examples:
      - FLOOR(f32[1.5, -1.5]) -> f32[1, -2]

  - op: CEIL
    doc: Rounds up.
    sig: (f32 x) -> f32
    body: return ceil(x)
    examples:
      - CEIL(f32[1.5, -1.5]) -> f32[2, -1]

  - op: ROUND
    doc: Rounds to the nearest whole number. Halves go to even.
    sig: (f32 x) -> f32
    body: return round(x)
    examples:
      - ROUND(f32[1.5, 2.5]) -> f32[2, 2]

  - op: NEG
    doc: Minus x.
    sig: (T x) -> T
    types: &plain {T: [f32, i32, i64]}
    body: return -x
    examples:
      - NEG(f32[2]) -> f32[-2]

  - op: SQUARE
    doc: x * x.
    sig: (T x) -> T
    types: *plain
    body: return x * x
    examples:
      - SQUARE(f32[-3]) -> f32[9]
