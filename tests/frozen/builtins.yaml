# Uses each builtin, and each property of a value, that the manual of version 0.1 shows.
version: 1
dialect: frozen
ops:
  - op: Scalars
    doc: The builtins on scalars.
    sig: (f32 X) -> f32
    body: |
      x = X[0]
      z = complex(x, f32(1))
      return f32[min(x, 1), max(x, 1, 7), abs(-x), sqrt(x), floor(x), ceil(x), trunc(-x),
                 round(x + 0.25), fma(x, x, x), rem(-x, 2), where(x > 0, x, 0), z.real, z.imag,
                 libm("sin", x - x), libm("pow", x, f32(2)), f32(bitcast(x, i32) >> 23), wrap(-1, 4)]
    examples:
      - Scalars(f32[6.25])
        -> f32[1, 7, 6.25, 2.5, 6, 7, -6, 6, 45.3125, -0.25, 6.25, 6.25, 1, 0, 39.0625, 129, 3]

  - op: Lists
    doc: The builtins on lists.
    sig: (tensor X) -> i64
    body: |
      L = X.shape
      return i64[len(L), range(2), range(4, 6), ones(1), zeros(1), sum(L), product(L), min(L), max(L),
                 i64(any(L > 2)), i64(all(L > 2)), find(L, 3), find("abc", "z"), ravel([1, 2], L),
                 unravel(4, L), broadcast([4, 1, 1], L), X.rank, X.size]
    examples:
      - Lists(f32[[1, 2, 3], [4, 5, 6]])
        -> i64[2, 0, 1, 4, 5, 1, 0, 5, 6, 2, 3, 1, 0, 1, -1, 5, 1, 1, 4, 2, 3, 2, 6]

  - op: Tensors
    doc: The builtins that make tensors.
    sig: (f32 X) -> (f32, f32, f32, f32, f32)
    body: |
      def less(a, b): return a - b
      Shifted[i in X.size] = X.at([i + 1], outside=9)
      Kept = buffer(f32, X.shape, 0)
      Count = buffer(i64, [], 0)
      kernel:
        for i in X.size:
          if X[i] > 1:
            Kept[Count[]] = X[i]
            Count[] = Count[] + 1
      Found[i in dim(Count[], 0, X.size)] = Kept[i]
      Pair = elements(sequence([X, Shifted]))
      return reshape(X, [2, 1]), expand(X, [2, 2]), map(less, Pair[1], Pair[0]), Found, f32[elements(X)]
    examples:
      - Tensors(f32[1, 2]) -> f32[[1], [2]], f32[[1, 2], [1, 2]], f32[1, 7], f32[2], f32[1, 2]

  - op: Questions
    doc: The builtins that describe a value or the node. Each answer is true.
    sig: (T X) -> bool
    body: |
      def nothing(): pass
      kinds = [kind(none), kind(1), kind("a"), kind(T), kind([1]), kind(X), kind(sequence([X])), kind(nothing)]
      names = ["none", "scalar", "string", "type", "list", "tensor", "sequence", "function"]
      return bool[kinds == names, known(X.rank), output_count == 1, node_number >= 0,
                  random_seed.type == u64, X.type == i8, T.bits == 8, T.lowest == -128, T.highest == 127,
                  f16.arithmetic == f32, not T.is_float, T.is_integer, T.is_signed, not T.is_complex]
    examples:
      - Questions(i8[1]) -> bool[ones(14)]
