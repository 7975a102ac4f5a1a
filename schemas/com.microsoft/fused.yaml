# The ops in a model that was saved after ONNX Runtime's extended optimisations.
version: 1
dialect: com.microsoft
opset: 1
ops:
  - op: activate
    internal: true
    doc: Applies the ONNX op of this name, whose attributes are `parameters`.
    sig: (T x; str name, floats parameters) -> T
    elementwise: true
    body: |
      if name == "": return x
      check name not in ["Clip", "Selu"] or len(parameters) == 2, name, " needs two parameters"
      if name == "Clip": return min(max(x, parameters[0]), parameters[1])
      if name == "Selu": return parameters[1] * elu(x, parameters[0])
      return onnx.recurrent_activation(x, 0, [name], parameters[:1], parameters[1:])
    examples:
      - activate(f32[-1, 9], "Clip", [0.0, 6.0]) -> f32[0, 6]

  - op: FusedConv
    doc: An activation of Conv plus Z.
    sig: >-
      (T X, T W, T? B, T? Z; ints? kernel_shape, ints? strides, ints? dilations, ints? pads, str auto_pad="NOTSET",
      int group=1, str activation="", floats? activation_params) -> T
    types: &floats {T: [float]}
    like: |
      Y = onnx.Conv(X, W, B, kernel_shape, strides, dilations, pads, auto_pad, group)
      return onnx.LeakyRelu(Y, activation_params) if activation == "LeakyRelu" and Z == none else none
    body: |
      Y = onnx.Conv(X, W, B, kernel_shape, strides, dilations, pads, auto_pad, group)
      parameters = [] if activation_params == none else activation_params
      return `com.microsoft`.activate(Y if Z == none else Y + Z, name=activation, parameters=parameters)
    examples:
      - FusedConv(f32[[[1, -2]]], f32[[[3]]], activation="LeakyRelu", activation_params=[0.5]) -> f32[[[3, -3]]]

  - op: FusedGemm
    doc: An activation of Gemm.
    sig: >-
      (T A, T B, T? C; float alpha=1.0, float beta=1.0, bool transA=false, bool transB=false, str activation="",
      float? activation_alpha, float? activation_beta, float? activation_gamma) -> T
    types: *floats
    like: onnx.Relu(onnx.Gemm(A, B, C, alpha, beta, transA, transB)) if activation == "Relu" else none
    body: |
      parameters = [p for p of [activation_alpha, activation_beta, activation_gamma] if p != none]
      return `com.microsoft`.activate(onnx.Gemm(A, B, C, alpha, beta, transA, transB), name=activation,
          parameters=parameters)
    examples:
      - FusedGemm(f32[[2]], f32[[3, -4]], activation="Relu") -> f32[[6, 0]]

  - op: FusedMatMul
    doc: >
      alpha times the matrix product. `transBatch` first moves an operand's first axis to the place before its last,
      and `trans` then swaps its last two.
    sig: >-
      (T A, T B; float alpha=1.0, bool transA=false, bool transB=false, bool transBatchA=false,
      bool transBatchB=false) -> T
    types: *floats
    like: onnx.Gemm(A, B, none, alpha, 0, transA, transB) if A.rank == 2 and B.rank == 2 else none
    body: |
      def arranged(V, moved, swapped):
        if moved: V = transpose(V, [range(1, V.rank - 1), 0, V.rank - 1])
        return swap_last_axes(V, swapped and V.rank > 1)
      Real = T.arithmetic
      return alpha * matmul(Real(arranged(A, transBatchA, transA)), Real(arranged(B, transBatchB, transB)))
    examples:
      - FusedMatMul(f32[[1, 2]], f32[[3, 4]], alpha=0.5, transB=1) -> f32[[5.5]]

  - op: TransposeMatMul
    doc: The older name of FusedMatMul.
    sig: (T A, T B; float alpha=1.0, bool transA=false, bool transB=false) -> T
    types: *floats
    like: onnx.Gemm(A, B, none, alpha, 0, transA, transB) if A.rank == 2 and B.rank == 2 else none
    body: return `com.microsoft`.FusedMatMul(A, B, alpha, transA, transB)
    examples:
      - TransposeMatMul(f32[[1, 2]], f32[[3, 4]], transB=1) -> f32[[11]]
