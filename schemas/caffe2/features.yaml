# The ops with which Caffe2's ranking models prepare their features.
version: 1
dialect: caffe2
ops:
  - op: ReplaceNaN
    doc: X, with `value` for each NaN.
    sig: (T X; float value=0.0) -> T
    types: {T: [float]}
    like: onnx.Where(onnx.IsNaN(X), T(value), X)
    body: return where(X == X, X, value)
    examples:
      - ReplaceNaN(f32[1, nan], value=7.0) -> f32[1, 7]

  - op: Logit
    doc: log(X / (1 - X)), with X held between eps and 1 - eps.
    sig: (T X; float eps=1e-6) -> T
    types: {T: [f32, f64]}
    elementwise: true
    body: |
      p = min(max(X, eps), 1 - T(eps))
      return log(p / (1 - p))
    examples:
      - Logit(f32[0.5, 0], eps=0.1) -> f32[0, -2.1972246]

  - op: BatchBoxCox
    doc: >-
      (x ^ Lambda1 - 1) / Lambda1, or log(x) where Lambda1 is 0. Here x is X + Lambda2, but at least 1e-6, and each
      feature of a sample has its own two parameters.
    sig: (T X, T Lambda1, T Lambda2; int min_block_size=256) -> T
    types: {T: [f32, f64]}
    body: |
      def transform(x, power): return where(power == 0, log(x), expm1(power * log(x)) / power)
      return map(transform, max(X + reshape(Lambda2, X.shape[1:]), 1e-6), reshape(Lambda1, X.shape[1:]))
    examples:
      - BatchBoxCox(f32[[1, 2]], f32[0, 2], f32[0, 1]) -> f32[[0, 4]]

  - op: Bucketize
    doc: For each element, how many of the ascending boundaries are below it.
    sig: (T X; f32 boundaries) -> i32
    types: {T: [i32, i64, f32, f64]}
    body: |
      Real = f64 if T == f64 else f32
      Y[i in X.shape] = sum(b in boundaries.size: i32(Real(boundaries[b]) < Real(X[i])))
      return Y
    examples:
      - Bucketize(f32[0, 1, 9], boundaries=[1.0, 2.0]) -> i32[0, 0, 2]

  - op: run_places
    doc: For runs of these lengths, laid end to end, the run of each element and its place within it.
    internal: true
    sig: (L Lengths) -> (i64, i64)
    body: |
      Sizes = i64(reshape(Lengths, [Lengths.size]))
      check (Sizes >= 0) & (Sizes <= 1 << 31), "a length is out of range"
      Starts, total = scan(Sizes, 0, exclusive=true), dim(reduce_sum(Sizes)[], 0)
      Runs, Places = buffer(i64, [total]), buffer(i64, [total])
      kernel:
        for run in Sizes.size:
          for j in Sizes[run]:
            Runs[Starts[run] + j] = run
            Places[Starts[run] + j] = j
      return Runs, Places

  - op: LengthsRangeFill
    doc: 0, 1, 2 and so on up to each length, end to end.
    sig: (i32 LENGTHS) -> i32
    body: |
      Runs, Places = caffe2.run_places(LENGTHS)
      return i32(Places)
    examples:
      - LengthsRangeFill(i32[2, 0, 3]) -> i32[0, 1, 0, 1, 2]

  - op: GatherRanges
    doc: >-
      The parts of a vector that RANGES, [sample, range, 2], gives as a start and a length, end to end. Also gives
      the total length for each sample.
    sig: (T DATA, Index RANGES) -> (T, i32)
    body: |
      check DATA.rank == 1 and RANGES.rank == 3 and RANGES.shape[2] == 2, "DATA must be a vector, and RANGES [sample, range, 2]"
      Starts, Lengths = [gather(RANGES, side, 2) for side in 2]
      Runs, Places = caffe2.run_places(Lengths)
      Flat = i64(reshape(Starts, [Starts.size]))
      Y[i in Runs.size] = DATA[Flat[Runs[i]] + Places[i]]
      return Y, i32(reduce_sum(Lengths, [1]))
    examples:
      - GatherRanges(i64[1, 2, 3, 4], i32[[[2, 2], [0, 1]]]) -> i64[3, 4, 1], i32[3]
