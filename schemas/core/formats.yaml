# How the storage types are kept as bits. The interpreter calls `decode` when it computes with an
# element of such a type, and `encode` when it casts to one or stores one. No code here branches at
# run time, so it all vectorises.
version: 1
dialect: core
ops:
  - op: float_format
    doc: >-
      The bits of a float type's mantissa, the bias of its exponent, and the codes of its highest
      finite value, of what lies beyond that, and of NaN.
    internal: true
    sig: (type format) -> ints
    body: |
      if format == bf16: return [7, 127, 0x7f7f, 0x7f80, 0x7fc0]
      if format == f8e5m2: return [2, 15, 0x7b, 0x7c, 0x7e]
      if format == f8e4m3fn: return [3, 7, 0x7e, 0x7f, 0x7f]
      if format == f8e4m3fnuz: return [3, 8, 0x7f, 0x80, 0x80]
      if format == f8e5m2fnuz: return [2, 16, 0x7f, 0x80, 0x80]
      if format == f6e2m3: return [3, 1, 0x1f, 0x1f, 0x20]
      if format == f6e3m2: return [2, 3, 0x1f, 0x1f, 0x20]
      check format == f4e2m1, format, " is not a storage type"
      return [1, 1, 0x7, 0x7, 0x8]

  - op: decode
    doc: The number, as an f32 or an i32, that the bits of a storage type stand for.
    sig: (Bits X, type format) -> tensor
    types: {Bits: [u8, u16]}
    elementwise: true
    body: |
      code = i32(X)
      if format.is_signed: return (code << (32 - format.bits)) >> (32 - format.bits)
      if format.is_integer: return code & format.highest
      if format == f16: return from_half(u16(X))
      if format == bf16: return bitcast(code << 16, f32)
      if format == f8e8m0: return nan if code == 255 else bitcast(max(code << 23, 1 << 22), f32)

      mantissa, bias, highest, beyond, not_a_number = float_format(format)
      sign_bit = 1 << (format.bits - 1)
      size = code & (sign_bit - 1)
      widened = size << (23 - mantissa)
      subnormal = bitcast(f32(size) * (1 / (1 << (bias + mantissa - 1))), i32)
      bits = subnormal if size < (1 << mantissa) else widened + ((127 - bias) << 23)
      if beyond < not_a_number and beyond > highest:
        bits = (widened | 0x7f800000) if size > highest else bits
      elif beyond > highest:
        bits = 0x7fc00000 if (code if beyond == sign_bit else size) == not_a_number else bits
      return bitcast(bits | ((code & sign_bit) << (32 - format.bits)), f32)
    examples:
      - decode(u16[0x3c00, 0xc500, 0x0400, 0xfc00, 0x7e00], f16) -> f32[1, -5, 6.1035e-5, -inf, nan]
      - decode(u8[0x7e, 0x01, 0xff], f8e4m3fn) -> f32[448, 0.001953125, nan]
      - decode(u8[7, 8, 15], i4) -> i32[7, -8, -1]

  - op: round_to_odd
    doc: >-
      X as an f32, with the last bit set if that is inexact, so that rounding it again to a narrower
      float gives what one rounding would.
    internal: true
    sig: (T X) -> f32
    elementwise: true
    body: |
      if T == f32 or T.bits <= 16: return f32(X)
      exact = f64(X)
      nearest = f32(exact)
      towards_zero = bitcast(nearest, i32) - i32(abs(f64(nearest)) > abs(exact))
      return bitcast(towards_zero | i32(f64(nearest) != exact), f32)

  - op: encode
    doc: >-
      The bits of X in a storage type. Integers wrap. Floats round to the nearest, halves to even,
      but f8e8m0 rounds `up`, `down` or to the `nearest`. With `saturate`, a value too large for an
      8-bit float becomes its highest, and not an infinity or NaN.
    sig: (T X, type format; bool saturate=true, str round_mode="up") -> tensor
    elementwise: true
    body: |
      if format.is_integer: return u8(i32(X) & ((1 << format.bits) - 1))
      if format == f16: return to_half(round_to_odd(X))
      bits = bitcast(round_to_odd(X), i32)
      size = bits & 0x7fffffff
      if format == f8e8m0:
        check round_mode in ["up", "down", "nearest"], "unknown round_mode ", round_mode
        mode = find(["up", "down", "nearest"], round_mode)
        # The lowest value, 0x400000, is a subnormal of f32. The highest is 0x7f000000.
        lift = [0x7fffff, 0, 0x400000][mode] if size >= 1 << 23 else [0x3fffff, 0, 0x200000][mode]
        is_nan = size > 0x7f800000 if saturate else size < 0x400000 or size > 0x7f000000
        return u8(255 if is_nan else min((size + lift) >> 23, 254))

      mantissa, bias, highest, beyond, not_a_number = float_format(format)
      dropped = 23 - mantissa
      half = (1 << (dropped - 1)) - 1 + ((size >> dropped) & 1)
      code = (size - ((127 - bias) << 23) + half) >> dropped
      if format != bf16:
        # Adding this power of two leaves the rounded subnormal in the low bits.
        magic = (151 - bias - mantissa) << 23
        subnormal = bitcast(bitcast(size, f32) + bitcast(magic, f32), i32) - magic
        code = subnormal if size < ((128 - bias) << 23) else code
      code = min(code, highest if saturate and format.bits <= 8 else beyond)
      code = not_a_number if size > 0x7f800000 else code
      sign_bit = 1 << (format.bits - 1)
      sign = (bits >> (32 - format.bits)) & sign_bit
      if beyond == sign_bit: sign = 0 if code == 0 else sign  # -0 would be the code of NaN
      return u16(code | sign) if format.bits == 16 else u8(code | sign)
    examples:
      - encode(f32[1, -5, 65519, 65520, 6e-8, 2e-8], f16) -> u16[0x3c00, 0xc500, 0x7bff, 0x7c00, 1, 0]
      - encode(f32[1.00390625, 1.01171875], bf16) -> u16[0x3f80, 0x3f82]
      - encode(f32[inf, nan, 3e38, 0, 1e-40, 7e-39], f8e8m0) -> u8[254, 255, 254, 0, 0, 1]
      - encode(f32[inf, 1.8e38, 0, 1e-40, 7e-39, 1e-38], f8e8m0, saturate=false, round_mode="nearest")
        -> u8[255, 255, 255, 255, 0, 1]
      - encode(f32[1000, -1000], f8e4m3fn) -> u8[0x7e, 0xfe]
      - encode(f32[1000, -0.0], f8e4m3fnuz, saturate=false) -> u8[0x80, 0]
