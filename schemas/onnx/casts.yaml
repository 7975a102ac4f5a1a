# Conversions between element types.
version: 1
dialect: onnx
opset: 29
ops:
  - op: element_type
    doc: The type that has this number in TensorProto.DataType.
    internal: true
    sig: (int code) -> type
    body: |
      types = [none, f32, u8, i8, u16, i16, i32, i64, string, bool, f16, f64, u32, u64, c64, c128, bf16,
               f8e4m3fn, f8e4m3fnuz, f8e5m2, f8e5m2fnuz, u4, i4, f4e2m1, f8e8m0, u2, i2, f6e2m3, f6e3m2]
      check 0 < code and code < len(types), "unknown element type ", code
      return types[code]
    examples:
      - expand(element_type(6)(1), [1]) -> i32[1]

  - op: Cast
    since: 6
    doc: >-
      Converts to the type numbered `to`. `saturate` says whether the 8-bit floats clamp what is too
      large for them, and `round_mode` how f8e8m0 rounds. A float that a 4- or 2-bit integer cannot
      hold becomes 0, as in ONNX's reference.
    sig: (T X; int to, bool saturate=true, str round_mode="up") -> tensor
    types: &real {T: [number, bool, narrow, string]}
    body: return onnx.CastLike(X, onnx.element_type(to)(0), saturate, round_mode)
    examples:
      - Cast(f32[1.9, -1.9], to=6) -> i32[1, -1]
      - Cast(i16[200], to=3) -> i8[-56]
      - Cast(f32[0, nan, -2], to=9) -> bool[false, true, true]
      - Cast(f32[-9, -8.5, 7.5, 8, nan], to=22) -> i4[0, -8, 7, 0, 0]
      - Cast(f32[1], to=8) -> string["1"]
      - Cast(string["2.5", "-1e2"], to=1) -> f32[2.5, -100]

  - op: CastLike
    since: 15
    doc: Like `Cast`, to the type of the second input.
    sig: (T X, U Like; bool saturate=true, str round_mode="up") -> U
    types: *real
    body: |
      def zero_unless_held(x): return U(where(U.lowest - 1.0 < x and x < U.highest + 1.0, x, 0))
      if T != string and U == string: return format_numbers(X)
      if T == string and U != string:
        Numbers = parse_numbers(X, f64 if U.is_float else i64 if U.is_signed else u64)
        return onnx.CastLike(Numbers, Like, saturate, round_mode)
      if T.is_float and U.is_integer and U.bits < 8: return map(zero_unless_held, T.arithmetic(X))
      if U == T or not U.is_float or U.bits != 8: return U(X)
      return bitcast(encode(X, U, saturate, round_mode), U)
    examples:
      - CastLike(i32[1, 2], f64[0]) -> f64[1, 2]
      - f32(CastLike(f32[1000, 1], f8e4m3fn[0], saturate=0)) -> f32[nan, 1]

  - op: BitCast
    since: 26
    doc: The same bits, read as another type of that width.
    sig: (T X; int to) -> tensor
    body: return bitcast(X, onnx.element_type(to))
    examples:
      - BitCast(f32[1], to=6) -> i32[0x3f800000]
