# TensorFlow's complex numbers, and the transform that spectrograms take.
version: 1
dialect: ge
ops:
  - op: Complex
    doc: The complex numbers with these parts.
    sig: (T real, T imag; type Tout=c64) -> tensor
    types: {T: [f32, f64]}
    elementwise: true
    body: return Tout(complex(real, imag))
    examples:
      - ge.Imag(Complex(f32[1], f32[2])) -> f32[2]

  - op: Real
    doc: The real part of x.
    sig: (T x; type Tout=f32) -> tensor
    types: {T: [complex]}
    elementwise: true
    body: return Tout(x.real)
    examples:
      - Real(ge.Complex(f32[3], f32[4])) -> f32[3]

  - op: Imag
    doc: The imaginary part of x.
    sig: (T x; type Tout=f32) -> tensor
    types: {T: [complex]}
    elementwise: true
    body: return Tout(x.imag)
    examples:
      - Imag(ge.Complex(f32[3], f32[4])) -> f32[4]

  - op: ComplexAbs
    doc: The magnitude of x.
    sig: (T x; type Tout=f32) -> tensor
    types: {T: [complex]}
    elementwise: true
    body: |
      large, small = max(abs(x.real), abs(x.imag)), min(abs(x.real), abs(x.imag))
      ratio = where(small == large, 1, small / large)  # the squares themselves may overflow
      return Tout(large * sqrt(1 + ratio * ratio))
    examples:
      - ComplexAbs(ge.Complex(f32[3], f32[4])) -> f32[5]

  - op: Angle
    doc: The angle of x, from -pi to pi.
    sig: (T x; type Tout=f32) -> tensor
    types: {T: [complex]}
    elementwise: true
    body: return Tout(libm("atan2", x.imag, x.real))
    examples:
      - Angle(ge.Complex(f32[3], f32[4])) -> f32[0.92729522]

  - op: Conj
    doc: x with the opposite imaginary part.
    sig: (T x) -> T
    types: {T: [complex]}
    elementwise: true
    body: return complex(x.real, -x.imag)
    examples:
      - ge.Imag(Conj(ge.Complex(f32[3], f32[4]))) -> f32[-4]

  - op: RFFT
    doc: The first half of the Fourier transform of each row, which is first cut or padded to `length`.
    sig: (T x, int length) -> tensor
    types: {T: [f32, f64]}
    body: |
      check x.rank >= 1 and length > 0, "x needs an axis, and the length must be positive"
      outer = x.shape[:-1]
      Rows = reshape(x, [product(outer), x.shape[-1]])
      Signal[part in 1, t in length, r in Rows.shape[0]] = Rows.at([r, t], outside=0)
      Parts = fourier(Signal)
      Y[r in outer, k in length // 2 + 1] = complex(Parts[0, k, ravel(r, outer)], Parts[1, k, ravel(r, outer)])
      return Y
    examples:
      - ge.Real(RFFT(f32[1, 2, 3], i32[4])) -> f32[6, -2, 2]
