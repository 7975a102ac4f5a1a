# The quantisation formats of GGUF files. A tensor is a run of blocks, each with its own scales and codes.
version: 1
dialect: onnx
opset: 29
ops:
  - op: gguf_block_size
    internal: true
    doc: The elements and the bytes in one block of a format.
    sig: (str name) -> ints
    body: |
      check name not in ["iq1_s", "iq1_m", "iq2_xxs", "iq2_xs", "iq2_s", "iq3_xxs", "iq3_s"], "gguf:", name, " needs a codebook that fusec lacks; quantise to another format"
      Sizes = ["q1_0", 128, 18, "q2_0", 64, 18, "q4_0", 32, 18, "q4_1", 32, 20, "q5_0", 32, 22, "q5_1", 32, 24,
               "q8_0", 32, 34, "q8_1", 32, 36, "q2_k", 256, 84, "q3_k", 256, 110, "q4_k", 256, 144, "q5_k", 256, 176,
               "q6_k", 256, 210, "q8_k", 256, 292, "iq4_nl", 32, 18, "iq4_xs", 256, 136, "tq1_0", 256, 54,
               "tq2_0", 256, 66, "mxfp4", 32, 17, "nvfp4", 64, 36]
      row = find(Sizes[::3], name)
      check row >= 0, "unknown format gguf:", name
      return Sizes[3*row + 1:3*row + 3]
    examples:
      - i64[gguf_block_size("q4_0")] -> i64[32, 18]

  - op: gguf_decode
    internal: true
    doc: The `size` numbers that each row of bytes stands for.
    sig: (u8 Blocks; str name, int size) -> f32
    body: |
      Curve = f32[-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113]
      Halves = f32[0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12]  # twice each f4e2m1
      def element(b, j):
        def byte(at): return i32(Blocks.at([b, at]))
        def signed(at): return f32(bitcast(Blocks.at([b, at]), i8))
        def word(at): return byte(at) | byte(at + 1) << 8
        def half(at): return decode(u16(word(at)), f16)
        # A run of so many bytes holds that many fields in its lowest bits, as many in the next, and so on.
        def field(start, bits, run, i):
          each = 8 // bits
          return byte(start + i // (run * each) * run + i % run) >> i32(i // run % each * bits) & ((1 << bits) - 1)
        def five_bits(start): return field(start + 4, 4, 16, j) | field(start, 1, 1, j) << 4

        if name == "q1_0": return half(0) * f32(2 * field(2, 1, 1, j) - 1)
        if name == "q2_0": return half(0) * f32(field(2, 2, 1, j) - 1)
        if name == "q4_0": return half(0) * f32(field(2, 4, 16, j) - 8)
        if name == "q4_1": return half(0) * f32(field(4, 4, 16, j)) + half(2)
        if name == "q5_0": return half(0) * f32(five_bits(2) - 16)
        if name == "q5_1": return half(0) * f32(five_bits(4)) + half(2)
        if name == "q8_0": return half(0) * signed(2 + j)
        if name == "q8_1": return half(0) * signed(4 + j)
        if name == "q8_k": return bitcast(word(0) | word(2) << 16, f32) * signed(4 + j)

        # In these, each 16 or 32 elements have a small scale of their own too.
        if name == "q2_k":
          return half(80) * f32(byte(j // 16) & 15) * f32(field(16, 2, 32, j)) - half(82) * f32(byte(j // 16) >> 4)
        if name == "q3_k":
          scale = field(96, 4, 8, j // 16) | field(104, 2, 4, j // 16) << 4
          return half(108) * f32(scale - 32) * f32((field(32, 2, 32, j) | field(0, 1, 32, j) << 2) - 4)
        if name in ["q4_k", "q5_k"]:
          g = j // 32
          def six_bits(start, shift):
            own = byte(start + g % 4)
            return own & 63 if g < 4 else (byte(12 + g % 4) >> shift & 15) | own >> 6 << 4
          code = field(16, 4, 32, j) if name == "q4_k" else field(48, 4, 32, j) | field(16, 1, 32, j) << 4
          return half(0) * f32(six_bits(4, 0)) * f32(code) - half(2) * f32(six_bits(8, 4))
        if name == "q6_k":
          return half(208) * signed(192 + j // 16) * f32((field(0, 4, 64, j) | field(128, 2, 32, j) << 4) - 32)

        if name == "iq4_nl": return half(0) * Curve.at([field(2, 4, 16, j)])
        if name == "iq4_xs":
          scale = field(4, 4, 1, j // 32) | field(2, 2, 1, j // 32) << 4
          return half(0) * f32(scale - 32) * Curve.at([field(8, 4, 16, j)])
        if name == "tq2_0": return half(64) * f32(field(0, 2, 32, j) - 1)
        if name == "tq1_0":
          # A byte is a fraction in base 3. The runs have 32, 16 and 4 bytes.
          at = j % 32 if j < 160 else (32 + j % 16 if j < 240 else 48 + j % 4)
          digit = j // 32 if j < 160 else (j // 16 - 10 if j < 240 else j // 4 - 60)
          return half(52) * f32(((byte(at) * i32[1, 3, 9, 27, 81].at([digit]) & 255) * 3 >> 8) - 1)
        if name == "mxfp4":
          power = byte(0)
          return bitcast(0x200000 << power if power < 2 else (power - 1) << 23, f32) * Halves.at([field(1, 4, 16, j)])
        scale = byte(j // 16)  # nvfp4's is an f8e4m3 with no sign
        power, fraction = scale >> 3 & 15, scale & 7
        steps = 0 if scale == 127 else (2 * fraction if power == 0 else (8 + fraction) << power)
        return f32(steps) / 2048 * Halves.at([field(4, 4, 8, j)])
      Y[b in Blocks.shape[0], j in size] = element(b, j)
      return Y
    examples:
      - gguf_decode(u8[[0, 0x40, 0xff, 3]], "q8_0", 2) -> f32[[-2, 6]]

  - op: DequantizePacked
    since: 29
    doc: >
      The tensor of this shape whose bytes are x, in a GGUF format such as "gguf:q4_0". The formats iq1, iq2 and
      iq3 are refused.
    sig: (u8 x; str format, ints shape, int output_dtype=1) -> tensor
    body: |
      check format[:5] == "gguf:", "unknown format ", format
      size, bytes = onnx.gguf_block_size(format[5:])
      Result = onnx.element_type(output_dtype)
      check Result.is_float and Result.bits >= 16, "output_dtype must be f16, bf16, f32 or f64"
      check len(shape) > 0 and min(shape) >= 0 and shape[-1] % size == 0, "the last axis of ", shape, " must be whole blocks of ", size
      blocks = product(shape) // size
      check x.shape == [blocks * bytes], "x has shape ", x.shape, ", not ", [blocks * bytes]
      return Result(reshape(onnx.gguf_decode(reshape(x, [blocks, bytes]), format[5:], size), shape))
    examples:
      - DequantizePacked(u8[0, 0x40, ones(16) * 0xa7], format="gguf:q4_0", shape=[32]) -> f32[ones(16) * -2, ones(16) * 4]
      - DequantizePacked(u8[0], format="gguf:iq2_s", shape=[256]) -> error "codebook"
