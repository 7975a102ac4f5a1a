# TensorFlow's ops that give a tensor's size, or fill a new one.
version: 1
dialect: ge
ops:
  - op: Shape
    doc: The sizes of x.
    sig: (T x; type out_type=i32) -> tensor
    like: out_type(onnx.Shape(x))
    body: return out_type(i64[x.shape])
    examples:
      - Shape(f32[[1, 2, 3]]) -> i32[1, 3]

  - op: Rank
    doc: The number of axes of x.
    sig: (T x) -> i32
    body: return expand(i32(x.rank), [])
    examples:
      - Rank(f32[[1, 2, 3]]) -> i32(2)

  - op: Size
    doc: The number of elements of x.
    sig: (T x; type out_type=i32) -> tensor
    like: out_type(onnx.Size(x))
    body: return expand(out_type(x.size), [])
    examples:
      - Size(f32[[1, 2, 3]]) -> i32(3)

  - op: Fill
    doc: A tensor of this shape with one value throughout.
    sig: (ints dims, T value) -> T
    like: onnx.ConstantOfShape(dims, reshape(value, [1]))
    body: return expand(reshape(value, []), dims)
    examples:
      - Fill(i32[2], f32(7)) -> f32[7, 7]

  - op: ZerosLike
    doc: Zeros of the type and shape of x.
    sig: (T x) -> T
    body: return expand(T(0), x.shape)
    examples:
      - ZerosLike(f32[1, 2]) -> f32[0, 0]

  - op: OnesLike
    doc: Ones of the type and shape of x.
    sig: (T x) -> T
    body: return expand(T(1), x.shape)
    examples:
      - OnesLike(f32[3, 4]) -> f32[1, 1]

  - op: ShapeN
    doc: The sizes of each input.
    sig: (tensor... x; type out_type=i32) -> tensor...
    body: return [ge.Shape(X, out_type) for X of x]
    examples:
      - ShapeN(f32[1, 2], f32[[1]]) -> i32[2], i32[1, 1]

  - op: BroadcastArgs
    doc: The shape that two shapes broadcast to.
    sig: (T x, T y) -> T
    types: {T: [i32, i64]}
    body: |
      rank = max(x.size, y.size)
      A, B = [pad(ge.vector(S), [rank - S.size], [0], T(1)) for S of [x, y]]
      check (A == B) | (A == 1) | (B == 1), "the shapes do not broadcast"
      return where(A == 1, B, A)
    examples:
      - BroadcastArgs(i32[2, 1, 3], i32[4, 1]) -> i32[2, 4, 3]
