# Views with which the dialects adapt their own order of axes to that of `core`.
version: 1
dialect: core
ops:
  - op: channels_first
    doc: >-
      [N, ..., C] as [N, C, ...], or X itself unless it is `wanted`.
    internal: true
    sig: (T X, bool wanted=true) -> T
    body: |
      check X.rank >= 2, "the input has no channel axis"
      return transpose(X, [0, -1, range(1, X.rank - 1)]) if wanted else X
    examples:
      - channels_first(f32[[[[1, 2], [3, 4]]]]) -> f32[[[[1, 3]], [[2, 4]]]]

  - op: channels_last
    doc: The inverse of `channels_first`.
    internal: true
    sig: (T X, bool wanted=true) -> T
    body: return transpose(X, [0, range(2, X.rank), 1]) if wanted else X
    examples:
      - channels_last(f32[[[[1, 3]], [[2, 4]]]]) -> f32[[[[1, 2], [3, 4]]]]

  - op: is_channels_last
    doc: Whether a layout is "NHWC" rather than "NCHW".
    internal: true
    sig: (str layout) -> bool
    body: |
      check layout in ["NHWC", "NCHW"], "the layout ", layout, " is neither NHWC nor NCHW"
      return layout == "NHWC"
    examples:
      - bool[is_channels_last("NHWC")] -> bool[true]

  - op: swap_last_axes
    doc: Transposes each matrix of X, if that is `wanted`. A vector stays as it is.
    internal: true
    sig: (T X, bool wanted=true) -> T
    body: return transpose(X, [range(X.rank - 2), -1, -2]) if wanted and X.rank > 1 else X
    examples:
      - swap_last_axes(f32[[[1, 2]]]) -> f32[[[1], [2]]]

  - op: resize_linearly
    doc: >-
      Gives these axes these sizes. Either the corners, the centres or the origins of the two grids
      agree.
    internal: true
    sig: (T X, ints axes, ints sizes, bool align_corners, bool is_centred) -> T
    types: {T: [float]}
    body: |
      check len(sizes) == len(axes), "expected ", len(axes), " sizes, not ", len(sizes)
      check not (align_corners and is_centred), "align_corners and half_pixel_centers exclude each other"
      Y, half = T.arithmetic(X), 0.5 if is_centred else 0.0
      for j in len(axes):
        old, new = X.shape[axes[j]], sizes[j]
        spacing = (old - 1) / max(new - 1, 1) if align_corners else old / new
        Places[o in new] = f32((o + half) * spacing - half)
        Y = interpolate(Y, Places, axes[j])
      return Y
    examples:
      - resize_linearly(f32[0, 4], [0], [3], true, false) -> f32[0, 2, 4]

  - op: split_exactly
    doc: Like `split_evenly`, but all the parts must have one size.
    internal: true
    sig: (T X, int count, int axis) -> T...
    body: |
      n = X.shape[resolve_axis(axis, X.rank)]
      check count > 0 and n % count == 0, "cannot split ", n, " into ", count, " equal parts"
      return split_evenly(X, count, axis)
    examples:
      - split_exactly(f32[1, 2], 2, 0) -> f32[1], f32[2]
