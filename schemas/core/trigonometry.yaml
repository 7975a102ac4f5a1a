# The circular functions. In f32 they are polynomials, like those of maths.yaml. An angle too large
# for those goes to the C library, which is called only for a vector that holds one.
version: 1
dialect: core
ops:
  - op: split_angle
    doc: >-
      For an f32 with |x| = n pi / 2 + r, the low bits of n, the sine and cosine of r, and whether x is
      too large for these to be accurate.
    internal: true
    sig: (any x) -> (any, any, any, any)
    body: |
      shift = 3 << 22  # adding it rounds to an integer, and leaves that in the low bits
      rounded = fma(abs(x), 0.63661977, shift)
      # Each part of pi / 2 but the last has 9 bits, so its product with an n below 2^15 is exact.
      r = abs(x)
      for part of [1.5703125, 0.00048351287841796875, 3.1385570764541626e-07, 6.070877134334296e-11,
                   6.223372171896613e-14]:
        r = fma(rounded - shift, -part, r)
      sine = fma(r * r * r, polynomial(r * r, [-0.00019582831, 0.008332725, -0.16666664]), r)
      cosine = polynomial(r * r, [2.4457044e-05, -0.0013887536, 0.04166665, -0.5, 1])
      return bitcast(rounded, u32), sine, cosine, abs(x) > 50000
    examples:
      - split_angle(f32[-1.5707963]) -> u32[0x4b400001], f32[-7.549790e-8], f32[1], bool[false]

  - op: turned_sine
    doc: The sine of an angle that is so many right angles past one with this sine and cosine.
    internal: true
    sig: (u32 turns, f32 sine, f32 cosine) -> f32
    elementwise: true
    body: return times_sign(where(turns & 1 == 0, sine, cosine), bitcast(turns << 30, f32))
    examples:
      - turned_sine(u32[0, 1, 2, 3], f32(0.6), f32(0.8)) -> f32[0.6, 0.8, -0.6, -0.8]

  - op: sin
    doc: The sine. In f32 it is within 2.7 ULP.
    sig: (T x) -> T
    types: &floats {T: [float]}
    elementwise: true
    body: |
      if T == f64: return libm("sin", x)
      turns, sine, cosine, is_large = split_angle(f32(x))
      return where(is_large, libm("sin", f32(x)), times_sign(turned_sine(turns, sine, cosine), f32(x)))
    examples:
      - sin(f32[0, -0.5, 100, 1e30, inf]) -> f32[0, -0.47942554, -0.50636564, -0.79116344, nan]

  - op: cos
    doc: The cosine. In f32 it is within 2.6 ULP.
    sig: (T x) -> T
    types: *floats
    elementwise: true
    body: |
      if T == f64: return libm("cos", x)
      turns, sine, cosine, is_large = split_angle(f32(x))
      return where(is_large, libm("cos", f32(x)), turned_sine(turns + 1, sine, cosine))
    examples:
      - cos(f32[0, -0.5, 100, inf]) -> f32[1, 0.87758256, 0.86231887, nan]

  - op: tan
    doc: The tangent. In f32 it is within 4.3 ULP.
    sig: (T x) -> T
    types: *floats
    elementwise: true
    body: |
      if T == f64: return libm("tan", x)
      turns, sine, cosine, is_large = split_angle(f32(x))
      ratio = where(turns & 1 == 0, sine, -cosine) / where(turns & 1 == 0, cosine, sine)
      return where(is_large, libm("tan", f32(x)), times_sign(ratio, f32(x)))
    examples:
      - tan(f32[0, -0.5, 2, inf]) -> f32[0, -0.54630249, -2.1850399, nan]

  - op: atan
    doc: The inverse tangent. In f32 it is within 2.7 ULP.
    sig: (T x) -> T
    types: *floats
    elementwise: true
    body: |
      if T == f64: return libm("atan", x)
      # Past 1, atan(a) = pi / 2 - atan(1 / a).
      a = abs(f32(x))
      t = min(a, 1) / max(a, 1)
      angle = fma(t * t * t, polynomial(t * t, [0.0038667389, -0.020026747, 0.04891432, -0.08009682, 0.10865759,
                                                -0.14257045, 0.19998682, -0.33333322]), t)
      return times_sign(where(a > 1, 1.57079633 - angle, angle), f32(x))
    examples:
      - atan(f32[0, -0.5, 2, -inf]) -> f32[0, -0.46364761, 1.1071487, -1.5707963]
