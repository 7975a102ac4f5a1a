# The ops that ONNX Runtime's dynamic and weight-only quantisers write: floats in and out, narrow weights.
version: 1
dialect: com.microsoft
opset: 1
ops:
  - op: MatMulIntegerToFloat
    doc: The matrix product of two quantised tensors as floats, plus a bias.
    sig: (T A, U B, S a_scale, S b_scale, T? a_zero_point, U? b_zero_point, S? bias) -> S
    types: {T: [i8, u8], U: [i8, u8], S: [float]}
    body: |
      # ONNX Runtime's optimiser may leave either scale in either place, so they only have to broadcast.
      Y = f32(onnx.MatMulInteger(A, B, a_zero_point, b_zero_point)) * (f32(a_scale) * f32(b_scale))
      return S(Y if bias == none else Y + f32(bias))
    examples:
      - MatMulIntegerToFloat(u8[[3]], i8[[2, 4]], f32(0.5), f32[1, 3], u8(1), none, f32[10, 20]) -> f32[[12, 32]]

  - op: DynamicQuantizeMatMul
    doc: MatMulIntegerToFloat, with A quantised over its own range first.
    sig: (f32 A, U B, f32 b_scale, U? b_zero_point, f32? bias) -> f32
    types: {U: [i8, u8]}
    body: |
      Codes, Scale, Zero = onnx.DynamicQuantizeLinear(A)
      b_scale = onnx.per_line(b_scale, "b_scale", B.shape, false)
      return `com.microsoft`.MatMulIntegerToFloat(Codes, B, Scale, b_scale, Zero, b_zero_point, bias)
    examples:
      - DynamicQuantizeMatMul(f32[[255, 1.25]], i8[[1], [2]], f32(2)) -> f32[[514]]

  - op: DynamicQuantizeLSTM
    doc: >
      ONNX's LSTM with W and R transposed and quantised, by direction or by column. The whole input, and the hidden
      state at each step, are quantised over their own range before they are multiplied.
    sig: (f32 X, Q W, Q R, f32? B, i32? sequence_lens, f32? initial_h, f32? initial_c, f32? P, f32 W_scale,
          Q W_zero_point, f32 R_scale, Q R_zero_point; int? hidden_size, str direction="forward", strs? activations,
          floats? activation_alpha, floats? activation_beta, float? clip, int input_forget=0) -> (f32, f32, f32)
    types: {Q: [i8, u8]}
    like: |
      def real(Codes, Scale, Zero): return swap_last_axes(onnx.DequantizeLinear(Codes, Scale, Zero, axis=0))
      if X.size > 1: return none  # one number is quantised exactly
      return onnx.LSTM(X, real(W, W_scale, W_zero_point), real(R, R_scale, R_zero_point), B, direction=direction)
    body: |
      check W.rank == 3 and R.rank == 3, "the weights need three axes"
      def rounded(V):
        Codes, Scale, Zero = onnx.DynamicQuantizeLinear(V)
        return onnx.DequantizeLinear(Codes, Scale, Zero)
      Bias = none if B == none else sum(split_evenly(B, 2, 1))
      def layer(X, pick, States, reverse, activate):
        def weights(Codes, Scale, Zero):
          return onnx.DequantizeLinear(transpose(pick(Codes)), pick(Scale), pick(Zero), axis=0)
        Y, H, C = lstm(rounded(X), weights(W, W_scale, W_zero_point), weights(R, R_scale, R_zero_point), pick(Bias),
            States[0], States[1], sequence_lens, pick(P), reverse=reverse, coupled=input_forget != 0,
            gate_activation=activate(0, clip), cell_activation=activate(1, clip), activation=activate(2, none),
            feedback=rounded)
        return [Y, H, C]
      Y, H, C = onnx.each_direction(X, f32(swap_last_axes(R)), [initial_h, initial_c], layer=layer,
          direction=direction, layout=0, hidden_size=hidden_size, defaults=["Sigmoid", "Tanh", "Tanh"],
          activations=activations, alphas=activation_alpha, betas=activation_beta)
      return Y, H, C
    examples:
      - DynamicQuantizeLSTM(f32[[[1]]], i8[[[0, 0, 0, 2]]], i8[[[0, 0, 0, 0]]], W_scale=f32[0.5], W_zero_point=i8[0],
        R_scale=f32[1], R_zero_point=i8[0]) -> f32[[[[0.1817]]]], f32[[[0.1817]]], f32[[[0.380797]]]

  - op: unpack
    internal: true
    doc: The first `count` numbers of so many bits in each row of bytes. A byte's low bits come first.
    sig: (u8 Bytes; int bits, int count) -> tensor
    body: |
      check bits in [2, 4, 8], "bits must be 2, 4 or 8, not ", bits
      each, Narrow = 8 // bits, [u2, u4, u8][bits // 4]
      check Bytes.shape[-1] * each >= count, "rows of ", Bytes.shape[-1], " bytes cannot hold ", count, " numbers"
      def bits_of(byte, place): return Narrow((i32(byte) >> i32(place * bits)) & ((1 << bits) - 1))
      Y[r in Bytes.shape[:-1], k in count] = bits_of(Bytes[r, k // each], k % each)
      return Y
    examples:
      - unpack(u8[0x21, 0x0f], 4, 3) -> u4[1, 2, 15]

  - op: round_to_bytes
    internal: true
    doc: X with each block of its last axis rounded to a whole number of 127ths of its largest size.
    sig: (f32 X; int block_size) -> f32
    body: |
      rows, K = X.shape[:-1], X.shape[-1]
      blocks = (K + block_size - 1) // block_size
      # As integers, sizes keep their order and NaN is the largest. The least keeps 127 / size finite.
      def size_bits(x): return bitcast(x, i32) & 0x7fffffff
      longest = min(block_size, K)
      Bits[r in rows, b in blocks] = max(i in longest: size_bits(X.at([r, b * block_size + i], outside=0)))
      Largest[r in rows, b in blocks] = bitcast(max(Bits[r, b], size_bits(f32(1e-35))), f32)
      Inverse, Step = 127 / Largest, Largest / 127
      # Adding 1.5 * 2^23 rounds to a whole number, and leaves that in the low bits.
      Codes[r in rows, k in K] = i8(bitcast(X[r, k] * Inverse[r, k // block_size] + 12582912, i32))
      Y[r in rows, k in K] = f32(Codes[r, k]) * Step[r, k // block_size]
      return Y
    examples:
      - round_to_bytes(f32[254, -3.2, 0, 0, 0.5], 2) -> f32[254, -4, 0, 0, 0.5]
      - round_to_bytes(f32[254, -3.2], 1 << 40) -> f32[254, -4]

  - op: MatMulNBits
    doc: >
      A times the transpose of an [N, K] matrix of packed numbers, plus a bias. Each block of a row has a scale and
      a zero point, which is packed too, or a float, or by default the middle of the range. At `accuracy_level` 4, unless
      `--exact` is given, each block of A is first rounded to 8 bits, as in ONNX Runtime.
    sig: >-
      (T A, u8 B, T scales, tensor? zero_points, i32? g_idx, T? bias; int K, int N, int block_size, int bits=4,
      int accuracy_level=0, int weight_prepacked=0) -> T
    types: {T: [float]}
    body: |
      check g_idx == none, "g_idx is not supported; quantise with no reordering of rows"
      check weight_prepacked == 0, "the weights are laid out for a GPU; save the model with weight_prepacked=0"
      check block_size > 0 and N > 0, "block_size and N must be positive"
      Real, blocks = T.arithmetic, (K + block_size - 1) // block_size
      check scales.size == N * blocks, "scales has shape ", scales.shape, ", not ", [N, blocks]
      def rows(V): return infer_reshape(V, [N, -1])
      if zero_points == none: Zeros = expand(i32(1 << (bits - 1)), [N, blocks])
      elif zero_points.type == u8: Zeros = `com.microsoft`.unpack(rows(zero_points), bits, blocks)
      else: Zeros = rows(zero_points)
      def spread(V, name): return onnx.spread(transpose(V), name, [K, N], 0, block_size)
      Exact = Real if Zeros.type.is_float else i32
      Centred = Exact(transpose(`com.microsoft`.unpack(rows(B), bits, K))) - Exact(spread(Zeros, "zero_points"))
      check A.rank > 0, "A has rank 0"
      Data = Real(A)
      if accuracy_level == 4 and not must_be_exact and Real == f32 and Exact == i32:
        Data = `com.microsoft`.round_to_bytes(Data, block_size)
      Y = matmul(Data, Real(Centred) * Real(spread(rows(scales), "scales")))
      return Y if bias == none else Y + Real(bias)
    examples:
      - MatMulNBits(f32[[1, 10, 100]], u8[[[0xa9], [0x07]]], f32[1, 2], K=3, N=1, block_size=2) -> f32[[-179]]
      - MatMulNBits(f32[[1, 10]], u8[[[0xa9]]], f32[1], K=2, N=1, block_size=2, weight_prepacked=0) -> f32[[21]]
      - MatMulNBits(f32[[1, 10]], u8[[[0xa9]]], f32[1], K=2, N=1, block_size=2, weight_prepacked=1) -> error "GPU"

  - op: MatMulBnb4
    doc: >
      A times the transpose of an [N, K] matrix in a 4-bit format of bitsandbytes: FP4 (`quant_type` 0) or NF4 (1).
      A byte's high bits come first, and each block of the flattened matrix has a scale in `absmax`.
    sig: >-
      (T A, u8 B, T absmax; int K, int N, int block_size, int quant_type, bool transB=true,
      bool training_mode=false) -> T
    types: {T: [float]}
    body: |
      check quant_type in [0, 1], "quant_type must be 0 or 1"
      check block_size > 0 and B.size * 2 >= N * K and absmax.size * block_size >= N * K, "B or absmax is too short"
      Real, Bytes, Scales = T.arithmetic, reshape(B, [B.size]), reshape(absmax, [absmax.size])
      magnitudes = [0, 0.0625, 8, 12, 4, 6, 2, 3] / 12
      quantiles = [-1, -0.6961928, -0.52507305, -0.39491749, -0.28444138, -0.18477343, -0.09105004, 0, 0.0795803,
          0.1609302, 0.2461123, 0.33791524, 0.44070983, 0.562617, 0.72295684, 1]
      Levels = Real[quantiles] if quant_type == 1 else Real[magnitudes, -magnitudes]
      def weight(place):
        code = (i32(Bytes[place // 2]) >> i32(4 - place % 2 * 4)) & 15
        return Levels.at([code]) * Real(Scales[place // block_size])
      W[n in N, k in K] = weight(n * K + k)
      return matmul(Real(A), swap_last_axes(W, transB))
    examples:
      - MatMulBnb4(f32[[1, 10]], u8[0x3d], f32[2], K=2, N=1, block_size=16, quant_type=0) -> f32[[-8]]

  - op: GatherBlockQuantized
    doc: >
      Gather from a table that is quantised in blocks along an axis. A u8 table holds packed numbers of so many
      bits, and its zero point is by default the middle of their range.
    sig: >-
      (Q data, Index indices, T scales, Q? zero_points; int gather_axis=0, int quantize_axis=1, int block_size=128,
      int bits=4) -> T
    types: {Q: [i4, u4, u8], T: [float]}
    like: |
      if Q == u8: return none
      return onnx.Gather(onnx.DequantizeLinear(data, scales, zero_points, quantize_axis, block_size), indices, gather_axis)
    body: |
      if Q == u8:
        check quantize_axis in [-1, data.rank - 1], "a u8 table must be quantised along its last axis"
        data = `com.microsoft`.unpack(data, bits, data.shape[-1] * 8 // bits)
        Codes = data.type
        if zero_points == none: zero_points = Codes(1 << (bits - 1))
        else: zero_points = `com.microsoft`.unpack(zero_points, bits, scales.shape[-1])
      Table = onnx.DequantizeLinear(data, scales, zero_points, axis=quantize_axis, block_size=block_size)
      return gather(Table, indices, gather_axis)
    examples:
      - GatherBlockQuantized(i4[[1, 2], [3, -4]], i64[1], f32[[1], [2]], block_size=2) -> f32[[6, -8]]
      - GatherBlockQuantized(u8[[0x00], [0xa9]], i64[-1], f32[[1], [2]], block_size=2) -> f32[[2, 4]]
