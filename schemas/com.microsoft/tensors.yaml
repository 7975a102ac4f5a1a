# What converters write where ONNX has no op, or had none at the time.
version: 1
dialect: com.microsoft
opset: 1
ops:
  - op: CDist
    doc: The "euclidean" or "sqeuclidean" distance from each row of A to each row of B.
    sig: (T A, T B; str metric="sqeuclidean") -> T
    types: {T: [f32, f64]}
    body: |
      check metric in ["euclidean", "sqeuclidean"], "the metric '", metric, "' is not supported"
      check A.rank == 2 and B.rank == 2 and A.shape[1] == B.shape[1], "cannot compare rows of shapes ", A.shape, " and ", B.shape
      def square(x): return x * x
      Y[i in A.shape[0], j in B.shape[0]] = sum(k in A.shape[1]: square(A[i, k] - B[j, k]))
      return sqrt(Y) if metric == "euclidean" else Y
    examples:
      - CDist(f32[[1, 1]], f32[[4, 5], [1, 1]], metric="euclidean") -> f32[[5, 0]]

  - op: ExpandDims
    doc: Inserts an axis of size 1.
    sig: (T X, int axis) -> T
    like: onnx.Unsqueeze
    body: return unsqueeze(X, [axis])
    examples:
      - ExpandDims(f32[1, 2], -1) -> f32[[1], [2]]

  - op: GatherND
    doc: ONNX's GatherND.
    sig: (T data, Index indices) -> T
    like: onnx.GatherND
    body: return gather_nd(data, indices)
    examples:
      - GatherND(f32[[1, 2], [3, 4]], i32[[1, 0]]) -> f32[3]

  - op: GridSample
    doc: ONNX's GridSample.
    sig: (T X, T Grid; str mode="bilinear", str padding_mode="zeros", int align_corners=0) -> T
    types: {T: [float]}
    like: onnx.GridSample
    body: return onnx.GridSample(X, Grid, mode, padding_mode, align_corners)
    examples:
      - GridSample(f32[[[[2, 4]]]], f32[[[[0, 0]]]]) -> f32[[[[3]]]]

  - op: Pad
    doc: ONNX's Pad.
    sig: (T data, ints pads, T? value; str mode="constant") -> T
    like: onnx.Pad
    body: return onnx.Pad(data, pads, value, mode=mode)
    examples:
      - Pad(f32[1, 2], [1, 0], f32[7]) -> f32[7, 1, 2]

  - op: Range
    doc: ONNX's Range, whose step is by default 1.
    sig: (T start, T limit, T? delta) -> T
    types: {T: [number]}
    like: onnx.Range(start, limit, 1 if delta == none else delta)
    body: return onnx.Range(start, limit, T(1) if delta == none else delta)
    examples:
      - |
        def scalar(x): return i32(x)
        Range(start=scalar(2), limit=scalar(5)) -> i32[2, 3, 4]

  - op: Trilu
    doc: ONNX's Trilu.
    sig: (T X, i64? k; bool upper=true) -> T
    like: onnx.Trilu
    body: return onnx.Trilu(X, k, upper)
    examples:
      - Trilu(f32[[1, 2], [3, 4]]) -> f32[[1, 2], [0, 4]]

  - op: Unique
    doc: The distinct elements in the order that they first occur, which of them each element is, and how often each occurs.
    sig: (T x) -> (T, i64, i64)
    types: {T: [number]}
    like: |
      Y, Firsts, Which, Counts = onnx.Unique(x, sorted=0)
      return Y, Which, Counts
    body: |
      Y, Firsts, Which, Counts = onnx.Unique(x, sorted=0)
      return Y, Which, Counts
    examples:
      - Unique(f32[2, 1, 1]) -> f32[2, 1], i64[0, 1, 1], i64[1, 2]

  - op: UnfoldTensor
    doc: The windows of `size` elements, `step` apart, along the axis `dim`. Each lies along a new last axis.
    sig: (T input; int size, int dim=-1, int step=1) -> T
    body: |
      a = resolve_axis(dim, input.rank)
      check step > 0 and 0 <= size <= input.shape[a], "the step must be positive, and the window must fit the axis"
      Y[p in input.shape[:a], w in (input.shape[a] - size) // step + 1, s in input.shape[a+1:], k in size] = input[p,
          w * step + k, s]
      return Y
    examples:
      - UnfoldTensor(f32[1, 2, 3], size=2) -> f32[[1, 2], [2, 3]]

  - op: MatMulInteger16
    doc: The matrix product of 16-bit integers, in i32.
    sig: (i16 A, i16 B) -> i32
    body: return matmul(i32(A), i32(B))
    examples:
      - MatMulInteger16(i16[[300]], i16[[-300]]) -> i32[[-90000]]

  - op: ConvTransposeWithDynamicPads
    doc: ConvTranspose, with its pads as an input.
    sig: >-
      (T X, T W, ints? Pads, T? B; ints? strides, ints? dilations, ints? output_padding, ints? kernel_shape, int group=1,
      str auto_pad="NOTSET") -> T
    types: {T: [float]}
    like: onnx.ConvTranspose(X, W, B, strides, dilations, Pads, output_padding, group=group)
    body: return onnx.ConvTranspose(X, W, B, strides, dilations, Pads, output_padding, none, kernel_shape, group, auto_pad)
    examples:
      - ConvTransposeWithDynamicPads(f32[[[1, 2]]], f32[[[1, 10]]], [1, 0]) -> f32[[[12, 20]]]
