# Ops that stop a run, and those that TensorFlow writes their conditions with.
version: 1
dialect: ge
ops:
  - op: Assert
    doc: Stops the run unless the condition holds. It gives the condition, for other nodes to wait on.
    sig: (B condition) -> B
    types: {B: [bool]}
    body: |
      check condition, "an assertion failed"
      return condition
    examples:
      - Assert(bool(true)) -> bool(true)
      - Assert(bool(false)) -> error "assertion failed"

  - op: CheckNumerics
    doc: x itself. It stops the run if an element is NaN or infinite.
    sig: (T x) -> T
    types: {T: [float]}
    body: |
      check ge.IsFinite(x), "a value is NaN or infinite"
      return x
    examples:
      - CheckNumerics(f32[1, 2]) -> f32[1, 2]
      - CheckNumerics(f32[1, nan]) -> error "NaN or infinite"

  - op: NoOp
    doc: Gives true, for other nodes to wait on.
    sig: () -> bool
    body: return expand(true, [])
    examples:
      - NoOp() -> bool(true)

  - op: IsFinite
    doc: Whether x is neither NaN nor infinite.
    sig: (T x) -> bool
    types: {T: [float]}
    elementwise: true
    body: return abs(x) < inf
    examples:
      - IsFinite(f32[1, nan, -inf]) -> bool[true, false, false]

  - op: IsNan
    doc: Whether x is NaN.
    sig: (T x) -> bool
    types: {T: [float]}
    like: onnx.IsNaN
    elementwise: true
    body: return x != x
    examples:
      - IsNan(f32[1, nan, inf]) -> bool[false, true, false]

  - op: All
    doc: Whether every element over the axes holds.
    sig: &reduction (B x, ints axes; bool keep_dims=false) -> B
    types: {B: [bool]}
    like: onnx.ReduceMin(x, axes, keep_dims, true)
    body: return reduce_min(x, axes, keep_dims)
    examples:
      - All(bool[[true, false], [true, true]], i32(1)) -> bool[false, true]

  - op: Any
    doc: Whether some element over the axes holds.
    sig: *reduction
    types: {B: [bool]}
    like: onnx.ReduceMax(x, axes, keep_dims, true)
    body: return reduce_max(x, axes, keep_dims)
    examples:
      - Any(bool[[true, false], [false, false]], i32(1)) -> bool[true, false]
