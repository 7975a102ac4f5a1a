# Matrix products and convolution.
version: 1
dialect: onnx
opset: 29
ops:
  - op: MatMul
    doc: The matrix product, as numpy's matmul.
    sig: (T A, T B) -> T
    types: {T: [number]}
    body: return matmul(A, B)
    examples:
      - MatMul(f32[[1, 2], [3, 4]], f32[10, 1]) -> f32[12, 34]

  - op: Gemm
    doc: >-
      alpha * A B + beta * C, where A and B may be transposed first. A may be a vector or a stack of
      matrices. C broadcasts to the product, whatever the `broadcast` of old opsets says.
    sig: >-
      (T A, T B, T? C; float alpha=1.0, float beta=1.0, bool transA=false, bool transB=false,
      bool broadcast=false) -> T
    types: {T: [number]}
    body: |
      check A.rank > 0 and B.rank == 2, "A needs an axis, and B must be a matrix"
      Real = T if T.is_float or [alpha, beta] == [1, 1] else f64
      def scaled(X, factor): return Real(X) if factor == 1 else Real(X) * factor
      Y = scaled(matmul(swap_last_axes(A) if transA and A.rank > 1 else A, transpose(B) if transB else B), alpha)
      if C == none or beta == 0: return T(Y)
      check broadcast(C.shape, Y.shape) == Y.shape, "C of shape ", C.shape, " does not broadcast to ", Y.shape
      return T(Y + scaled(C, beta))
    examples:
      - Gemm(f32[[1, 2]], f32[[3, 4], [5, 6]], f32[1], transB=1, alpha=2.0, beta=0.5) -> f32[[22.5, 34.5]]

  - op: GroupedMatMul
    since: 29
    doc: Each row of the input times each matrix of weights that its indices choose, plus that matrix's bias.
    sig: (T input, T weights, Index group_indices, T? bias; bool transB=false) -> T
    types: {T: [float]}
    body: |
      check [input.rank, weights.rank, group_indices.rank] == [2, 3, 2], "the input, weights and indices need 2, 3 and 2 axes"
      X, W = T.arithmetic(input), T.arithmetic(swap_last_axes(weights) if transB else weights)
      groups, K, N = W.shape
      M, S = group_indices.shape
      check X.shape == [M, K], "the input has shape ", X.shape, ", not ", [M, K]
      check bias == none or bias.shape == [groups, N], "the bias must have shape ", [groups, N]
      check (group_indices >= 0) & (i64(group_indices) < groups), "a group index is out of range"
      Y[m in M, s in S, n in N] = sum(k in K: X[m, k] * W.at([group_indices[m, s], k, n]))
      return Y if bias == none else Y + T.arithmetic(gather(bias, group_indices, 0))
    examples:
      - GroupedMatMul(f32[[1, 2]], f32[[[3], [4]], [[5], [6]]], i64[[1, 0]], f32[[10], [20]]) -> f32[[[37], [21]]]
      - GroupedMatMul(f32[[1]], f32[[[3]]], i64[[-1]]) -> error "out of range"

  - op: Conv
    doc: Correlates X [N, C, ...] with filters W [M, C / group, ...] and adds a bias B [M].
    sig: >-
      (T X, T W, T? B; ints? kernel_shape, ints? strides, ints? dilations, ints? pads,
      str auto_pad="NOTSET", int group=1) -> T
    types: {T: [float]}
    body: |
      K = W.shape[2:]
      if kernel_shape != none: check kernel_shape == K, "kernel_shape is ", kernel_shape, ", but the weights' is ", K
      pads = onnx.resolve_pads(X.shape[2:], K, strides, dilations, pads, auto_pad)
      return conv(X, W, B, strides, dilations, pads, group)
    examples:
      - Conv(f32[[[1, 2, 3]]], f32[[[1, 10]]], f32[100], auto_pad="SAME_UPPER") -> f32[[[121, 132, 103]]]
      - Conv(f32[[[1, 2, 3]]], f32[[[1], [1]]]) -> error "channels"
