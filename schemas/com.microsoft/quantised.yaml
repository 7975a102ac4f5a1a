# The ops that ONNX Runtime's static quantiser writes. Each is a float op between DequantizeLinear
# and QuantizeLinear, which the passes run in integers where that pays.
version: 1
dialect: com.microsoft
opset: 1
ops:
  - op: QuantizeLinear
    doc: ONNX's QuantizeLinear, under the name that 4- and 16-bit types get in a model of an older opset.
    sig: (T x, T y_scale, Q? y_zero_point; int axis=1) -> tensor
    types: {T: [float], Q: [i8, u8, i16, u16, i4, u4]}
    like: onnx.QuantizeLinear
    body: return onnx.QuantizeLinear(x, y_scale, y_zero_point, axis=axis)
    examples:
      - QuantizeLinear(f32[-4, 1000], f32(2), u16(1)) -> u16[0, 501]

  - op: DequantizeLinear
    doc: ONNX's DequantizeLinear, likewise.
    sig: (Q x, T x_scale, Q? x_zero_point; int axis=1) -> T
    types: {T: [float], Q: [i8, u8, i16, u16, i32, i4, u4]}
    like: onnx.DequantizeLinear
    body: return onnx.DequantizeLinear(x, x_scale, x_zero_point, axis=axis)
    examples:
      - DequantizeLinear(u16[0, 501], f32(2), u16(1)) -> f32[-2, 1000]

  - op: real
    internal: true
    doc: What X stands for, with one scale and one zero point. Their names start with `name`.
    sig: (T X, f32 scale, T? zero; str name) -> f32
    types: &bytes {T: [i8, u8]}
    body: |
      if zero != none: zero = onnx.single(zero, name + "_zero_point")
      return onnx.DequantizeLinear(X, onnx.single(scale, name + "_scale"), zero)
    examples:
      - real(u8[0, 3], f32[2], u8(1), "X") -> f32[-2, 4]
      - real(u8[0, 3], f32[2, 2], none, "X") -> error "X_scale has shape [2]"

  - op: quantised
    internal: true
    doc: The inverse of `real`.
    sig: (f32 Y, f32 scale, tensor? zero; type Of, str name) -> tensor
    body: |
      zero = Of(0) if zero == none else onnx.single(zero, name + "_zero_point")
      return onnx.QuantizeLinear(Y, onnx.single(scale, name + "_scale"), zero)
    examples:
      - quantised(f32[-4, 999], f32(2), none, i8, "Y") -> i8[-2, 127]

  - op: QLinearAdd
    doc: The sum of two quantised tensors, which broadcast.
    sig: &binary >-
      (T A, f32 A_scale, T? A_zero_point, T B, f32 B_scale, T? B_zero_point, f32 C_scale, T? C_zero_point) -> T
    types: *bytes
    body: |
      C = `com.microsoft`.real(A, A_scale, A_zero_point, "A") + `com.microsoft`.real(B, B_scale, B_zero_point, "B")
      return `com.microsoft`.quantised(C, C_scale, C_zero_point, T, "C")
    examples:
      - QLinearAdd(u8[3, 255], f32(2), u8(1), u8[4], f32(1), none, f32(2), u8(10)) -> u8[14, 255]

  - op: QLinearMul
    doc: The product of two quantised tensors, which broadcast.
    sig: *binary
    types: *bytes
    body: |
      C = `com.microsoft`.real(A, A_scale, A_zero_point, "A") * `com.microsoft`.real(B, B_scale, B_zero_point, "B")
      return `com.microsoft`.quantised(C, C_scale, C_zero_point, T, "C")
    examples:
      - QLinearMul(i8[3, -1], f32(2), i8(1), i8[4], f32(1), none, f32(2), i8(10)) -> i8[18, 2]

  - op: QLinearWhere
    doc: X where the condition holds and Y elsewhere, quantised anew.
    sig: >-
      (B condition, T X, f32 x_scale, T x_zero_point, T Y, f32 y_scale, T y_zero_point, f32 z_scale,
      T z_zero_point) -> T
    types: {T: [i8, u8], B: [bool]}
    body: |
      Z = where(condition, `com.microsoft`.real(X, x_scale, x_zero_point, "x"),
          `com.microsoft`.real(Y, y_scale, y_zero_point, "y"))
      return `com.microsoft`.quantised(Z, z_scale, z_zero_point, T, "z")
    examples:
      - QLinearWhere(bool[true, false], u8[3], f32(2), u8(1), u8[9], f32(1), u8(0), f32(1), u8(1)) -> u8[5, 10]

  - op: QLinearConcat
    doc: Joins quantised tensors along an axis. Each is followed by its scale and its zero point.
    sig: (f32 Y_scale, T Y_zero_point, tensor... inputs; int axis) -> T
    types: *bytes
    body: |
      check len(inputs) > 0 and len(inputs) % 3 == 0, "each tensor needs a scale and a zero point"
      def part(k):
        Real = `com.microsoft`.real(inputs[3*k], inputs[3*k + 1], inputs[3*k + 2], "X")
        return `com.microsoft`.quantised(Real, Y_scale, Y_zero_point, T, "Y")
      return concat([part(k) for k in len(inputs) // 3], axis=axis)
    examples:
      - QLinearConcat(f32(1), u8(1), u8[3], f32(2), u8(1), u8[9], f32(1), u8(0), axis=0) -> u8[5, 10]

  - op: QLinearSigmoid
    doc: The sigmoid of a quantised tensor.
    sig: (T X, f32 X_scale, T? X_zero_point, f32 Y_scale, T? Y_zero_point) -> T
    types: *bytes
    body: |
      Y = sigmoid(`com.microsoft`.real(X, X_scale, X_zero_point, "X"))
      return `com.microsoft`.quantised(Y, Y_scale, Y_zero_point, T, "Y")
    examples:
      - QLinearSigmoid(u8[1, 2], f32(1), u8(1), f32(0.01)) -> u8[50, 73]

  - op: QLinearLeakyRelu
    doc: A quantised tensor, times alpha where it is negative.
    sig: (T X, f32 X_scale, T? X_zero_point, f32 Y_scale, T? Y_zero_point; float alpha=0.01) -> T
    types: *bytes
    body: |
      Y = leaky_relu(`com.microsoft`.real(X, X_scale, X_zero_point, "X"), alpha)
      return `com.microsoft`.quantised(Y, Y_scale, Y_zero_point, T, "Y")
    examples:
      - QLinearLeakyRelu(i8[-8, 2], f32(1), none, f32(1), alpha=0.25) -> i8[-2, 2]

  - op: QLinearSoftmax
    doc: The Softmax of a quantised tensor, as that opset of ONNX defines it.
    sig: (T X, f32 X_scale, T? x_zero_point, f32 y_scale, T y_zero_point; int opset, int axis=-1) -> T
    types: *bytes
    body: |
      axes = onnx.trailing_axes(axis, X.rank) if opset < 13 else [axis]
      Y = softmax(`com.microsoft`.real(X, X_scale, x_zero_point, "X"), axes)
      return `com.microsoft`.quantised(Y, y_scale, y_zero_point, T, "y")
    examples:
      - QLinearSoftmax(u8[0, 1], f32(1), none, f32(0.01), u8(0), opset=13) -> u8[27, 73]

  - op: QLinearAveragePool
    doc: The AveragePool of a quantised tensor.
    sig: >-
      (T X, f32 x_scale, T? x_zero_point, f32 y_scale, T? y_zero_point; ints kernel_shape, ints? strides, ints? pads,
      str auto_pad="NOTSET", bool ceil_mode=false, bool count_include_pad=false, bool channels_last=false) -> T
    types: *bytes
    body: |
      Real = channels_first(`com.microsoft`.real(X, x_scale, x_zero_point, "x"), channels_last)
      Y = onnx.AveragePool(Real, kernel_shape, strides, none, pads, auto_pad, ceil_mode, count_include_pad)
      return `com.microsoft`.quantised(channels_last(Y, channels_last), y_scale, y_zero_point, T, "y")
    examples:
      - QLinearAveragePool(u8[[[1, 3, 9]]], f32(2), u8(1), f32(1), kernel_shape=[2]) -> u8[[[2, 10]]]

  - op: QLinearGlobalAveragePool
    doc: The mean of each channel of a quantised tensor.
    sig: (T X, f32 x_scale, T x_zero_point, f32 y_scale, T y_zero_point; bool channels_last=false) -> T
    types: *bytes
    body: |
      axes = range(2, X.rank) - channels_last
      Y = reduce_mean(`com.microsoft`.real(X, x_scale, x_zero_point, "x"), axes, keep=true)
      return `com.microsoft`.quantised(Y, y_scale, y_zero_point, T, "y")
    examples:
      - QLinearGlobalAveragePool(u8[[[1, 3], [5, 9]]], f32(2), u8(1), f32(1), u8(0), channels_last=1) -> u8[[[4, 10]]]

  - op: QGemm
    doc: >
      alpha times the product of two quantised matrices plus C, which has the scale of that. B may have a scale and
      a zero point for each column. With no `y_scale` the result is f32.
    sig: >-
      (T A, f32 a_scale, T a_zero_point, U B, f32 b_scale, U b_zero_point, i32? C, f32? y_scale, Q? y_zero_point;
      float alpha=1.0, bool transA=false, bool transB=false) -> tensor
    types: {T: [i8, u8], U: [i8, u8], Q: [i8, u8]}
    like: |
      if y_scale != none or C != none: return none
      return onnx.Gemm(onnx.DequantizeLinear(A, a_scale, a_zero_point),
          onnx.DequantizeLinear(B, b_scale, b_zero_point, axis=0 if transB else 1), none, alpha, 0, transA, transB)
    body: |
      check A.rank == 2 and B.rank == 2, "A and B must be matrices"
      A, B = swap_last_axes(A, transA), swap_last_axes(B, transB)
      Sums = onnx.MatMulInteger(A, B, onnx.single(a_zero_point, "a_zero_point"), b_zero_point)
      if C != none: Sums = Sums + C
      Factor = alpha * onnx.single(a_scale, "a_scale") * onnx.per_line(b_scale, "b_scale", B.shape, false)
      if y_scale == none: return f32(Sums) * Factor
      zero = T(0) if y_zero_point == none else onnx.single(y_zero_point, "y_zero_point")
      return onnx.round_to(f32(Sums) * (Factor / onnx.single(y_scale, "y_scale")), zero)
    examples:
      - QGemm(u8[[3, 5]], f32(0.5), u8(1), i8[[2, 4]], f32(1), i8(0), i32[8], f32(2), u8(10), transB=1) -> u8[[17]]
      - QGemm(u8[[3]], f32(0.5), u8(1), i8[[2, 4]], f32[1, 3], i8[0, 1]) -> f32[[2, 9]]
