# Random numbers. Each is a hash of the seed and of its position, so they need no state, and threads
# and vectors do not change them.
version: 1
dialect: core
ops:
  - op: split_mix
    internal: true
    doc: Output i, from 0, of the SplitMix64 generator.
    sig: (u64 seed, u64 i) -> u64
    elementwise: true
    body: |
      def wide(high, low): return u64(high) << 32 | u64(low)
      z = seed + (i + 1) * wide(0x9e3779b9, 0x7f4a7c15)
      z = (z ^ z >> 30) * wide(0xbf58476d, 0x1ce4e5b9)
      z = (z ^ z >> 27) * wide(0x94d049bb, 0x133111eb)
      return z ^ z >> 31
    examples:
      - split_mix(u64(1234567), u64[0, 1]) -> u64[6457827717110365317, 3203168211198807973]

  - op: random_uniform
    doc: >
      Numbers spread evenly from 0 up to but not including 1, which this seed and the run's decide.
      Without one, each node of a model has its own.
    sig: (ints shape; type Of, float? seed) -> tensor
    body: |
      key = split_mix(u64(node_number), u64(0)) if seed == none else bitcast(f64(seed), u64)
      key += (random_seed if seed == none else repeatable_seed) * 0x5851f42d4c957f2d
      bits = 53 if Of == f64 else (24 if Of == f32 else (11 if Of == f16 else 8))
      Y[i in shape] = Of(Of.arithmetic(split_mix(key, u64(ravel(i, shape))) >> (64 - bits)) * (1 / (1 << bits)))
      return Y
    examples:
      - random_uniform([2], f32, 0.0) -> f32[0.883311, 0.431528]
      - |
        def draws():
          Y = loop step in 2:
            yield random_uniform([], f32, 0.0)
          return Y
        draws() -> f32[0.883311, 0.728647]

  - op: random_normal
    doc: Normally distributed numbers with mean 0 and variance 1, seeded as in `random_uniform`.
    sig: (ints shape; type Of, float? seed) -> tensor
    body: |
      U = random_uniform([2, shape], Of.arithmetic, seed)
      Y[i in shape] = Of(sqrt(-2 * log(1 - U[0, i])) * libm("cos", 6.283185307179586 * U[1, i]))
      return Y
    examples:
      - random_normal([], f32, 0.0) -> f32(-1.883908)
