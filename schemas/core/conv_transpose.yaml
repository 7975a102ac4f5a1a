# The adjoints of sliding windows. Input position i and tap k land on output i*step + k*gap - before.
version: 1
dialect: core
ops:
  - op: overlap_add
    doc: >
      Adds patches into images of the given size. Patches is [batch, channel, taps..., positions...].
    sig: (T Patches; ints size, ints step, ints gap, ints before) -> T
    types: {T: [number]}
    body: |
      rank = len(size)
      N, C, Taps = Patches.shape[0], Patches.shape[1], Patches.shape[2:2+rank]
      if gap == ones(rank):
        # Only every step-th tap reaches an output.
        Y[n in N, c in C, o in size] = sum(j in (Taps + step - 1) // step:
            Patches.at([n, c, (o + before) % step + j*step, (o + before) // step - j], outside=0))
        return Y
      def term(n, c, k, landing): return Patches.at([n, c, k, landing // step], outside=0) if all(landing % step <= 0) else T(0)
      Y[n in N, c in C, o in size] = sum(k in Taps: term(n, c, k, o + before - k*gap))
      return Y
    examples:
      - overlap_add(f32[[[[1, 2], [10, 20], [100, 200]]]], [5], [2], [1], [0]) -> f32[[[1, 10, 102, 20, 200]]]
      - overlap_add(f32[[[[1, 2], [10, 20]]]], [5], [2], [2], [0]) -> f32[[[1, 0, 12, 0, 20]]]

  - op: conv_transpose
    doc: >
      The transposed convolution of X, [batch, channel, space...], with W, [channel, features of a group,
      taps...], giving images of the given size.
    sig: (T X, T W, T? B; ints size, ints step, ints gap, ints before, int group=1) -> T
    types: {T: [number]}
    body: |
      check X.rank >= 3 and W.rank == X.rank, "the input and the weights need the same rank, of at least 3"
      N, C, M, Space, Taps = X.shape[0], W.shape[0] // group, W.shape[1], X.shape[2:], W.shape[2:]
      check X.shape[1] == W.shape[0] and W.shape[0] == C * group, "the input's ", X.shape[1], " channels do not match the weights"
      rank = len(Space)
      if known(Taps) and all([Taps[d] % step[d] == 0 and (gap[d] == 1 or step[d] == 1) for d in rank]):
        # Each phase of the output, its position modulo the step, is a convolution with every step-th tap.
        J, first = Taps // step, before // step
        Phased[g in group, r in step, m in M, c in C, j in J] = W[g*C + c, m, (J - 1 - j)*step + r]
        Phases[n in N, g in group, r in step, m in M, q in (size + before + step - 1) // step - first] = sum(c in C, j in J:
            X.at([n, g*C + c, q + first + (j + 1 - J)*gap], outside=0) * Phased[g, r, m, c, j])
        Y[n in N, g in group, m in M, o in size] = Phases[n, g, (o + before) % step, m, (o + before) // step - first]
        Y = reshape(Y, [N, group * M, size])
      else:
        Patches[n in N, g in group, m in M, k in Taps, i in Space] = sum(c in C: X[n, g*C + c, i] * W[g*C + c, m, k])
        Y = overlap_add(reshape(Patches, [N, group * M, Taps, Space]), size, step, gap, before)
      if B == none: return Y
      check B.shape == [group * M], "the bias needs one value for each output channel"
      return Y + reshape(B, [group * M, ones(rank)])
    examples:
      - conv_transpose(f32[[[1, 2]]], f32[[[1, 10, 100]]], size=[5], step=[2], gap=[1], before=[0]) -> f32[[[1, 10, 102, 20, 200]]]
      - conv_transpose(f32[[[1, 2]]], f32[[[1, 3, 5, 7]]], f32[100], size=[4], step=[2], gap=[1], before=[1]) -> f32[[[103, 107, 113, 110]]]
