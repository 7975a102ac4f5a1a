# Einstein summation, determinants and Fourier transforms.
version: 1
dialect: core
ops:
  - op: einsum
    doc: >
      Einstein summation, such as "bij,bjk->bik". Without "->", the result has the ellipsis and then the
      letters that occur once, in ASCII order. An axis of size 1 broadcasts.
    sig: (T... Operands; str equation) -> T
    types: {T: [number, complex]}
    body: |
      letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
      dots = "0123456789!$%&()"  # these label the axes of an ellipsis, from the back
      def join(parts):
        text = ""
        for part of parts: text = text + part
        return text
      def common(labels, others): return join([c for c of elements(labels) if c in others])
      def distinct(labels): return join([labels[i] for i in len(labels) if find(labels, labels[i]) == i])
      def spelled_out(term, axes):
        at = find(term, "...")
        rest = term if at < 0 else term[:at] + term[at+3:]
        check common(rest, letters) == rest, "the equation's term '", term, "' is malformed"
        return term if at < 0 else rest[:at] + dots[len(dots) - max(axes, 0):] + rest[at:]

      equation = join([c for c of elements(equation) if c != " "])
      arrow = find(equation, "->")
      left = (equation if arrow < 0 else equation[:arrow]) + ","
      check len(common(left, ",")) == len(Operands), "the equation does not have one term for each of the ", len(Operands), " operands"
      Terms = []
      for X of Operands:
        term, left = left[:find(left, ",")], left[find(left, ",") + 1:]
        Terms = [Terms, spelled_out(term, X.rank - (len(term) - 3))]
        check len(Terms[-1]) == X.rank, "the term '", term, "' does not fit an operand of rank ", X.rank
      every = join(Terms)
      if arrow < 0: result = common(dots, every) + join([c for c of elements(letters) if len(common(every, c)) == 1])
      else: result = spelled_out(equation[arrow+2:], len(common(dots, every)))
      check common(distinct(result), every) == result, "a label of the result is repeated, or is in no operand"

      labels = distinct(every)
      Sizes, AllAxes = ones(len(labels)), [X.shape for X of Operands]
      for i in len(every):
        at = find(labels, every[i])
        Sizes[at] = broadcast([Sizes[at]], [AllAxes[i]])[0]
      def extents(term): return [Sizes[find(labels, c)] for c of elements(term)]
      def load(X, term, order, index):
        Full = expand(X, extents(term))
        return Full[[index[find(order, c)] for c of elements(term)]]
      def without(term, kept): return join([c for c of elements(distinct(term)) if c not in kept])
      def reduced(X, term, kept):
        X, summed = expand(X, extents(term)), without(term, kept)
        if summed == "": Y[o in extents(kept)] = load(X, term, kept, o)
        else: Y[o in extents(kept)] = sum(s in extents(summed): load(X, term, kept + summed, [o, s]))
        return Y

      # Two operands at a time, each first summed over the labels that nothing else has.
      A, a, Operands, Terms = Operands[0], Terms[0], Operands[1:], Terms[1:]
      while len(Terms) > 0:
        j = max(find([i64(common(term, a) != "") for term of Terms], 1), 0)  # puts off outer products
        B, b = Operands[j], Terms[j]
        Operands, Terms = [Operands[:j], Operands[j+1:]], [Terms[:j], Terms[j+1:]]
        later = result + join(Terms)
        left, right = common(distinct(a), b + later), common(distinct(b), a + later)
        A, B = reduced(A, a, left), reduced(B, b, right)
        a = common(distinct(later), left + right)
        summed = without(left, a)
        def term(index): return load(A, left, a + summed, index) * load(B, right, a + summed, index)
        if summed == "": Product[o in extents(a)] = term(o)
        else: Product[o in extents(a)] = sum(s in extents(summed): term([o, s]))
        A = Product
      return reduced(A, a, result)
    examples:
      - einsum(f32[[1, 2], [3, 4]], f32[5, 6], equation="ij, j") -> f32[17, 39]
      - einsum(i32[[[1, 2], [3, 4]]], equation="...ii->...") -> i32[5]
      - einsum(f32[1, 2], f32[3, 4], f32[[1, 0], [1, 1]], equation="i,j,ij->") -> f32(17)
      - einsum(f32[1, 2], equation="ij->i") -> error "does not fit"

  - op: determinant
    doc: The determinant of each matrix in the last two axes, by elimination with partial pivoting.
    sig: (T X) -> T
    types: {T: [float]}
    body: |
      check X.rank >= 2 and X.shape[-1] == X.shape[-2], "the last two axes must make square matrices"
      n, Wide = X.shape[-1], T.arithmetic
      A, Y = buffer(Wide, X.shape, Wide(X)), buffer(T, X.shape[:-2])
      kernel b in X.shape[:-2]:
        var total = Wide(1)
        for k in n:
          var best = k
          for i in n - k:
            if abs(A[b, k + i, k]) > abs(A[b, best, k]): best = k + i
          for j in n - k:
            upper, lower = A[b, k, k + j], A[b, best, k + j]
            A[b, k, k + j] = lower
            A[b, best, k + j] = upper
          pivot = A[b, k, k]
          total *= pivot if best == k else -pivot
          for i in n - k - 1:
            factor = 0 if pivot == 0 else A[b, k + 1 + i, k] / pivot
            kernel j in n - k - 1:
              A[b, k + 1 + i, k + 1 + j] -= factor * A[b, k, k + 1 + j]
        Y[b] = T(total)
      return Y
    examples:
      - determinant(f32[[[1, 2], [3, 4]], [[0, 1], [0, 2]]]) -> f32[-2, 0]

  - op: fourier
    doc: >
      The discrete Fourier transform of X, [parts, length, rows], whose parts are the real and perhaps
      the imaginary one. Gives both parts. The inverse is not scaled. The time is the length times the
      sum of its prime factors.
    sig: (T X; bool inverse=false) -> T
    types: {T: [f32, f64]}
    body: |
      n, rows = X.shape[1], X.shape[2]
      angle = (1 if inverse else -1) * 6.283185307179586
      Roots = buffer(T, [2, n])  # a kernel's results are folded, however large
      kernel i in n:
        Roots[0, i] = T(libm("cos", angle * i / n))
        Roots[1, i] = T(libm("sin", angle * i / n))
      # A stage merges `radix` transforms of length `done`. This is the factor between a part of its
      # u-th input and a part of its k-th output.
      def twiddle(done, radix, u, k, source, target):
        root = Roots[(source + target) % 2, u*k % (done * radix) * (n // (done * radix))]
        return -root if source > target else root

      # Even factors come last, so that the middle frequency is a plain alternating sum.
      Radices, rest = [], n
      for radix of [8, 4, range(2, 128)]:
        while known(n) and rest > 1 and rest % radix == 0: Radices, rest = [radix, Radices], rest // radix
      if known(n) and n > 1 and rest == 1:
        # Each stage rotates its inputs, and multiplies them by the matrix of one short transform.
        done = 1
        for radix of Radices:
          parts, run = X.shape[0], n // (done * radix) * rows
          X = reshape(X, [parts, done, radix, run])
          def rotated(t, u, k, j): return sum([twiddle(done, radix, u, k, s, t) * X[s, k, u, j] for s in parts])
          Turned[t in parts, u in radix, k in done, j in run] = X[t, k, u, j] if done == 1 else rotated(t, u, k, j)
          Matrix[t in 2, q in radix, s in parts, u in radix] = twiddle(1, radix, u, q, s, t)
          Merged[t in 2, q in radix, k in done, j in run] = sum(s in parts, u in radix:
              Matrix[t, q, s, u] * Turned[s, u, k, j])
          X, done = Merged, done * radix
        return reshape(X, [2, n, rows])

      # The same stages with no tables, for a length that is found at run time or has a large factor.
      First[side in 2, part in 2, i in n, r in rows] = X.at([part, i, r], outside=0)
      Sides, Last = buffer(T, First.shape, First), buffer(i64, [])
      kernel:
        var side = 0
        var done = 1
        while done < n:
          var radix = 2
          while n // done % radix != 0: radix += 1
          run = n // (done * radix)
          for t in 2:
            for k in done * radix:
              for j in run:
                kernel r in rows:
                  def term(u, s):
                    return twiddle(done, radix, u, k, s, t) * Sides[side, s, (k % done * radix + u) * run + j, r]
                  Sides[1 - side, t, k*run + j, r] = sum(u in radix: term(u, 0) + term(u, 1))
          side = 1 - side
          done *= radix
        Last[] = side
      Y[part in 2, i in n, r in rows] = Sides[Last[], part, i, r]
      return Y
    examples:
      - fourier(f32[[[1], [2], [3], [4]]]) -> f32[[[10], [-2], [-2], [-2]], [[0], [2], [0], [-2]]]
      - fourier(f32[[[3]]]) -> f32[[[3]], [[0]]]
