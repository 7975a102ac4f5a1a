# Ops that stop a run. In a net they have no output; here each gives its input.
version: 1
dialect: caffe2
ops:
  - op: Assert
    doc: Stops the run if an element is false or 0.
    sig: (T X; str error_msg="an assertion failed") -> T
    types: {T: [bool, integer]}
    body: |
      check bool(X), error_msg
      return X
    examples:
      - Assert(i32[1, 2]) -> i32[1, 2]
      - Assert(i32[1, 0], error_msg="no zeros") -> error "no zeros"

  - op: EnforceFinite
    doc: Stops the run if an element is NaN or infinite.
    sig: (T X) -> T
    types: {T: [float]}
    body: return ge.CheckNumerics(X)
    examples:
      - EnforceFinite(f32[1, inf]) -> error "NaN or infinite"
