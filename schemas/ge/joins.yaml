# TensorFlow's ops that join tensors, or cut one into several.
version: 1
dialect: ge
ops:
  - op: ConcatV2
    doc: Joins tensors along the axis that the last input gives.
    sig: (tensor... x) -> tensor
    like: onnx.Concat(x[:-1], axis=x[-1])
    body: |
      check len(x) > 1, "there is nothing to join"
      return concat(x[:-1], axis=x[-1])
    examples:
      - ConcatV2(f32[1, 2], f32[3], i32(0)) -> f32[1, 2, 3]

  - op: Pack
    doc: Joins tensors of one shape along a new axis.
    sig: (T... x; int axis=0) -> T
    body: return stack(x, axis=axis)
    examples:
      - Pack(f32[1, 2], f32[3, 4], axis=1) -> f32[[1, 3], [2, 4]]

  - op: Unpack
    doc: The `num` slices of x along an axis.
    sig: (T x; int num, int axis=0) -> T...
    body: return [squeeze(Part, [axis]) for Part of [split(x, ones(num), axis)]]
    examples:
      - Unpack(f32[[1, 2], [3, 4]], num=2, axis=1) -> f32[1, 3], f32[2, 4]

  - op: Split
    doc: Cuts an axis into equal parts.
    sig: (int axis, T x; int num_split) -> T...
    like: onnx.Split(x, axis=axis, num_outputs=num_split)
    body: return split_exactly(x, num_split, axis)
    examples:
      - Split(i32(0), f32[1, 2, 3, 4], num_split=2) -> f32[1, 2], f32[3, 4]

  - op: SplitV
    doc: Cuts an axis into parts of these sizes, of which one may be -1.
    sig: (T x, ints sizes, int axis; int num_split) -> T...
    like: onnx.Split(x, [x.shape[axis] - sum(sizes) - 1 if n == -1 else n for n of sizes], axis)
    body: |
      check len(sizes) == num_split, "there are ", len(sizes), " sizes for ", num_split, " parts"
      rest = x.shape[resolve_axis(axis, x.rank)] - sum(sizes) - 1
      return split(x, [rest if size == -1 else size for size of sizes], axis)
    examples:
      - SplitV(f32[1, 2, 3], i32[1, -1], i32(0), num_split=2) -> f32[1], f32[2, 3]
