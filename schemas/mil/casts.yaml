# Core ML's conversion between element types.
version: 1
dialect: mil
ops:
  - op: cast
    doc: x as the type that `dtype` names, such as "fp16", "int32" or "bool".
    sig: (T x; str dtype) -> tensor
    types: {T: [number, bool]}
    like: onnx.CastLike(x, (i32 if dtype == "int32" else f16)(0)) if dtype in ["int32", "fp16"] else none
    body: |
      names = ["fp16", "fp32", "fp64", "int8", "int16", "int32", "int64", "uint8", "uint16", "bool"]
      types = [f16, f32, f64, i8, i16, i32, i64, u8, u16, bool]
      check dtype in names, "unknown dtype ", dtype
      To = types[find(names, dtype)]
      return To(x)
    examples:
      - cast(f32[1.9, -1.9], dtype="int32") -> i32[1, -1]
      - cast(f32[2049], dtype="fp16") -> f16[2048]
