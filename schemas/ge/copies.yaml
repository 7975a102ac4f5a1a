# Ops that copy or rearrange the elements of one tensor.
version: 1
dialect: ge
ops:
  - op: Tile
    doc: Repeats the whole of x along each axis.
    sig: (T x, Index multiples) -> T
    types: &indexed {T: &basic [f16, f32, f64, integer, complex, bool], Index: [i32, i64]}
    like: onnx.Tile
    body: return tile(x, ge.vector(multiples))
    examples:
      - Tile(i32[[1, 2]], i32[2, 2]) -> i32[[1, 2, 1, 2], [1, 2, 1, 2]]

  - op: TileD
    doc: "`Tile`, with `multiples` as an attribute. If there are more than x has axes, x gains leading ones."
    sig: (T x; ints multiples) -> T
    types: {T: [f16, f32, i32]}
    like: onnx.Tile(unsqueeze(x, range(len(multiples) - x.rank)), multiples)
    body: return tile(unsqueeze(x, range(max(len(multiples) - x.rank, 0))), multiples)
    examples:
      - TileD(i32[1, 2], multiples=[2, 1]) -> i32[[1, 2], [1, 2]]

  - op: TileWithAxis
    doc: Repeats the whole of x along one axis.
    sig: (T x; int axis=1, int tiles) -> T
    types: &small {T: [f16, f32, integer]}
    like: onnx.Tile(x, [tiles if a == wrap(axis, x.rank) else 1 for a in x.rank])
    body: |
      check tiles >= 1, "tiles is ", tiles, ", but must be at least 1"
      a = resolve_axis(axis, x.rank)
      return tile(x, [ones(a), tiles, ones(x.rank - a - 1)])
    examples:
      - TileWithAxis(i32[[1, 2]], tiles=2) -> i32[[1, 2, 1, 2]]

  - op: ReverseV2
    doc: Reverses x along each of these axes, which must be distinct.
    sig: (T x, Index axis) -> T
    types: {T: &all [f16, f32, f64, integer, complex, bool, string], Index: [i32, i64]}
    like: onnx.Slice(x, -ones(axis.size), -ones(axis.size) * (x.size + 1), axis, -ones(axis.size))
    body: &reverse |
      for a of resolve_axes(ge.vector(axis), x.rank): x = slice(x, a, step=-1)
      return x
    examples:
      - ReverseV2(i32[[1, 2], [3, 4]], i32[0, -1]) -> i32[[4, 3], [2, 1]]
      - ReverseV2(string["a", "bc"], i32[0]) -> string["bc", "a"]

  - op: ReverseV2D
    doc: "`ReverseV2`, with `axis` as an attribute."
    sig: (T x; ints axis) -> T
    types: {T: *all}
    like: onnx.Slice(x, -ones(len(axis)), -ones(len(axis)) * (x.size + 1), axis, -ones(len(axis)))
    body: *reverse
    examples:
      - ReverseV2D(i32[[1, 2], [3, 4]], axis=[1]) -> i32[[2, 1], [4, 3]]

  - op: Slice
    doc: Like `SliceD`, with `offsets` and `size` as inputs.
    sig: (T x, Index offsets, Size size) -> T
    types: {T: *basic, Index: [i32, i64], Size: [i32, i64]}
    like: onnx.Slice(x, offsets, where(i64(size) == -1, i64[x.shape], i64(offsets) + i64(size)))
    body: &slice return ge.window(x, ge.vector(offsets), ge.vector(size))
    examples:
      - Slice(i32[[1, 2, 3], [4, 5, 6]], i32[1, 1], i64[1, -1]) -> i32[[5, 6]]
      - Slice(i32[1, 2, 3], i32[1], i32[3]) -> error "cannot take"

  - op: SliceD
    doc: The block of this size that starts at `offsets`. A size of -1 reaches to the end. Nothing is clamped.
    sig: (T x; ints offsets, ints size) -> T
    types: {T: *basic}
    like: onnx.Slice(x, offsets, [x.shape[a] if size[a] == -1 else offsets[a] + size[a] for a in x.rank])
    body: *slice
    examples:
      - SliceD(i32[1, 2, 3], offsets=[1], size=[1]) -> i32[2]

  - op: window
    doc: The block of this size that starts at `offsets`. A size of -1 reaches to the end.
    internal: true
    sig: (T x, ints offsets, ints size) -> T
    body: |
      check len(offsets) == x.rank and len(size) == x.rank, "the offsets and sizes do not fit rank ", x.rank
      for a in x.rank:
        x = narrow(x, a, offsets[a], x.shape[a] - offsets[a] if size[a] == -1 else size[a])
      return x

  - op: Crop
    doc: >-
      Cuts the axes of x from `axis` on down to their sizes in the shape of `size`, whose values are
      not read. `offsets` has a start for each of those axes, or one for all, or none for zeros.
    sig: (T x, T size; int axis=2, ints offsets) -> T
    types: *small
    like: onnx.Slice(x, offsets, offsets + size.shape[axis:], range(axis, x.rank))
    body: |
      check size.rank == x.rank, "x has rank ", x.rank, " and size ", size.rank
      a = resolve_axis(axis, x.rank)
      if len(offsets) <= 1: offsets = zeros(x.rank - a) + sum(offsets)
      return ge.window(x, [zeros(a), offsets], [x.shape[:a], size.shape[a:]])
    examples:
      - Crop(i32[[1, 2, 3], [4, 5, 6]], i32[[0, 0]], axis=1, offsets=[1]) -> i32[[2, 3], [5, 6]]

  - op: PassThrough
    doc: >-
      Moves square blocks of side `stride` of an [N, H, W, C] tensor into its channels, or with
      `reverse` back, in the order of TensorFlow's SpaceToDepth. Darknet's `reorg` has another order.
    sig: (T x; int stride=2, bool reverse=false) -> T
    types: *small
    like: |
      move = onnx.DepthToSpace if reverse else onnx.SpaceToDepth
      return channels_last(move(channels_first(x), stride))
    body: |
      check x.rank == 4, "x must have rank 4"
      move = depth_to_space if reverse else space_to_depth
      return transpose(move(transpose(x, [0, 3, 1, 2]), stride), [0, 2, 3, 1])
    examples:
      - PassThrough(i32[[[[1], [2]], [[3], [4]]]]) -> i32[[[[1, 2, 3, 4]]]]

  - op: ReadSelect
    doc: Steps through H and W of an [N, C1, H, W, C0] tensor by entries 2 and 3 of `stride_list`; the others are ignored.
    sig: (T x; ints stride_list=[1, 1, 1, 1, 1]) -> T
    types: {T: *all}
    like: onnx.Slice(x, [0, 0], x.shape[2:4], [2, 3], stride_list[2:4])
    body: |
      check x.rank == 5, "x must have rank 5"
      check len(stride_list) == 5 and all(stride_list >= 1), "stride_list must be five positive numbers"
      return slice(slice(x, 2, step=stride_list[2]), 3, step=stride_list[3])
    examples:
      - ReadSelect(i32[[[[[1], [2], [3]]]]], stride_list=[1, 1, 1, 2, 1]) -> i32[[[[[1], [3]]]]]

  - op: WriteSelect
    doc: x. On Ascend hardware it marks a write to a part of a larger buffer.
    sig: (T x) -> T
    types: {T: *all}
    inplace: &inplace [[x, the result]]
    like: onnx.Identity
    body: return x
    examples:
      - WriteSelect(f32[1, 2]) -> f32[1, 2]

  - op: StridedRead
    doc: x. The attributes describe an enclosing buffer on Ascend hardware, and are only checked.
    sig: &marker (T x; int axis=1, int stride=1) -> T
    types: {T: *all}
    inplace: *inplace
    like: onnx.Identity
    body: &strided |
      check -x.rank <= axis and axis < x.rank, "axis ", axis, " is out of range for rank ", x.rank
      check stride >= 1, "stride is ", stride, ", but must be at least 1"
      return x
    examples:
      - StridedRead(f32[[1, 2]], stride=2) -> f32[[1, 2]]

  - op: StridedWrite
    doc: Like `StridedRead`.
    sig: *marker
    types: {T: *all}
    inplace: *inplace
    like: onnx.Identity
    body: *strided
    examples:
      - StridedWrite(f32[[1, 2]], stride=0) -> error "at least 1"
      - StridedWrite(f32[[1, 2]], stride=2) -> f32[[1, 2]]
