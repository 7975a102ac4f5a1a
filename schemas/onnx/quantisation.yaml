# Quantised numbers, which stand for (q - zero point) * scale.
version: 1
dialect: onnx
opset: 29
ops:
  - op: spread
    internal: true
    doc: >
      A scale or a zero point, made to broadcast with a shape. It holds one value, one for each position
      along the axis, or one for each block of positions along it.
    sig: (T Given; str name, ints shape, int axis, int block_size=0) -> T
    body: |
      if known(Given.size) and Given.size == 1: return reshape(Given, [])
      a = resolve_axis(axis, len(shape))
      if block_size == 0:
        fits = Given.shape == [shape[a]] or Given.shape == [1]
        check fits, name, " has shape ", Given.shape, ", which does not fit axis ", a, " of ", shape
        return align(Given, len(shape), a)
      Blocks = [shape[:a], (shape[a] + block_size - 1) // block_size, shape[a+1:]]
      check Given.shape == Blocks, name, " has shape ", Given.shape, ", not ", Blocks
      Y[i in shape] = Given[i[:a], i[a] // block_size, i[a+1:]]
      return Y
    examples:
      - spread(f32[1, 2], "scale", [3], 0, 2) -> f32[1, 1, 2]

  - op: round_to
    internal: true
    doc: x plus a zero point, in the type of that. An integer is rounded to even before the sum, and saturates.
    sig: (f32 x, Q zero; bool saturate=true) -> Q
    elementwise: true
    body: |
      if Q.is_float: return bitcast(encode(x + f32(zero), Q, saturate=saturate), Q)
      # Adding 1.5 * 2^23 rounds with no call of libm. It is exact up to 2^22, far past where Q saturates.
      whole = (x + 12582912) + (f32(zero) - 12582912)
      return Q(whole if Q.highest >= 127 else min(max(whole, f32(Q.lowest)), f32(Q.highest)))
    examples:
      - round_to(f32[0.5, 1.5, 300, -9], u8(1)) -> u8[1, 3, 255, 0]
      - round_to(f32[-2.5, -3.5, 5e6, -12582912, -2e7, inf, -inf], i8(-1)) -> i8[-3, -5, 127, -128, -128, 127, -128]

  - op: QuantizeLinear
    doc: x over the scale, rounded, plus the zero point. The type is that of the zero point, or `output_dtype`, or u8.
    sig: (T x, S y_scale, Q? y_zero_point; int axis=1, int block_size=0, int output_dtype=0, int saturate=1,
          int precision=0) -> tensor
    types: {T: [float, i32], S: [float, i32, f8e8m0], Q: [i8, u8, i16, u16, narrow]}
    body: |
      Named = onnx.element_type(output_dtype) if output_dtype else (u8 if y_zero_point == none else y_zero_point.type)
      Zero = Named(0) if y_zero_point == none else onnx.spread(y_zero_point, "y_zero_point",
          x.shape, axis, block_size)
      check Zero.type == Named, "output_dtype is not the type of the zero point"
      Precision = onnx.element_type(precision) if precision else (S if S == T and S.is_float else f32)
      Ratio = Precision(x) / Precision(onnx.spread(y_scale, "y_scale", x.shape, axis, block_size))
      return onnx.round_to(f32(Ratio), Zero, saturate != 0)
    examples:
      - QuantizeLinear(f32[0, 3, 1000, -1000], f32(2), u8(128)) -> u8[128, 130, 255, 0]
      - QuantizeLinear(f32[[4, 4]], f32[1, 2], i8[0, -1]) -> i8[[4, 1]]

  - op: DequantizeLinear
    doc: x minus the zero point, times the scale. The type is `output_dtype`, or that of the scale.
    sig: (Q x, S x_scale, Q? x_zero_point; int axis=1, int block_size=0, int output_dtype=0) -> tensor
    types: {Q: [i8, u8, i16, u16, i32, narrow], S: [float, f8e8m0]}
    body: |
      Exact = f32 if Q.is_float else i32
      Centred = Exact(x) if x_zero_point == none else Exact(x) - Exact(
          onnx.spread(x_zero_point, "x_zero_point", x.shape, axis, block_size))
      Result = onnx.element_type(output_dtype) if output_dtype else S
      return Result(f32(Centred) * f32(onnx.spread(x_scale, "x_scale", x.shape, axis, block_size)))
    examples:
      - DequantizeLinear(u8[0, 130], f32(2), u8(128)) -> f32[-256, 4]

  - op: DynamicQuantizeLinear
    doc: Quantises x to u8 over its own range, widened to take in 0. Also gives the scale and the zero point.
    sig: (f32 x) -> (u8, f32, u8)
    body: |
      Low, High = min(reduce_min(x), 0), max(reduce_max(x), 0)
      Scale = where(High == Low, 1, (High - Low) / 255)
      Zero = u8(round(-Low / Scale))
      return onnx.round_to(x / Scale, Zero), Scale, Zero
    examples:
      - DynamicQuantizeLinear(f32[-10, 0, 500]) -> u8[0, 5, 255], f32(2), u8(5)
      - DynamicQuantizeLinear(f32[0, 0]) -> u8[0, 0], f32(1), u8(0)

  - op: single
    internal: true
    doc: A scale or a zero point that must be one value.
    sig: (T Given; str name) -> T
    body: |
      check Given.size == 1, name, " has shape ", Given.shape, ", but must be one value"
      return reshape(Given, [])
    examples:
      - single(f32[2], "scale") -> f32(2)

  - op: per_line
    internal: true
    doc: A scale or a zero point of a matrix, made to broadcast with it. It is one value, or one for each row or column.
    sig: (T Given; str name, ints shape, bool by_row) -> T
    body: |
      if known(Given.size) and Given.size == 1: return reshape(Given, [])
      count = 1 if len(shape) < 2 else shape[len(shape) - (2 if by_row else 1)]
      Line = [count, 1] if by_row else [1, count]
      Last = Given.shape[-2:]
      fits = (Last == [count] or Last == [1]) if Given.rank == 1 else (Last == Line or Last == [1, 1])
      lines = "rows" if by_row else "columns"
      check fits, name, " has shape ", Given.shape, ", which does not fit the ", lines, " of ", shape
      return unsqueeze(Given, [1]) if by_row and Given.rank == 1 else Given
    examples:
      - per_line(f32[1, 2], "scale", [2, 3], true) -> f32[[1], [2]]

  - op: MatMulInteger
    doc: The matrix product, in i32, of A and B less their zero points, which may differ by row of A and by column of B.
    sig: (T A, U B, T? a_zero_point, U? b_zero_point) -> i32
    types: &bytes {T: [i8, u8], U: [i8, u8]}
    body: |
      Left = i32(A) if a_zero_point == none else i32(A) - i32(
          onnx.per_line(a_zero_point, "a_zero_point", A.shape, true))
      Right = i32(B) if b_zero_point == none else i32(B) - i32(
          onnx.per_line(b_zero_point, "b_zero_point", B.shape, false))
      return matmul(Left, Right)
    examples:
      - MatMulInteger(u8[[1, 255]], i8[[2], [-128]], u8(2)) -> i32[[-32386]]

  - op: QLinearMatMul
    doc: The matrix product of two quantised tensors, quantised.
    sig: (T a, S a_scale, T a_zero_point, U b, S b_scale, U b_zero_point, S y_scale, Q y_zero_point) -> Q
    types: {T: &eight_bits [i8, u8, f8e4m3fn, f8e4m3fnuz, f8e5m2, f8e5m2fnuz], U: *eight_bits, Q: *eight_bits, S:
        [float]}
    body: |
      def by_row(Given, name): return onnx.per_line(Given, name, a.shape, true)
      def by_column(Given, name): return onnx.per_line(Given, name, b.shape, false)
      if T.is_float or U.is_float: Sums = matmul(f32(a) - f32(by_row(a_zero_point, "a_zero_point")),
          f32(b) - f32(by_column(b_zero_point, "b_zero_point")))
      else: Sums = onnx.MatMulInteger(a, b, a_zero_point, b_zero_point)
      Factor = f32(by_row(a_scale, "a_scale")) * f32(by_column(b_scale, "b_scale")) / f32(by_row(y_scale, "y_scale"))
      return reshape(onnx.round_to(f32(Sums) * Factor, by_row(y_zero_point, "y_zero_point")), Sums.shape)
    examples:
      - QLinearMatMul(u8[[3, 5]], f32(0.5), u8(1), u8[[2], [4]], f32(1), u8(0), f32(2), u8(10)) -> u8[[15]]

  - op: ConvInteger
    doc: The convolution, in i32, of x and w less their zero points. That of w may differ by filter.
    sig: (T x, U w, T? x_zero_point, U? w_zero_point; ints? strides, ints? dilations, ints? pads,
          ints? kernel_shape, int group=1, str auto_pad="NOTSET") -> i32
    types: *bytes
    body: |
      X = i32(x) if x_zero_point == none else i32(x) - i32(onnx.single(x_zero_point, "x_zero_point"))
      W = i32(w) if w_zero_point == none else i32(w) - i32(onnx.spread(w_zero_point, "w_zero_point", w.shape, 0))
      check kernel_shape == none or kernel_shape == w.shape[2:], "kernel_shape does not match the weights"
      return conv(X, W, none, strides, dilations,
          onnx.resolve_pads(x.shape[2:], w.shape[2:], strides, dilations, pads, auto_pad), group)
    examples:
      - ConvInteger(u8[[[2, 3]]], u8[[[1, 10]]], u8(1), pads=[1, 0]) -> i32[[[10, 21]]]

  - op: QLinearConv
    doc: The convolution of two quantised tensors, plus a bias at the scale of their product, quantised.
    sig: (T x, f32 x_scale, T x_zero_point, U w, f32 w_scale, U w_zero_point, f32 y_scale, Q y_zero_point, i32? B;
          ints? strides, ints? dilations, ints? pads, ints? kernel_shape, int group=1, str auto_pad="NOTSET") -> Q
    types: {T: [i8, u8], U: [i8, u8], Q: [i8, u8]}
    body: |
      Sums = onnx.ConvInteger(x, w, x_zero_point, w_zero_point, strides, dilations, pads, kernel_shape, group, auto_pad)
      if B != none: Sums = Sums + onnx.spread(B, "B", Sums.shape, 1)
      Factor = onnx.single(x_scale, "x_scale") * onnx.spread(w_scale, "w_scale", Sums.shape, 1)
      Factor = Factor / onnx.single(y_scale, "y_scale")
      return onnx.round_to(f32(Sums) * Factor, onnx.single(y_zero_point, "y_zero_point"))
    examples:
      - QLinearConv(u8[[[3, 5]]], f32(0.5), u8(1), i8[[[2, 4]]], f32(1), i8(0), f32(2), u8(10), i32[8]) -> u8[[[17]]]
