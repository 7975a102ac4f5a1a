# Core ML's conversions between floats and integers with a scale, of data and of weights.
version: 1
dialect: mil
ops:
  - op: quantize
    doc: The input over the scale, rounded, plus the zero point, held within "int8" or "uint8".
    sig: (T input, T scale, tensor? zero_point; int axis=0, str output_dtype) -> tensor
    types: {T: [float]}
    body: |
      Zero = mil.cast(expand(0, scale.shape), output_dtype) if zero_point == none else zero_point
      return onnx.QuantizeLinear(f32(input), f32(scale), Zero, axis=axis)
    examples:
      - quantize(f32[1.2, -999], f32(0.5), i8(1), output_dtype="int8") -> i8[3, -128]

  - op: dequantize
    doc: The input less the zero point, times the scale. Those are single, or lie along an axis.
    sig: (Q input, T scale, Q? zero_point; int axis=0) -> T
    types: {T: [float]}
    body: return onnx.DequantizeLinear(input, scale, zero_point, axis=axis)
    examples:
      - dequantize(u8[3, 0], f32(0.5), u8(1)) -> f32[1, -0.5]

  - op: constexpr_affine_dequantize
    doc: Like `dequantize`, for weights.
    sig: (Q quantized_data, T scale, tensor zero_point; int axis) -> T
    types: {T: [float]}
    body: |
      def flat(V): return reshape(V, [V.size])
      if zero_point.type == Q: return mil.dequantize(quantized_data, flat(scale), flat(zero_point), axis)
      def spread(V): return f32(onnx.spread(flat(V), "a scale or a zero point", quantized_data.shape, axis))
      return T((f32(quantized_data) - spread(zero_point)) * spread(scale))
    examples:
      - constexpr_affine_dequantize(i8[[3], [5]], f32[1, 2], i8(1), axis=0) -> f32[[2], [8]]
      - constexpr_affine_dequantize(i8[3], f32(2), f32(0.5), axis=0) -> f32[5]

  - op: constexpr_blockwise_shift_scale
    doc: >-
      The data less the offset, times the scale. Those have the data's rank, and an element for each
      block.
    sig: (tensor data, T scale, tensor? offset) -> T
    types: {T: [float]}
    body: |
      check scale.rank == data.rank and data.shape % scale.shape == zeros(data.rank), "scales of shape ", scale.shape, " do not tile ", data.shape
      def spread(V):
        check V.shape == scale.shape, "the offset and the scale differ in shape"
        Y[i in data.shape] = V[i // (data.shape // scale.shape)]
        return Y
      Exact = f32 if data.type.is_float or (offset != none and offset.type.is_float) else i32
      Centred = Exact(data) if offset == none else Exact(data) - Exact(spread(offset))
      return T(f32(Centred) * f32(spread(scale)))
    examples:
      - constexpr_blockwise_shift_scale(i8[1, 2, 3, 4], f32[1, 10], i8[0, 1]) -> f32[1, 2, 20, 30]

  - op: constexpr_cast
    doc: Weights that are stored in a narrower type.
    sig: (T source_val; str output_dtype) -> tensor
    types: {T: [float]}
    body: return mil.cast(source_val, output_dtype)
    examples:
      - constexpr_cast(f16[1.5], output_dtype="fp32") -> f32[1.5]
