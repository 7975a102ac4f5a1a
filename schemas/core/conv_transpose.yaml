# The adjoints of sliding windows. Input position i and tap k land on output i*step + k*gap - before.
version: 1
dialect: core
ops:
  - op: phases
    internal: true
    doc: >
      Splits each axis in two: a position divided by the step, and the remainder, which is its phase.
      Only every step-th tap reaches the outputs of one phase.
    sig: (ints size, ints step) -> ints
    body: return [[(size[d] + step[d] - 1) // step[d], step[d]] for d in len(size)]
    examples:
      - i64[phases([5, 6], [2, 3])] -> i64[3, 2, 2, 3]

  - op: join_phases
    internal: true
    doc: Turns [batch, channel, phases...] into images of the given size.
    sig: (T X; ints size) -> T
    body: |
      Whole = reshape(X, [X.shape[:2], X.shape[2::2] * X.shape[3::2]])
      Y[i in [X.shape[:2], size]] = Whole.at(i)
      return Y
    examples:
      - join_phases(f32[[[[1, 2], [3, 4]]]], [3]) -> f32[[[1, 2, 3]]]

  - op: overlap_add
    doc: >
      Adds patches into images of the given size. Patches is [batch, channel, taps..., positions...].
    sig: (T Patches; ints size, ints step, ints gap, ints before) -> T
    types: {T: [number]}
    body: |
      rank = len(size)
      N, C, Taps = Patches.shape[0], Patches.shape[1], Patches.shape[2:2+rank]
      if gap == ones(rank):
        J, Shape = (Taps + step - 1) // step, phases(size, step)
        left = max(J - 1 - before // step, 0)
        right = max(Shape[0::2] + (step - 1 + before) // step - Patches.shape[2+rank:], 0)
        Padded = pad(Patches, [zeros(2 + rank), left], [0, 0, J * step - Taps, right])
        def tap(n, c, q, r, j):
          return Padded.at([n, c, (r + before) % step + j*step, left + q + (r + before) // step - j])
        Phases[n in N, c in C, o in Shape] = sum(j in J: tap(n, c, o[0::2], o[1::2], j))
        return join_phases(Phases, size)
      def term(n, c, k, landing):
        return Patches.at([n, c, k, landing // step], outside=0) if all(landing % step <= 0) else T(0)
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
      is_narrow = known([M, Taps, step, gap]) and M < 8 and C >= 16 and product(step) > 1
      is_tiny = known([Space, Taps, step]) and all(Space * step < Taps)  # phases would mostly sum padding
      if is_narrow and gap == ones(rank) and all(Taps >= step):
        # So few features would share each pixel that the taps must share it too. Both sums have
        # the features and their phases on vector lanes.
        J, Places = (Taps + step - 1) // step, max((size + before + step - 1) // step, 0)
        Phased[g in group, j in J, m in M, r in step, c in C] = W.at([g*C + c, m, r + j*step], outside=0)
        Patches[n in N, g in group, i in Space, j in J, m in M, r in step] = sum(c in C:
            X[n, g*C + c, i] * Phased[g, j, m, r, c])
        # The taps that only fill up a phase must not turn an infinity into NaN.
        def is_tap(at): return all(at[1+rank:] + at[:rank] * step < Taps)
        Shape = [J, M, step]
        IsTap = reshape(i32[[is_tap(unravel(at, Shape)) for at in product(Shape)]], Shape)
        def tap(n, g, q, m, r, j):
          patch = Patches.at([n, g, q - j, j, m, r], outside=0)
          return patch if J * step == Taps else where(IsTap[j, m, r] > 0, patch, T(0))
        Sums[n in N, g in group, q in Places, m in M, r in step] = sum(j in J: tap(n, g, q, m, r, j))
        Y[n in N, f in group * M, o in size] = Sums.at([n, f // M, (o + before) // step, f % M, (o + before) % step],
            outside=0)
      elif not is_tiny and known(Taps) and all([Taps[d] % step[d] == 0 and (gap[d] == 1 or step[d] == 1) for d in rank]):
        # Each phase of the output is a convolution with its own taps.
        J, Phases = Taps // step, phases(size, step)
        left = max((J - 1) * gap - before // step, 0)
        right = max(Phases[0::2] + (step - 1 + before) // step - Space, 0)
        Padded = pad(X, [0, 0, left], [0, 0, right])
        Phased[g in group, r in step, m in M, c in C, j in J] = W[g*C + c, m, (r + before) % step + j*step]
        def term(n, g, m, q, r, c, j):
          return Padded[n, g*C + c, left + q + (r + before) // step - j*gap] * Phased[g, r, m, c, j]
        Y[n in N, g in group, m in M, o in Phases] = sum(c in C, j in J: term(n, g, m, o[0::2], o[1::2], c, j))
        Y = join_phases(reshape(Y, [N, group * M, Phases]), size)
      else:
        # The features come last, so that both steps can put them on vector lanes.
        Products[n in N, g in group, i in Space, k in Taps, m in M] = sum(c in C: X[n, g*C + c, i] * W[g*C + c, m, k])
        Patches[n in N, g in group, m in M, k in Taps, i in Space] = Products[n, g, i, k, m]
        Y = overlap_add(reshape(Patches, [N, group * M, Taps, Space]), size, step, gap, before)
      if B == none: return Y
      check B.shape == [group * M], "the bias needs one value for each output channel"
      return Y + reshape(B, [group * M, ones(rank)])
    examples:
      - conv_transpose(f32[[[1, 2]]], f32[[[1, 10, 100]]], size=[5], step=[2], gap=[1], before=[0])
        -> f32[[[1, 10, 102, 20, 200]]]
      - conv_transpose(f32[[[1, 2]]], f32[[[1, 3, 5, 7]]], f32[100], size=[4], step=[2], gap=[1], before=[1])
        -> f32[[[103, 107, 113, 110]]]
      - conv_transpose(expand(f32(1), [1, 16, 1]), expand(f32[1, 2], [16, 1, 2]), size=[4], step=[2], gap=[1], before=[-2])
        -> f32[[[0, 0, 16, 32]]]
