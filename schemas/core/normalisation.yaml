# Softmax and the normalisations. All compute f16 and bf16 in f32, and round once at the end.
version: 1
dialect: core
ops:
  - op: peak
    internal: true
    doc: >-
      The largest element that is not NaN, with the axes kept. It takes a third of the operations of `reduce_max`,
      and serves where a NaN reaches the result by another way.
    sig: (T X, ints axes) -> T
    types: {T: [f32, f64]}
    body: |
      kept, reduced = reduction_extents(X.shape, axes)
      Y[i in kept] = max(r in reduced: where(X[i + r] > -inf, X[i + r], -inf))
      return Y
    examples:
      - peak(f32[[1, 2], [nan, -4], [nan, nan]], [1]) -> f32[[2], [-4], [-inf]]

  - op: softmax
    doc: exp(X), scaled so that it sums to 1 over the axes (one, or a list).
    sig: (T X, ints axes) -> T
    types: &floats {T: [float]}
    body: |
      V = T.arithmetic(X)
      E = exp(V - peak(V, axes))
      return T(E * (1 / reduce_sum(E, axes, keep=true)))
    examples:
      - softmax(f32[1000, 1001, -inf], [0]) -> f32[0.26894142, 0.73105858, 0]
      - softmax(f32[[1, nan, 2], [nan, -inf, -inf]], [1]) -> f32[[nan, nan, nan], [nan, nan, nan]]

  - op: log_softmax
    doc: The logarithm of `softmax`.
    sig: (T X, ints axes) -> T
    types: *floats
    body: |
      V = T.arithmetic(X)
      Shifted = V - peak(V, axes)
      # The largest terms are 1 each. Summed apart, they do not swallow the rest.
      Largest = reduce_sum(V.type(Shifted == 0), axes, keep=true)
      Rest = reduce_sum(where(Shifted == 0, 0, exp(Shifted)), axes, keep=true)
      return T(Shifted - log1p(Rest + (Largest - 1)))
    examples:
      - log_softmax(f32[1000, 1001], [0]) -> f32[-1.3132617, -0.31326169]
      - log_softmax(f32[1, nan, 2], [0]) -> f32[nan, nan, nan]

  - op: moments
    doc: The mean and the variance over the axes, which remain at size 1, in the arithmetic type.
    sig: (T X, ints axes) -> (tensor, tensor)
    types: *floats
    body: |
      V = T.arithmetic(X)
      Mean = reduce_mean(V, axes, keep=true)
      # The mean of the squares would lose the variance beside a large mean.
      Centred = V - Mean
      return Mean, reduce_mean(Centred * Centred, axes, keep=true)
    examples:
      - moments(f32[10001, 10005], [0]) -> f32[10003], f32[4]

  - op: scale_and_shift
    doc: X * Scale + Bias in the type of X. Either may be absent, and each broadcasts to X.
    sig: (T X, tensor? Scale, tensor? Bias) -> T
    types: *floats
    body: |
      Y = X if Scale == none else X * T(Scale)
      if Bias != none: Y += T(Bias)
      check Y.shape == X.shape, "the scale and bias must broadcast to ", X.shape
      return Y
    examples:
      - scale_and_shift(f32[1, 2], f32(3), f32[10, 20]) -> f32[13, 26]

  - op: layer_norm
    doc: >-
      Brings X to mean 0 and variance 1 over the axes, then applies `scale_and_shift`. Also gives
      the mean and the reciprocal of the standard deviation, shaped as by `moments`.
    sig: (T X, ints axes, tensor? Scale, tensor? Bias; float epsilon=1e-5) -> (T, tensor, tensor)
    types: *floats
    body: |
      Mean, Variance = moments(X, axes)
      Reciprocal = 1 / sqrt(Variance + epsilon)
      return T(scale_and_shift((T.arithmetic(X) - Mean) * Reciprocal, Scale, Bias)), Mean, Reciprocal
    examples:
      - layer_norm(f32[[1, 5]], [1], f32[2, 3], epsilon=0.0) -> f32[[-2, 3]], f32[[3]], f32[[0.5]]

  - op: rms_norm
    doc: Divides X by its root mean square over the axes, then applies `scale_and_shift`.
    sig: (T X, ints axes, tensor? Scale, tensor? Bias; float epsilon=1e-5) -> T
    types: *floats
    body: |
      V = T.arithmetic(X)
      Reciprocal = 1 / sqrt(reduce_mean(V * V, axes, keep=true) + epsilon)
      return T(scale_and_shift(V * Reciprocal, Scale, Bias))
    examples:
      - rms_norm(f32[1, 7], [0]) -> f32[0.2, 1.4]

  - op: group_norm
    doc: >-
      `layer_norm` of an [N, C, ...] tensor over each group of channels of each sample, with a scale
      and a bias for each channel.
    sig: (T X, int groups, tensor? Scale, tensor? Bias; float epsilon=1e-5) -> T
    types: *floats
    body: |
      check X.rank >= 2, "the input has no channel axis"
      N, C = X.shape[:2]
      check groups > 0 and C % groups == 0, C, " channels do not form ", groups, " groups"
      Grouped = reshape(T.arithmetic(X), [N, groups, C // groups, X.shape[2:]])
      Y = reshape(layer_norm(Grouped, range(2, Grouped.rank), epsilon=epsilon), X.shape)
      def per_channel(V): return none if V == none else align(V, X.rank)
      return T(scale_and_shift(Y, per_channel(Scale), per_channel(Bias)))
    examples:
      - group_norm(f32[[1, 3, 8, 4]], 2, f32[1, 2, 3, 4]) -> f32[[-1, 2, 3, -4]]

  - op: batch_norm
    doc: (X - Mean) / sqrt(Variance + epsilon) * Scale + Bias, where the four lie along `axis`.
    sig: (T X, tensor? Scale, tensor? Bias, tensor Mean, tensor Variance; float epsilon=1e-5, int axis=1) -> T
    types: *floats
    body: |
      # One factor and one term for each channel, which can fold into the weights before them.
      Real = T.arithmetic
      Factor = (1 if Scale == none else Real(Scale)) / sqrt(Real(Variance) + epsilon)
      Term = (0 if Bias == none else Real(Bias)) - Real(Mean) * Factor
      return T(scale_and_shift(Real(X), align(Factor, X.rank, axis), align(Term, X.rank, axis)))
    examples:
      - batch_norm(f32[[3, 8]], f32[1, 2], f32[0, 1], f32[1, 2], f32[4, 9]) -> f32[[1, 5]]

  - op: local_response_norm
    doc: >-
      X / (bias + alpha * S) ^ beta, where S is the mean square over `size` neighbours along `axis`.
      Those beyond the ends count as 0, and an even size reaches further forward than back.
    sig: (T X, int size; float alpha=1e-4, float beta=0.75, float bias=1.0, int axis=1) -> T
    types: *floats
    body: |
      check size > 0, "the size must be positive"
      a = resolve_axis(axis, X.rank)
      V = T.arithmetic(X)
      Squares = V * V
      S[i in X.shape] = sum(k in size: Squares.at([i[:a], i[a] + k - (size - 1) // 2, i[a+1:]], outside=0))
      Base = bias + alpha / size * S
      # The usual exponent needs no library call.
      return T(V / (sqrt(Base * sqrt(Base)) if beta == 0.75 else pow(Base, T.arithmetic(beta))))
    examples:
      - local_response_norm(f32[[1, 2]], 2, alpha=2.0, beta=1.0) -> f32[[0.16666667, 0.4]]
