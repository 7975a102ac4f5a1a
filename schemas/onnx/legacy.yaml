# Older forms of elementwise ops, in terms of the present ones.
version: 1
dialect: onnx
opset: 29
ops:
  - op: legacy_operand
    doc: B, ready to broadcast to A. Its axes are those of A from `axis` on, or else the last.
    internal: true
    sig: (T A, T B, bool broadcast, int? axis) -> T
    body: |
      check broadcast or A.shape == B.shape, "shapes ", A.shape, " and ", B.shape, " differ, and broadcast is 0"
      if broadcast and axis != none: B = align(B, A.rank, axis)
      check broadcast(A.shape, B.shape) == A.shape, "shape ", B.shape, " does not broadcast to ", A.shape
      return B
    examples:
      - legacy_operand(f32[[1, 2], [3, 4]], f32[2, 4], true, 0) -> f32[[2], [4]]

  - op: Add
    until: 6
    doc: Like `Add`, with B placed as by `legacy_operand`.
    sig: (T A, T B; bool broadcast=false, int? axis) -> T
    types: {T: [number]}
    body: return onnx.Add@7(A, onnx.legacy_operand(A, B, broadcast, axis))
    examples:
      - Add(f32[[1, 2], [3, 4]], f32[2, 4], broadcast=1, axis=0) -> f32[[3, 4], [7, 8]]

  - op: Sub
    until: 6
    doc: Like `Sub`, with B placed as by `legacy_operand`.
    sig: (T A, T B; bool broadcast=false, int? axis) -> T
    types: {T: [number]}
    body: return onnx.Sub@7(A, onnx.legacy_operand(A, B, broadcast, axis))
    examples:
      - Sub(f32[[1, 2], [3, 4]], f32[2, 4], broadcast=1, axis=0) -> f32[[-1, 0], [-1, 0]]

  - op: Mul
    until: 6
    doc: Like `Mul`, with B placed as by `legacy_operand`.
    sig: (T A, T B; bool broadcast=false, int? axis) -> T
    types: {T: [number]}
    body: return onnx.Mul@7(A, onnx.legacy_operand(A, B, broadcast, axis))
    examples:
      - Mul(f32[[1, 2], [3, 4]], f32[2, 4], broadcast=1, axis=0) -> f32[[2, 4], [12, 16]]

  - op: Div
    until: 6
    doc: Like `Div`, with B placed as by `legacy_operand`.
    sig: (T A, T B; bool broadcast=false, int? axis) -> T
    types: {T: [number]}
    body: return onnx.Div@7(A, onnx.legacy_operand(A, B, broadcast, axis))
    examples:
      - Div(f32[[1, 2], [3, 4]], f32[2, 4], broadcast=1, axis=0) -> f32[[0.5, 1], [0.75, 1]]

  - op: Pow
    until: 6
    doc: Like `Pow`, with B placed as by `legacy_operand`.
    sig: (T A, T B; bool broadcast=false, int? axis) -> T
    types: {T: [float]}
    body: return onnx.Pow@7(A, onnx.legacy_operand(A, B, broadcast, axis))
    examples:
      - Pow(f32[[1, 2], [3, 4]], f32[2, 4], broadcast=1, axis=0) -> f32[[1, 4], [81, 256]]

  - op: Equal
    until: 6
    doc: Like `Equal`, with B placed as by `legacy_operand`.
    sig: (T A, T B; bool broadcast=false, int? axis) -> bool
    types: {T: [number, bool]}
    body: return onnx.Equal@7(A, onnx.legacy_operand(A, B, broadcast, axis))
    examples:
      - Equal(f32[[1, 2], [3, 4]], f32[2, 4], broadcast=1, axis=0) -> bool[[false, true], [false, true]]

  - op: Less
    until: 6
    doc: Like `Less`, with B placed as by `legacy_operand`.
    sig: (T A, T B; bool broadcast=false, int? axis) -> bool
    types: {T: [number]}
    body: return onnx.Less@7(A, onnx.legacy_operand(A, B, broadcast, axis))
    examples:
      - Less(f32[[1, 2], [3, 4]], f32[2, 4], broadcast=1, axis=0) -> bool[[true, false], [true, false]]

  - op: Greater
    until: 6
    doc: Like `Greater`, with B placed as by `legacy_operand`.
    sig: (T A, T B; bool broadcast=false, int? axis) -> bool
    types: {T: [number]}
    body: return onnx.Greater@7(A, onnx.legacy_operand(A, B, broadcast, axis))
    examples:
      - Greater(f32[[1, 2], [3, 4]], f32[1, 4], broadcast=1, axis=0) -> bool[[false, true], [false, false]]

  - op: And
    until: 6
    doc: Like `And`, with B placed as by `legacy_operand`.
    sig: (T A, T B; bool broadcast=false, int? axis) -> T
    types: {T: [bool]}
    body: return onnx.And@7(A, onnx.legacy_operand(A, B, broadcast, axis))
    examples:
      - And(bool[[true, false], [true, false]], bool[true, false], broadcast=1, axis=0) -> bool[[true, false], [false, false]]

  - op: Or
    until: 6
    doc: Like `Or`, with B placed as by `legacy_operand`.
    sig: (T A, T B; bool broadcast=false, int? axis) -> T
    types: {T: [bool]}
    body: return onnx.Or@7(A, onnx.legacy_operand(A, B, broadcast, axis))
    examples:
      - Or(bool[[true, false], [true, false]], bool[true, false], broadcast=1, axis=0) -> bool[[true, true], [true, false]]

  - op: Xor
    until: 6
    doc: Like `Xor`, with B placed as by `legacy_operand`.
    sig: (T A, T B; bool broadcast=false, int? axis) -> T
    types: {T: [bool]}
    body: return onnx.Xor@7(A, onnx.legacy_operand(A, B, broadcast, axis))
    examples:
      - Xor(bool[[true, false], [true, false]], bool[true, false], broadcast=1, axis=0) -> bool[[false, true], [true, false]]

  - op: Clip
    until: 10
    doc: Like `Clip`, with its bounds as attributes.
    sig: (T X; float min=-3.4028234663852886e38, float max=3.4028234663852886e38) -> T
    types: {T: [float]}
    body: return min(max(X, min), max)
    examples:
      - Clip(f32[-1, 3, 7], min=0.0, max=6.0) -> f32[0, 3, 6]

  - op: PRelu
    until: 6
    doc: Like `PRelu`, where a vector of slopes lies along the channels.
    sig: (T X, T slope) -> T
    types: {T: [float]}
    body: return leaky_relu(X, align(slope, X.rank) if slope.rank == 1 and X.rank > 1 else slope)
    examples:
      - PRelu(f32[[[-2, 2], [-2, -4]]], f32[0.5, 2]) -> f32[[[-1, 2], [-4, -8]]]
