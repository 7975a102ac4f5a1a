# Einstein summation and determinants.
version: 1
dialect: onnx
opset: 29
ops:
  - op: Einsum
    doc: Einstein summation, such as "bij,bjk->bik", as a chain of products of two operands.
    sig: (T... Inputs; str equation) -> T
    types: {T: [number]}
    body: return einsum(Inputs, equation=equation)
    examples:
      - Einsum(f32[[1, 2]], f32[[3, 4], [5, 6]], equation="ij,kj->ki") -> f32[[11], [17]]

  - op: Det
    doc: The determinant of each matrix in the last two axes.
    sig: (T X) -> T
    types: {T: [float]}
    body: return determinant(X)
    examples:
      - Det(f32[[0, 1], [2, 3]]) -> f32(-2)
