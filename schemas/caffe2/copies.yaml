# Caffe2's ops that give their input unchanged.
version: 1
dialect: caffe2
ops:
  - op: Alias
    doc: X itself.
    sig: (T X) -> T
    like: onnx.Identity
    body: return X
    examples:
      - Alias(i32[1, 2]) -> i32[1, 2]

  - op: Copy
    doc: X itself.
    sig: (T X) -> T
    like: onnx.Identity
    body: return X
    examples:
      - Copy(i32[1, 2]) -> i32[1, 2]

  - op: StopGradient
    doc: X itself.
    sig: (T X) -> T
    like: onnx.Identity
    body: return X
    examples:
      - StopGradient(i32[1, 2]) -> i32[1, 2]

  - op: Dropout
    doc: X itself, and a mask that keeps everything. Only inference is supported.
    sig: (T X; float ratio=0.5, bool is_test=false) -> (T, bool?)
    types: {T: [float]}
    like: onnx.Dropout
    body: |
      check is_test or ratio == 0, "only inference is supported; set is_test"
      return X, expand(true, X.shape)
    examples:
      - Dropout(f32[1, 2], is_test=1) -> f32[1, 2]

  - op: AliasWithName
    doc: X itself.
    sig: (T X; str name="", bool is_backward=false) -> T
    like: onnx.Identity
    body: return X
    examples:
      - AliasWithName(i32[1, 2]) -> i32[1, 2]

  - op: CopyCPUToGPU
    doc: X itself.
    sig: (T X) -> T
    like: onnx.Identity
    body: return X
    examples:
      - CopyCPUToGPU(i32[1, 2]) -> i32[1, 2]

  - op: CopyGPUToCPU
    doc: X itself.
    sig: (T X) -> T
    like: onnx.Identity
    body: return X
    examples:
      - CopyGPUToCPU(i32[1, 2]) -> i32[1, 2]

  - op: EnsureCPUOutput
    doc: X itself.
    sig: (T X) -> T
    like: onnx.Identity
    body: return X
    examples:
      - EnsureCPUOutput(i32[1, 2]) -> i32[1, 2]
