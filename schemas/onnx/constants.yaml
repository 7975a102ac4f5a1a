# Ops that make a tensor from attributes, shapes or a few numbers.
version: 1
dialect: onnx
opset: 29
ops:
  - op: Constant
    doc: The value of its one attribute.
    sig: >-
      (; tensor? value, tensor? sparse_value, float? value_float, floats? value_floats,
      int? value_int, ints? value_ints, string? value_string, string? value_strings) -> tensor
    body: |
      Given = [V for V of [value, sparse_value, value_string, value_strings] if V != none]
      if value_float != none: Given = [Given, expand(f32(value_float), [])]
      if value_floats != none: Given = [Given, f32[value_floats]]
      if value_int != none: Given = [Given, expand(i64(value_int), [])]
      if value_ints != none: Given = [Given, i64[value_ints]]
      check len(Given) == 1, "exactly one attribute must give the value"
      return Given[0]
    examples:
      - Constant(value=u8[[1, 2]]) -> u8[[1, 2]]
      - Constant(value_ints=[1, 2]) -> i64[1, 2]
      - Constant(value_float=1.5) -> f32(1.5)

  - op: ConstantOfShape
    since: 9
    doc: A tensor of this shape, full of `value`, which by default is an f32 zero.
    sig: (ints shape; tensor? value) -> tensor
    body: |
      check shape >= 0, "the shape ", shape, " has a negative size"
      return expand(f32(0) if value == none else reshape(value, []), shape)
    examples:
      - ConstantOfShape([1, 2], value=i32[7]) -> i32[[7, 7]]

  - op: Range
    since: 11
    doc: start, start + delta and so on, up to but not including `limit`. Floats are computed in f64.
    sig: (T start, T limit, T delta; int stash_type=1) -> T
    types: {T: [float, signed]}
    body: return arange(start, limit, delta)
    examples:
      - Range(f32(1), f32(2), f32(0.4)) -> f32[1, 1.4, 1.8]

  - op: EyeLike
    since: 9
    doc: A matrix shaped like X, with ones on the diagonal that lies k above the main one.
    sig: (T X; int? dtype, int k=0) -> tensor
    types: {T: [number, bool]}
    body: |
      check X.rank == 2, "the input must be a matrix"
      Result = T if dtype == none else onnx.element_type(dtype)
      Y[i in X.shape[0], j in X.shape[1]] = Result(j - i == k)
      return Y
    examples:
      - EyeLike(f32[[5, 5, 5], [5, 5, 5]], k=1, dtype=6) -> i32[[0, 1, 0], [0, 0, 1]]

  - op: Shape
    doc: The sizes of the axes from `start` up to `end`, which are clamped as in a Python slice.
    sig: (T X; int start=0, int? end) -> i64
    body: return i64[X.shape[start:X.rank if end == none else end]]
    examples:
      - Shape(f32[[1, 2, 3]]) -> i64[1, 3]
      - Shape(f32[[1, 2, 3]], start=-1, end=10) -> i64[3]

  - op: Size
    doc: The number of elements.
    sig: (T X) -> i64
    body: return expand(i64(X.size), [])
    examples:
      - Size(f32[[1, 2, 3]]) -> i64(3)
