# The dense ops of PyTorch's ONNX domain, which mirror the Caffe2 ops of the same names.
version: 1
dialect: torch
opset: 1
ops:
  - op: BatchGather
    doc: >-
      Gathers along axis 1. Every batch uses all of INDICES, or with `match_outer` its own row of
      them. No index may be negative.
    sig: (T DATA, Index INDICES; bool match_outer=false) -> T
    types: {T: [f16, f32, f64]}
    like: none if match_outer else onnx.Gather(DATA, INDICES, axis=1)
    body: |
      check DATA.rank >= 2, "DATA has rank ", DATA.rank, ", but needs at least 2"
      batch, inner = DATA.shape[0], DATA.shape[2:]
      if match_outer:
        check INDICES.shape[:1] == [batch], "the indices must start with the batch size, ", batch
        Y[b in batch, q in INDICES.shape[1:], s in inner] = DATA[b, INDICES[b, q], s]
      else:
        Y[b in batch, q in INDICES.shape, s in inner] = DATA[b, INDICES[q], s]
      return Y
    examples:
      - BatchGather(f32[[1, 2], [3, 4]], i32[1, 0]) -> f32[[2, 1], [4, 3]]
      - BatchGather(f32[[1, 2], [3, 4]], i32[1, 0], match_outer=1) -> f32[2, 3]

  - op: DotProduct
    doc: >-
      For each position on the first axis, the sum of X * Y over the others. So vectors give their
      element-wise product. Scalars give a vector of one.
    sig: (T X, T Y) -> T
    types: &floats {T: [f16, f32, f64]}
    like: onnx.ReduceSum(onnx.Mul(X, Y), range(1, X.rank), false, true)
    body: |
      check X.shape == Y.shape, "shapes ", X.shape, " and ", Y.shape, " differ"
      if X.rank == 0: X, Y = reshape(X, [1]), reshape(Y, [1])
      Z[n in X.shape[0]] = sum(k in X.shape[1:]: X[n, k] * Y[n, k])
      return Z
    examples:
      - DotProduct(f32[[1, 2], [3, 4]], f32[[1, 1], [2, -1]]) -> f32[3, 2]

  - op: FCTransposed
    doc: >-
      X W + B, where X is flattened to [M, K] at `axis`, W to [K, N] at `axis_w`, and B is [N]. The
      result keeps the axes of X before `axis`.
    sig: (T X, T W, T B; int axis=1, int axis_w=1) -> T
    types: *floats
    like: reshape(onnx.Gemm(flatten(X, axis), flatten(W, axis_w), B), [X.shape[:axis], B.size])
    body: |
      a = resolve_axis(axis, X.rank)
      Wide = T.arithmetic
      Z = matmul(Wide(flatten(X, a)), Wide(flatten(W, resolve_axis(axis_w, W.rank))))
      check B.shape == Z.shape[1:], "B has shape ", B.shape, ", not ", Z.shape[1:]
      return reshape(T(Z + Wide(B)), [X.shape[:a], B.shape])
    examples:
      - FCTransposed(f32[[1, 2]], f32[[1, 2, 3], [4, 5, 6]], f32[1, 0, -1]) -> f32[[10, 12, 14]]

  - op: BatchMatMul
    doc: >-
      The matrix product over the last two axes, which `trans_a` and `trans_b` swap first. The other
      axes must agree unless `broadcast` is set. A vector adds no axis, but two give shape [1].
    sig: (T X, T Y; bool trans_a=false, bool trans_b=false, bool broadcast=false) -> T
    types: *floats
    like: onnx.MatMul(swap_last_axes(X, trans_a), swap_last_axes(Y, trans_b)) if X.rank > 1 else none
    body: |
      def swapped(M): return transpose(M, [range(M.rank - 2), -1, -2]) if M.rank >= 2 else M
      def batch(M): return [ones(max(X.rank, Y.rank) - M.rank), M.shape[:-2]]
      if not broadcast and min(X.rank, Y.rank) >= 2:
        check batch(X) == batch(Y), "batch shapes ", batch(X), " and ", batch(Y), " differ, and broadcast is 0"
      Z = matmul(swapped(X) if trans_a else X, swapped(Y) if trans_b else Y)
      return reshape(Z, [1]) if Z.rank == 0 else Z
    examples:
      - BatchMatMul(f32[[[1, 2]]], f32[[[3, 4], [5, 6]]], trans_b=1) -> f32[[[11, 17]]]
      - BatchMatMul(f32[1, 2], f32[3, 4]) -> f32[11]

  - op: ExpandDims
    doc: Inserts axes of size 1 at these positions of the result. Repeats are dropped; none may be negative.
    sig: (T X; ints dims) -> T
    types: *floats
    inplace: [[X, the result]]
    like: onnx.Unsqueeze(X, [a for a in max(dims) + 1 if a in dims])
    body: |
      check len(dims) > 0, "dims is empty"
      check dims >= 0, "dims ", dims, " has a negative entry"
      return unsqueeze(X, [dims[i] for i in len(dims) if find(dims, dims[i]) == i])
    examples:
      - ExpandDims(f32[1, 2], dims=[2, 0, 0]) -> f32[[[1], [2]]]
