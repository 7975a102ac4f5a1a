# Core ML's matrix products, attention and convolutions.
version: 1
dialect: mil
ops:
  - op: linear
    doc: x times the transpose of `weight`, plus a bias.
    sig: (T x, tensor weight, tensor? bias) -> T
    types: {T: [number]}
    like: onnx.Gemm(x, weight, bias, transB=true) if x.rank == 2 else none
    body: |
      Real = T.arithmetic
      Y = matmul(Real(x), transpose(Real(weight)))
      return Y if bias == none else Y + Real(bias)
    examples:
      - linear(f32[[1, 2]], f32[[3, 4], [5, 6]], f32[100, 200]) -> f32[[111, 217]]

  - op: matmul
    doc: The matrix product, as in numpy, of operands whose last two axes may be swapped first.
    sig: (T x, tensor y; bool transpose_x=false, bool transpose_y=false) -> T
    types: {T: [number]}
    like: onnx.MatMul(swap_last_axes(x, transpose_x), swap_last_axes(y, transpose_y))
    body: return matmul(swap_last_axes(x, transpose_x), swap_last_axes(T(y), transpose_y))
    examples:
      - matmul(f32[[1, 2]], f32[[3, 4], [5, 6]], transpose_y=true) -> f32[[11, 17]]

  - op: scaled_dot_product_attention
    doc: softmax(query key / sqrt(width) + mask) value. A mask of bools keeps the places that are true.
    sig: (T query, T key, T value, tensor? attn_mask) -> T
    types: {T: [float]}
    like: onnx.Attention(query, key, value, attn_mask, q_num_heads=1, kv_num_heads=1) if query.rank == 3 else none
    body: |
      Real = T.arithmetic
      Scores = matmul(Real(query), swap_last_axes(Real(key))) * (1 / sqrt(Real(query.shape[-1])))
      if attn_mask != none:
        Scores = where(attn_mask, Scores, -inf) if attn_mask.type == bool else Scores + Real(attn_mask)
      return matmul(softmax(Scores, [-1]), Real(value))
    examples:
      - scaled_dot_product_attention(f32[[[1]]], f32[[[0], [1]]], f32[[[0], [10]]]) -> f32[[[7.3105858]]]

  - op: conv
    doc: >-
      Correlates x [N, C, ...] with filters [M, C / groups, ...] and adds a bias. `pad_type` is
      "valid", "same", "same_lower" or "custom", for which `pad` has a pair for each spatial axis.
    sig: >-
      (T x, tensor weight, tensor? bias; ints? strides, str pad_type="valid", ints? pad, ints?
      dilations, int groups=1) -> T
    types: {T: [float]}
    like: |
      if pad_type != "custom": return none
      return onnx.Conv(x, weight, bias, none, strides, dilations, [pad[::2], pad[1::2]], group=groups)
    body: |
      Real = T.arithmetic
      pads = mil.resolve_pads(x.shape[2:], weight.shape[2:], strides, dilations, pad_type, pad)
      return conv(Real(x), Real(weight), none if bias == none else Real(bias), strides, dilations, pads, groups)
    examples:
      - conv(f32[[[1, 2, 3]]], f32[[[1, 10]]], f32[100], pad_type="custom", pad=[1, 0]) -> f32[[[110, 121, 132]]]

  - op: conv_transpose
    doc: The adjoint of `conv`, with filters [C, M / groups, ...].
    sig: >-
      (T x, tensor weight, tensor? bias; ints? strides, str pad_type="valid", ints? pad, ints?
      dilations, int groups=1, ints? output_shape) -> T
    types: {T: [float]}
    like: onnx.ConvTranspose(x, weight, bias, strides, dilations, group=groups) if pad_type == "valid" else none
    body: |
      Real, sizes, K, rank = T.arithmetic, x.shape[2:], weight.shape[2:], x.rank - 2
      step, gap = per_axis(strides, rank, 1, "strides"), per_axis(dilations, rank, 1, "dilations")
      O = sizes * step if output_shape == none else output_shape[2:]
      pads = mil.resolve_pads(O, K, step, gap, pad_type, pad)
      if output_shape == none and pad_type in ["valid", "custom"]:
        O = (sizes - 1) * step + (K - 1) * gap + 1 - pads[:rank] - pads[rank:]
      return conv_transpose(Real(x), Real(weight), none if bias == none else Real(bias), O, step, gap, pads[:rank], groups)
    examples:
      - conv_transpose(f32[[[1, 2]]], f32[[[1, 10, 100]]], strides=[2]) -> f32[[[1, 10, 102, 20, 200]]]

  - op: einsum
    doc: Einstein summation.
    sig: (T... values; str equation) -> T
    types: {T: [number]}
    like: onnx.Einsum
    body: return einsum(values, equation=equation)
    examples:
      - einsum(f32[[[1, 2]]], f32[[[3]], [[4]]], equation="chw,whr->chr") -> f32[[[11]]]

  - op: conv_quantized
    unsupported: it belongs to the older `neuralnetwork` kind; compress with coremltools.optimize
