# Dropout, which changes nothing unless it is told that it is training.
version: 1
dialect: onnx
opset: 29
ops:
  - op: Dropout
    until: 9
    doc: X unchanged, and a mask of ones.
    sig: (T X; float ratio=0.5, bool is_test=true) -> (T, T?)
    types: {T: [float]}
    body: return X, expand(T(1), X.shape)
    examples:
      - Dropout(f32[1, 2]) -> f32[1, 2], f32[1, 1]

  - op: Dropout
    since: 10
    doc: >-
      X unchanged, and a mask that is all true. In training mode each element is instead dropped
      with probability `ratio`, and the rest are scaled up to keep the mean.
    sig: (T X, float ratio=0.5, bool training_mode=false; int? seed) -> (T, bool?)
    types: {T: [float, narrow]}
    body: |
      Y, Mask = X, expand(bool(true), X.shape)
      if training_mode and ratio != 0:
        check 0 < ratio and ratio < 1, "the ratio must be at least 0 and below 1"
        Mask = random_uniform(X.shape, f32, seed) >= ratio
        Y = T(T.arithmetic(X) * T.arithmetic(Mask) / (1 - ratio))
      return Y, Mask
    examples:
      - Dropout(f32[1, 2], f8e5m2(0), true) -> f32[1, 2], bool[true, true]
      - Dropout(f32[1, 2], 0.75) -> f32[1, 2], bool[true, true]
      - Dropout(f32[1, 2], 0.5, true, seed=0) -> f32[2, 0], bool[true, false]
