# Every key of a schema file, and the main forms of a body.
version: 1
dialect: acme
opset: 3
ops:
  - op: SquaredRelu
    doc: max(X, 0) squared, times a scale.
    sig: (T X; float scale=1.0) -> T
    types: &floats {T: [float]}
    elementwise: true
    inplace: [[X, Y]]
    like: Relu
    gradient: none
    body: |
      R = max(X, 0)
      return R * R * scale
    examples:
      - SquaredRelu(f32[-1, 2], scale=0.5) -> f32[0, 2]
      - SquaredRelu(f16[3]) -> f16[9]

  - op: Shift
    until: 1
    doc: Adds 1.
    sig: (T X) -> T
    body: return X + 1
    examples:
      - Shift(i32[1, 2]) -> i32[2, 3]

  - op: Shift
    since: 2
    doc: Adds `By`, or else 10; or takes it away.
    sig: (T X, T? By; str mode="up") -> T
    types: {T: [number]}
    body: |
      check mode in ["up", "down"], "there is no mode ", mode
      step = 10 if By == none else By
      if mode == "up":
        return X + step
      else:
        return X - step
    examples:
      - Shift(i32[1, 2]) -> i32[11, 12]
      - Shift(i32[1, 2], i32[3], mode="down") -> i32[-2, -1]
      - Shift(i32[1], mode="left") -> error "no mode left"

  - op: window
    internal: true
    doc: A sum of products along the last axis, with zeros outside.
    sig: (T X, T W) -> T
    body: |
      n, k = X.shape[-1], W.shape[0]
      Y[p in X.shape[:-1], i in n] = sum(j in k: X.at([p, i + j - k // 2], outside=0) * W[j])
      return Y

  - op: Smooth
    doc: Filters the last axis.
    sig: (T X; floats taps) -> T
    types: *floats
    body: return acme.window(X, T[taps])
    examples:
      - Smooth(f32[[1, 2, 3], [0, 1, 0]], taps=[1, 10, 100]) -> f32[[210, 321, 32], [100, 10, 1]]

  - op: RunningMax
    doc: The largest element so far along an axis.
    sig: (T X; int axis=-1, bool reverse=false) -> T
    body: |
      a = wrap(axis, X.rank); n = X.shape[a]
      Y = buffer(T, X.shape)
      kernel p in X.shape[:a], s in X.shape[a+1:]:
        var most = T(T.lowest)
        for j in n:
          i = n - 1 - j if reverse else j
          most = max(most, X[p, i, s])
          Y[p, i, s] = most
      return Y
    examples:
      - RunningMax(i64[1, 3, 2]) -> i64[1, 3, 3]
      - RunningMax(f32[[1, 5], [2, 4]], axis=0, reverse=true) -> f32[[2, 5], [2, 4]]

  - op: Positives
    doc: The positive elements, and their positions.
    sig: (T X) -> (T, i64)
    body: |
      At = buffer(i64, [X.size]); Count = buffer(i64, [])
      kernel:
        var i = 0
        var found = 0
        while i < X.size:
          if X[i] > 0:
            At[found] = i
            found += 1
          i += 1
        Count[] = found
      Places[j in dim(Count[], 0, X.size)] = At[j]
      Values[j in Places.shape] = X[Places[j]]
      return Values, Places
    examples:
      - Positives(f32[0, 7, -1, 8]) -> f32[7, 8], i64[1, 3]

  - op: Repeat
    doc: Applies a graph so many times, and keeps each step.
    sig: (T X; int times, graph step) -> (T, T)
    body: |
      Steps = loop t in times carry X:
        X = step(X)[0]
        yield X
      return X, Steps
    examples:
      - |
        def triple(x): return 3 * x
        Repeat(i32[1], times=2, step=triple) -> i32[9], i32[[3], [9]]

  - op: Total
    doc: The sum of any number of tensors, in another type.
    sig: (T... Terms; type to) -> tensor
    body: |
      def convert(x): return to(x)
      return sum([map(convert, X) for X of Terms])
    examples:
      - Total(u8[200], u8[100], u8[1], to=i32) -> i32[301]

  - op: Pick
    doc: Rows by their numbers.
    sig: (T X, Index I) -> T
    body: |
      Y[q in I.shape, s in X.shape[1:]] = X[wrap(I[q], X.shape[0]), s]
      return Y
    examples:
      - Pick(f32[[1, 2], [3, 4]], i32[-1]) -> f32[[3, 4]]
      - Pick(f32[1, 2], i64[2]) -> error "out of range"

  - op: Print
    unsupported: it has a side effect
