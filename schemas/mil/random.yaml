# Core ML's random numbers. A seed of -1 stands for none. The numbers are not Core ML's own.
version: 1
dialect: mil
ops:
  - op: random_uniform
    doc: Numbers spread evenly from `low` up to `high`.
    sig: (ints shape, T low=0.0, T high=1.0; int seed=-1) -> T
    types: {T: [float]}
    body: |
      Real = T.arithmetic
      return Real(low) + random_uniform(shape, Real, none if seed == -1 else seed) * (Real(high) - Real(low))
    examples:
      - random_uniform([2], f32(3), f32(3)) -> f32[3, 3]

  - op: random_normal
    doc: Normally distributed numbers.
    sig: (ints shape, T mean=0.0, T stddev=1.0; int seed=-1) -> T
    types: {T: [float]}
    body: |
      Real = T.arithmetic
      return Real(mean) + random_normal(shape, Real, none if seed == -1 else seed) * Real(stddev)
    examples:
      - random_normal([2], f32(3), f32(0)) -> f32[3, 3]

  - op: random_bernoulli
    doc: 1 with the probability `prob`, and otherwise 0.
    sig: (ints shape, T prob=0.5; int seed=-1) -> T
    types: {T: [float]}
    body: return T(random_uniform(shape, f32, none if seed == -1 else seed) < f32(prob))
    examples:
      - random_bernoulli([2], f32(1)) -> f32[1, 1]

  - op: random_categorical
    doc: Draws `size` positions along the last axis of x, which holds "logits" or "probs".
    sig: (T x; str mode="logits", int size=1, int seed=-1) -> T
    types: {T: [float]}
    body: |
      check mode in ["logits", "probs"], "unknown mode ", mode
      Rows = f32(flatten(x, x.rank - 1))
      Draws = onnx.Multinomial(Rows if mode == "logits" else log(Rows), sample_size=size, seed=none if seed == -1 else seed)
      return T(reshape(Draws, [x.shape[:-1], size]))
    examples:
      - random_categorical(f32[0, 0, 1], mode="probs", size=2) -> f32[2, 2]
