# The gradients of Caffe2's arithmetic: each sums over the axes along which an operand was stretched.
version: 1
dialect: caffe2
ops:
  - op: sum_to
    doc: Sums X down to a shape that broadcasts to its own.
    internal: true
    sig: (T X, ints shape) -> T
    body: |
      kept = [ones(X.rank - len(shape)), shape]
      stretched = [where(kept[a] == X.shape[a], 1, X.shape[a]) for a in X.rank]
      if known(stretched) and stretched == ones(X.rank): return reshape(X, shape)
      Y[i in kept] = sum(r in stretched: X[i + r])
      return reshape(Y, shape)
    examples:
      - sum_to(f32[[1, 2], [3, 4]], [2]) -> f32[4, 6]

  - op: gradients
    doc: >-
      The gradients of A and B, from `terms(Placed)`, which gives them at the shape of dC. `Placed`
      is B as the forward op broadcast it.
    internal: true
    sig: (T dC, T A, T B, any terms, bool broadcast, int axis, str axis_str, str order) -> (T, T)
    body: |
      Placed = caffe2.placed(A.shape, B, broadcast, axis, axis_str, order)
      shape = broadcast(A.shape, Placed.shape)
      check dC.shape == shape, "dC has shape ", dC.shape, ", but the operands broadcast to ", shape
      ForA, ForB = terms(Placed)
      return caffe2.sum_to(ForA, A.shape), reshape(caffe2.sum_to(ForB, Placed.shape), B.shape)

  - op: SumReduceLike
    doc: >-
      Undoes a legacy broadcast: places B against A as `Add` does with `broadcast`, and sums A down to
      the shape of B. The values of B are not read.
    sig: (T A, T B; int axis=-1, str axis_str="", str order="NCHW") -> T
    types: {T: [f32, f64]}
    like: onnx.ReduceSum(A, [range(axis), range(axis + B.rank, A.rank)], false) if axis >= 0 else none
    body: |
      Placed = caffe2.placed(A.shape, B, true, axis, axis_str, order)
      return reshape(caffe2.sum_to(A, Placed.shape), B.shape)
    examples:
      - SumReduceLike(f32[[1, 2], [3, 4]], f32[0, 0], axis=0) -> f32[3, 7]

  - op: AddGradient
    doc: dA and dB for C = A + B, with the attributes that `Add` had.
    sig: &gradient (T dC, T A, T B; bool broadcast=false, int axis=-1, str axis_str="", str order="NCHW") -> (T, T)
    types: &numbers {T: [i32, i64, f32, f64]}
    inplace: &either [[dC, result 0], [dC, result 1]]
    like: none
    body: |
      def terms(Placed): return dC, dC
      return caffe2.gradients(dC, A, B, terms, broadcast, axis, axis_str, order)
    examples:
      - AddGradient(f32[[1, 2], [3, 4]], f32[[0], [0]], f32[0, 0]) -> f32[[3], [7]], f32[4, 6]
      - AddGradient(f32[1, 2], f32[0, 0], f32[0, 0]) -> f32[1, 2], f32[1, 2]

  - op: SubGradient
    doc: dA and dB for C = A - B, with the attributes that `Sub` had.
    sig: *gradient
    types: *numbers
    inplace: *either
    like: none
    body: |
      def terms(Placed): return dC, -dC
      return caffe2.gradients(dC, A, B, terms, broadcast, axis, axis_str, order)
    examples:
      - SubGradient(f32[1, 2], f32[0, 0], f32(0)) -> f32[1, 2], f32(-3)
      - SubGradient(f32[1, 2], f32[0, 0], f32[0, 0]) -> f32[1, 2], f32[-1, -2]

  - op: MulGradient
    doc: dA and dB for C = A * B, with the attributes that `Mul` had.
    sig: *gradient
    types: *numbers
    inplace: *either
    like: none
    body: |
      def terms(Placed): return dC * Placed, dC * A
      return caffe2.gradients(dC, A, B, terms, broadcast, axis, axis_str, order)
    examples:
      - MulGradient(f32[1, 2], f32[3, 4], f32(5)) -> f32[5, 10], f32(11)
      - MulGradient(f32[1, 2], f32[3, 4], f32[5, 6]) -> f32[5, 12], f32[3, 8]

  - op: DivGradient
    doc: >-
      dA and dB for C = A / B, with the attributes that `Div` had. C is used as given. With three
      inputs, they are B, C and dC, in that order, and A has the shape of C.
    sig: (T dC, T A, T B, T? C; bool broadcast=false, int axis=-1, str axis_str="", str order="NCHW") -> (T, T)
    types: *numbers
    inplace: [[dC, result 0]]
    like: none
    body: |
      if C == none: B, C, dC = dC, A, B
      check C.shape == dC.shape, "C has shape ", C.shape, " and dC ", dC.shape
      def terms(Placed): return checked_divide(dC, Placed), -dC * C / Placed
      return caffe2.gradients(dC, A, B, terms, broadcast, axis, axis_str, order)
    examples:
      - DivGradient(f32[1, 2], f32[6, 8], f32(2), f32[3, 4]) -> f32[0.5, 1], f32(-5.5)
      - DivGradient(f32(2), f32[3, 4], f32[1, 2]) -> f32[0.5, 1], f32(-5.5)
