# Caffe2's gather and embedding bags.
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

  - op: SparseLengthsSum
    doc: >-
      `torch.SparseLengthsSum`, except that an f16 table gives f32.
    sig: (T DATA, tensor INDICES, tensor LENGTHS) -> tensor
    types: {T: [f16, f32, f64]}
    body: return torch.SparseLengthsSum(T.arithmetic(DATA), INDICES, LENGTHS)
    examples:
      - SparseLengthsSum(f16[[1], [2], [4]], i64[0, 2, 1], i32[2, 1]) -> f32[[5], [2]]

  - op: SparseLengthsWeightedSum
    doc: >-
      `torch.SparseLengthsWeightedSum`, except that an f16 table takes f32 weights and gives f32.
    sig: (T DATA, tensor WEIGHTS, tensor INDICES, tensor LENGTHS) -> tensor
    types: {T: [f16, f32, f64]}
    body: return torch.SparseLengthsWeightedSum(T.arithmetic(DATA), WEIGHTS, INDICES, LENGTHS)
    examples:
      - SparseLengthsWeightedSum(f16[[1], [2]], f32[10, 100], i64[0, 1], i32[2]) -> f32[[210]]
