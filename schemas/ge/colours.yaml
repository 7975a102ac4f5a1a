# TensorFlow's ops on the colours of images.
version: 1
dialect: ge
ops:
  - op: RGBToHSV
    doc: Red, green and blue along the last axis as hue, saturation and value. Hue runs from 0 to 1.
    sig: (T x) -> T
    types: {T: [float]}
    body: |
      check x.rank >= 1 and x.shape[-1] == 3, "the last axis must hold three channels"
      def converted(p, channel):
        r, g, b = [T.arithmetic(x[p, c]) for c in 3]
        value = max(r, g, b)
        spread = value - min(r, g, b)
        sixths = where(r == value, (g - b) / spread, where(g == value, (b - r) / spread + 2, (r - g) / spread + 4))
        hue = where(spread > 0, sixths / 6 + where(sixths < 0, 1, 0), 0)
        return where(channel == 0, hue, where(channel == 1, where(value > 0, spread / value, 0), value))
      Y[p in x.shape[:-1], c in 3] = T(converted(p, c))
      return Y
    examples:
      - RGBToHSV(f32[0.4, 0.8, 0.8]) -> f32[0.5, 0.5, 0.8]

  - op: HSVToRGB
    doc: The inverse of `RGBToHSV`.
    sig: (T x) -> T
    types: {T: [float]}
    body: |
      check x.rank >= 1 and x.shape[-1] == 3, "the last axis must hold three channels"
      def converted(p, channel):
        hue, saturation, value = [T.arithmetic(x[p, c]) for c in 3]
        share = where(channel == 0, abs(6 * hue - 3) - 1, 2 - abs(6 * hue - T.arithmetic(2 * channel)))
        return (1 - saturation + saturation * min(max(share, 0), 1)) * value
      Y[p in x.shape[:-1], c in 3] = T(converted(p, c))
      return Y
    examples:
      - HSVToRGB(f32[0.5, 0.5, 0.8]) -> f32[0.4, 0.8, 0.8]

  - op: AdjustHue
    doc: RGB images with their hue turned by `delta`, a share of the whole circle.
    sig: (T x, f32 delta) -> T
    types: {T: [f16, f32]}
    body: |
      # Each pixel is lifted to where its least channel is 0, so that negative ones keep their range.
      Least = reduce_min(f32(x), [-1], true)
      Hue, Rest = split(ge.RGBToHSV(f32(x) - Least), [1, 2], -1)
      Turned = Hue + ge.scalar(delta)
      return T(ge.HSVToRGB(concat(Turned - floor(Turned), Rest, axis=-1)) + Least)
    examples:
      - AdjustHue(f32[1, 0, 0], f32(0.5)) -> f32[0, 1, 1]

  - op: AdjustSaturation
    doc: RGB images with their saturation scaled, and held between 0 and 1.
    sig: (T x, f32 scale) -> T
    types: {T: [f16, f32]}
    body: |
      Hue, Saturation, Value = split(ge.RGBToHSV(f32(x)), [1, 1, 1], -1)
      return T(ge.HSVToRGB(concat(Hue, min(max(Saturation * ge.scalar(scale), 0), 1), Value, axis=-1)))
    examples:
      - AdjustSaturation(f32[1, 0, 0], f32(0.5)) -> f32[1, 0.5, 0.5]

  - op: AdjustContrastv2
    doc: Scales each pixel's distance from the mean of its channel in its image.
    sig: (T x, f32 factor) -> T
    types: {T: [f16, f32]}
    body: |
      Mean = reduce_mean(f32(x), [-3, -2], true)
      return T((f32(x) - Mean) * ge.scalar(factor) + Mean)
    examples:
      - AdjustContrastv2(f32[[[1], [3]]], f32(2)) -> f32[[[0], [4]]]
