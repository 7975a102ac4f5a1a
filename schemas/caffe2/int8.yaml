# Caffe2's quantised tensors, and the ops that move them or work on each element.
# Such a tensor is a sequence of its codes, its scale and its zero point, and stands for (code - zero point) * scale.
version: 1
dialect: caffe2
ops:
  - op: Int8GivenTensorFill
    doc: >-
      A quantised tensor: a sequence of these codes, a scale and a zero point, which stands for (code - zero point) *
      scale. In a net the codes are the arguments `values` and `shape`.
    sig: (u8 Codes; float Y_scale=1.0, int Y_zero_point=0) -> seq
    body: &fill return sequence([Codes, f32(Y_scale), i32(Y_zero_point)])
    examples:
      - Int8GivenTensorFill(u8[1, 2], Y_scale=0.5) -> sequence([u8[1, 2], f32(0.5), i32(0)])

  - op: Int8GivenIntTensorFill
    doc: Like `Int8GivenTensorFill`, for a bias.
    sig: (i32 Codes; float Y_scale=1.0, int Y_zero_point=0) -> seq
    body: *fill
    examples:
      - Int8GivenIntTensorFill(i32[-300]) -> sequence([i32[-300], f32(1), i32(0)])

  - op: Int8Quantize
    doc: X as the nearest codes of this scale and zero point.
    sig: (f32 X; float Y_scale=1.0, int Y_zero_point=0) -> seq
    body: |
      check Y_scale > 0 and 0 <= Y_zero_point <= 255, "Y_scale must be positive, and Y_zero_point a byte"
      return caffe2.Int8GivenTensorFill(onnx.QuantizeLinear(X, f32(Y_scale), u8(Y_zero_point)), Y_scale, Y_zero_point)
    examples:
      - Int8Quantize(f32[-9, 1.2], Y_scale=0.5, Y_zero_point=3) -> sequence([u8[0, 5], f32(0.5), i32(3)])

  - op: Int8Dequantize
    doc: The numbers that a quantised tensor stands for.
    sig: (seq X; float Y_scale=1.0, int Y_zero_point=0) -> f32
    body: |
      Codes, Scale, Zero = elements(X)
      return onnx.DequantizeLinear(Codes, Scale, Codes.type(Zero))
    examples:
      - Int8Dequantize(sequence([u8[0, 5], f32(0.5), i32(3)])) -> f32[-1.5, 1]

  - op: recoded
    doc: Other codes with the scale and the zero point of X.
    internal: true
    sig: (seq X, u8 Codes) -> seq
    body: return sequence([Codes, elements(X)[1:]])

  - op: Int8Relu
    doc: max(X, 0), with the scale and the zero point of X.
    sig: (seq X; float Y_scale=1.0, int Y_zero_point=0, str order="NHWC") -> seq
    body: return caffe2.recoded(X, max(elements(X)[0], u8(elements(X)[2])))
    examples:
      - Int8Relu(sequence([u8[1, 5], f32(1), i32(3)])) -> sequence([u8[3, 5], f32(1), i32(3)])

  - op: Int8LeakyRelu
    doc: "`LeakyRelu` of a quantised tensor."
    sig: (seq X; float alpha=0.01, float Y_scale=1.0, int Y_zero_point=0) -> seq
    body: return caffe2.Int8Quantize(leaky_relu(caffe2.Int8Dequantize(X), alpha), Y_scale, Y_zero_point)
    examples:
      - Int8LeakyRelu(sequence([u8[0, 9], f32(1), i32(8)]), alpha=0.25, Y_zero_point=8) -> sequence([u8[6, 9], f32(1), i32(8)])

  - op: Int8Sigmoid
    doc: "`Sigmoid` of a quantised tensor."
    sig: &unary (seq X; float Y_scale=1.0, int Y_zero_point=0, str order="NHWC") -> seq
    body: return caffe2.Int8Quantize(sigmoid(caffe2.Int8Dequantize(X)), Y_scale, Y_zero_point)
    examples:
      - Int8Sigmoid(sequence([u8[0], f32(1), i32(0)]), Y_scale=0.00390625) -> sequence([u8[128], f32(0.00390625), i32(0)])

  - op: Int8Softmax
    doc: "`Softmax` of a quantised tensor, over all but its first axis."
    sig: *unary
    body: return caffe2.Int8Quantize(caffe2.Softmax(caffe2.Int8Dequantize(X)), Y_scale, Y_zero_point)
    examples:
      - Int8Softmax(sequence([u8[[0, 1]], f32(1), i32(0)]), Y_scale=0.00390625) -> sequence([u8[[69, 187]], f32(0.00390625), i32(0)])

  - op: Int8Add
    doc: The sum of two quantised tensors of one shape.
    sig: &binary (seq A, seq B; float Y_scale=1.0, int Y_zero_point=0, str order="NHWC") -> seq
    body: &add return caffe2.Int8Quantize(caffe2.Sum(caffe2.Int8Dequantize(A), caffe2.Int8Dequantize(B)), Y_scale, Y_zero_point)
    examples:
      - Int8Add(sequence([u8[4], f32(0.5), i32(0)]), sequence([u8[3], f32(1), i32(0)])) -> sequence([u8[5], f32(1), i32(0)])

  - op: Int8Sum
    doc: "`Int8Add`."
    sig: *binary
    body: *add
    examples:
      - Int8Sum(sequence([u8[4], f32(0.5), i32(0)]), sequence([u8[3], f32(1), i32(0)])) -> sequence([u8[5], f32(1), i32(0)])

  - op: Int8AddRelu
    doc: "`Int8Relu` of `Int8Add`."
    sig: *binary
    body: &add_relu return caffe2.Int8Relu(caffe2.Int8Add(A, B, Y_scale, Y_zero_point))
    examples:
      - Int8AddRelu(sequence([u8[0], f32(1), i32(9)]), sequence([u8[3], f32(1), i32(0)]), Y_zero_point=7) -> sequence([u8[7], f32(1), i32(7)])

  - op: Int8SumRelu
    doc: "`Int8AddRelu`."
    sig: *binary
    body: *add_relu
    examples:
      - Int8SumRelu(sequence([u8[0], f32(1), i32(9)]), sequence([u8[3], f32(1), i32(0)]), Y_zero_point=7) -> sequence([u8[7], f32(1), i32(7)])

  - op: Int8Concat
    doc: Joins quantised tensors of one scale and zero point along an axis. Also gives each one's size along it.
    sig: (seq... X; int? axis, str order="NHWC", float Y_scale=1.0, int Y_zero_point=0) -> (seq, i32?)
    body: |
      for Part of X:
        for i of [1, 2]: check elements(Part)[i] == elements(X[0])[i], "the inputs' scales or zero points differ"
      Codes, Sizes = caffe2.Concat([elements(Part)[0] for Part of X], axis=axis, order=order)
      return caffe2.recoded(X[0], Codes), Sizes
    examples:
      - Int8Concat(sequence([u8[1], f32(1), i32(0)]), sequence([u8[2], f32(1), i32(0)]), axis=0) -> sequence([u8[1, 2], f32(1), i32(0)])

  - op: Int8Reshape
    doc: "`Reshape` of a quantised tensor."
    sig: (seq X, ints shape; float Y_scale=1.0, int Y_zero_point=0) -> (seq, i64?)
    body: |
      Codes, Old = caffe2.Reshape(elements(X)[0], shape)
      return caffe2.recoded(X, Codes), Old
    examples:
      - Int8Reshape(sequence([u8[1, 2], f32(1), i32(0)]), shape=[-1, 1]) -> sequence([u8[[1], [2]], f32(1), i32(0)])

  - op: Int8Flatten
    doc: "`Flatten` of a quantised tensor."
    sig: (seq X; int axis=1, float Y_scale=1.0, int Y_zero_point=0) -> seq
    body: return caffe2.recoded(X, flatten(elements(X)[0], axis))
    examples:
      - Int8Flatten(sequence([u8[[[1], [2]]], f32(1), i32(0)])) -> sequence([u8[[1, 2]], f32(1), i32(0)])

  - op: Int8Transpose
    doc: "`Transpose` of a quantised tensor."
    sig: (seq X; ints? axes, float Y_scale=1.0, int Y_zero_point=0) -> seq
    body: return caffe2.recoded(X, caffe2.Transpose(elements(X)[0], axes))
    examples:
      - Int8Transpose(sequence([u8[[1], [2]], f32(1), i32(0)])) -> sequence([u8[[1, 2]], f32(1), i32(0)])

  - op: Int8Slice
    doc: "`Slice` of a quantised tensor."
    sig: (seq X, ints starts, ints ends; float Y_scale=1.0, int Y_zero_point=0) -> seq
    body: return caffe2.recoded(X, caffe2.Slice(elements(X)[0], starts, ends))
    examples:
      - Int8Slice(sequence([u8[1, 2], f32(1), i32(0)]), starts=[1], ends=[-1]) -> sequence([u8[2], f32(1), i32(0)])

  - op: Int8ChannelShuffle
    doc: "`ChannelShuffle` of a quantised tensor."
    sig: (seq X; int group=1, str order="NHWC", int kernel=1, float Y_scale=1.0, int Y_zero_point=0) -> seq
    body: return caffe2.recoded(X, caffe2.ChannelShuffle(elements(X)[0], group, order))
    examples:
      - Int8ChannelShuffle(sequence([u8[[1, 2, 3, 4]], f32(1), i32(0)]), group=2) -> sequence([u8[[1, 3, 2, 4]], f32(1), i32(0)])

  - op: Int8ResizeNearest
    doc: "`ResizeNearest` of quantised images."
    sig: (seq X; float height_scale=1.0, float width_scale=1.0, str order="NHWC", float Y_scale=1.0, int Y_zero_point=0) -> seq
    body: return caffe2.recoded(X, caffe2.ResizeNearest(elements(X)[0], none, height_scale, width_scale, order))
    examples:
      - Int8ResizeNearest(sequence([u8[[[[1]]]], f32(1), i32(0)]), width_scale=2.0) -> sequence([u8[[[[1], [1]]]], f32(1), i32(0)])
