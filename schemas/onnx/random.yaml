# Random tensors. The numbers follow from the seeds alone, and are not those of any other runtime.
version: 1
dialect: onnx
opset: 29
ops:
  - op: RandomUniform
    doc: Numbers spread evenly from `low` to `high`.
    sig: (; ints shape, int dtype=1, float low=0.0, float high=1.0, float? seed) -> tensor
    body: return random_uniform(shape, onnx.element_type(dtype), seed) * (high - low) + low
    examples:
      - RandomUniform(shape=[2], low=10.0, high=20.0, seed=0.0) -> f32[18.83311, 14.31528]

  - op: RandomUniformLike
    doc: RandomUniform with the shape, and by default the type, of the input.
    sig: (T input; int? dtype, float low=0.0, float high=1.0, float? seed) -> tensor
    body: |
      return random_uniform(input.shape, T if dtype == none else onnx.element_type(dtype), seed) * (high - low) + low
    examples:
      - RandomUniformLike(f64[5, 5], seed=0.0) -> f64[0.883311, 0.431528]

  - op: RandomNormal
    doc: Normally distributed numbers, whose standard deviation is `scale`.
    sig: (; ints shape, int dtype=1, float mean=0.0, float scale=1.0, float? seed) -> tensor
    body: return random_normal(shape, onnx.element_type(dtype), seed) * scale + mean
    examples:
      - RandomNormal(shape=[1], mean=1.0, scale=2.0, seed=0.0) -> f32[-2.767816]

  - op: RandomNormalLike
    doc: RandomNormal with the shape, and by default the type, of the input.
    sig: (T input; int? dtype, float mean=0.0, float scale=1.0, float? seed) -> tensor
    body: return random_normal(input.shape, T if dtype == none else onnx.element_type(dtype), seed) * scale + mean
    examples:
      - RandomNormalLike(f32[5, 5], mean=3.0, scale=0.0) -> f32[3, 3]

  - op: Bernoulli
    doc: 1 with the probability that each element gives, and otherwise 0.
    sig: (T input; int? dtype, float? seed) -> tensor
    types: &floats {T: [float]}
    body: |
      Result = T if dtype == none else onnx.element_type(dtype)
      return Result(random_uniform(input.shape, T.arithmetic, seed) < T.arithmetic(input))
    examples:
      - Bernoulli(f32[0.5, 0.5, 0, 1], seed=0.0) -> f32[0, 1, 0, 1]

  - op: Multinomial
    doc: Draws `sample_size` classes for each row of logits.
    sig: (T input; int dtype=6, int sample_size=1, float? seed) -> tensor
    types: *floats
    body: |
      check input.rank == 2 and input.shape[1] > 0, "the input must have shape [batch, class]"
      batch, classes = input.shape
      Totals = scan(softmax(f64(input), [1]), 1)
      Draws = random_uniform([batch, sample_size], f64, seed)
      Y[n in batch, s in sample_size] = sum(c in classes - 1: i64(Totals[n, c] <= Draws[n, s] * Totals[n, classes - 1]))
      return onnx.element_type(dtype)(Y)
    examples:
      - Multinomial(f32[[0, -inf, 0]], sample_size=2, seed=0.0) -> i32[[2, 0]]
