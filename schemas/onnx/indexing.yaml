# Ops that choose where each element comes from: by its position, or by a tensor of indices.
version: 1
dialect: onnx
opset: 29
ops:
  - op: Concat
    since: 4
    doc: Joins tensors along an axis.
    sig: (T... Inputs; int axis) -> T
    body: return concat(Inputs, axis=axis)
    examples:
      - Concat(f32[1], f32[2, 3], f32[4], axis=0) -> f32[1, 2, 3, 4]

  - op: Pad
    since: 2
    until: 10
    doc: Like `Pad`, with its widths and value as attributes.
    sig: (T X; ints pads, str mode="constant", float value=0.0) -> T
    body: return onnx.Pad@11(X, pads, T(value), mode=mode)
    examples:
      - Pad(f32[1, 2], pads=[1, 0], value=7.0) -> f32[7, 1, 2]

  - op: Pad
    since: 11
    doc: >-
      Widens the axes, by default all, by `pads`: the widths before each and then the widths after.
      A negative width crops. The modes are "constant", "edge", "reflect" and "wrap".
    sig: (T X, ints pads, T? constant_value, ints? axes; str mode="constant") -> T
    body: |
      axes = range(X.rank) if axes == none else resolve_axes(axes, X.rank)
      check len(pads) == 2 * len(axes), "pads must have ", 2 * len(axes), " values, not ", len(pads)
      def spread(widths): return [widths[find(axes, a)] if a in axes else 0 for a in X.rank]
      return pad(X, spread(pads[:len(axes)]), spread(pads[len(axes):]), constant_value, mode)
    examples:
      - Pad(f32[[1, 2]], [1, 2], f32(7), [-1]) -> f32[[7, 1, 2, 7, 7]]
      - Pad(f32[1, 2, 3], [2, 0], mode="reflect") -> f32[3, 2, 1, 2, 3]

  - op: Trilu
    since: 14
    doc: >-
      Keeps the upper or lower triangle of each matrix, from the diagonal that lies k above the main
      one, and zeroes the rest.
    sig: (T X, i64? k; bool upper=true) -> T
    body: |
      check X.rank >= 2, "the input must have rank 2 or more"
      diagonal = 0 if k == none else reshape(k, [])[]
      def is_kept(i, j): return j - i >= diagonal if upper else j - i <= diagonal
      Y[b in X.shape[:-2], i in X.shape[-2], j in X.shape[-1]] = where(is_kept(i, j), X[b, i, j], T(0))
      return Y
    examples:
      - Trilu(f32[[1, 2], [3, 4]]) -> f32[[1, 2], [0, 4]]
      - Trilu(f32[[1, 2], [3, 4]], i64(-1), upper=0) -> f32[[0, 0], [3, 0]]

  - op: Gather
    doc: Replaces an axis of X by the axes of the indices, taking the slices that they name.
    sig: (T X, Index indices; int axis=0) -> T
    body: |
      size = X.shape[resolve_axis(axis, X.rank)]
      # Where X is empty nothing is read, so no read checks its index.
      Fits[q in indices.shape] = X.size > 0 or (-size <= i64(indices[q]) and i64(indices[q]) < size)
      check Fits, "an index is out of range for an empty tensor"
      return gather(X, indices, axis)
    examples:
      - Gather(f32[[], []], i64[2]) -> error "out of range"
      - Gather(f32[[1, 2], [3, 4]], i64[-1, 0]) -> f32[[3, 4], [1, 2]]
      - Gather(f32[1, 2], i64[2]) -> error "out of range"

  - op: GatherElements
    since: 11
    doc: Each index replaces its own position along one axis, and picks that element of X.
    sig: (T X, Index indices; int axis=0) -> T
    body: return gather_elements(X, indices, axis)
    examples:
      - GatherElements(f32[[1, 2], [3, 4]], i64[[1, 0]]) -> f32[[3, 2]]

  - op: GatherND
    since: 11
    doc: Each row of the indices picks a slice by the leading axes of X, after the shared batch axes.
    sig: (T X, Index indices; int batch_dims=0) -> T
    body: return gather_nd(X, indices, batch_dims)
    examples:
      - GatherND(f32[[1, 2], [3, 4]], i64[[1]]) -> f32[[3, 4]]

  - op: OneHot
    since: 9
    doc: >-
      Inserts an axis of size `depth` that holds values[1] where an index points, and values[0]
      elsewhere. A negative index counts from the back; one out of range points nowhere.
    sig: (U indices, float depth, T values; int axis=-1) -> T
    types: {U: [number]}
    body: |
      check values.shape == [2], "values must have two elements"
      I, count = i64(indices), i64(depth)
      return one_hot(where(I < 0, I + count, I), count, values[1], values[0], axis)
    examples:
      - OneHot(i64[0, -1, 3], 3, f32[2, 5]) -> f32[[5, 2, 2], [2, 2, 5], [2, 2, 2]]
