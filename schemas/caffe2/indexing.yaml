# Caffe2's gathers and selections.
version: 1
dialect: caffe2
ops:
  - op: Gather
    doc: >-
      The slices along an axis that the indices name. A negative one counts from the back on axis 0,
      and is an error on any other.
    sig: (T DATA, Index INDICES; int axis=0) -> T
    like: onnx.Gather
    body: |
      if axis != 0: check INDICES >= 0, "an index is out of range"
      return gather(DATA, INDICES, axis)
    examples:
      - Gather(f32[5, 6, 7], i32[2, 0]) -> f32[7, 5]

  - op: BatchGather
    doc: Gathers along axis 1, as `torch.BatchGather` does, but from a tensor of any type.
    sig: (T DATA, Index INDICES; bool match_outer=false) -> T
    like: none if match_outer else onnx.Gather(DATA, INDICES, axis=1)
    body: return torch.BatchGather(DATA, INDICES, match_outer) if T.is_float or match_outer else caffe2.Gather(DATA, INDICES, 1)
    examples:
      - BatchGather(i32[[1, 2], [3, 4]], i32[1]) -> i32[[2], [4]]

  - op: BatchPermutation
    doc: The samples of X in the order of the indices.
    sig: (T X, Index Indices) -> T
    like: onnx.Gather
    body: |
      check Indices.shape == X.shape[:1], "there must be an index for each of ", X.shape[0], " samples"
      return gather(X, Indices)
    examples:
      - BatchPermutation(f32[[5], [6]], i32[1, 0]) -> f32[[6], [5]]

  - op: Where
    doc: X where C is true, and otherwise Y. With `broadcast_on_rows`, C is a vector that picks whole rows.
    sig: (B C, T X, T Y; bool broadcast_on_rows=false) -> T
    types: {B: [bool]}
    like: onnx.Where
    body: return where(align(C, X.rank, 0) if broadcast_on_rows else C, X, Y)
    examples:
      - Where(bool[true, false], f32[1, 2], f32[3, 4]) -> f32[1, 4]
