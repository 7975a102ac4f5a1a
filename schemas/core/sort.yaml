# Sorting, selecting and searching.
version: 1
dialect: core
ops:
  - op: outranks
    internal: true
    doc: Whether a sorts strictly before b. NaN counts as the largest number.
    sig: (T a, T b; bool descending) -> bool
    elementwise: true
    body: |
      high, low = a if descending else b, b if descending else a
      return not (high <= low) and low == low
    examples:
      - outranks(f32[1, 2, nan, nan], f32[2, 2, inf, nan], true) -> bool[false, false, true, false]

  - op: merge_sort
    internal: true
    doc: >
      Sorts the numbers below `count`, once for each row, by `precedes(row, i, j)`, keeping ties in
      order.
    sig: (; int rows, int count, any precedes) -> i64
    body: |
      Runs = buffer(i64, [rows, 2, count])  # each pass merges from one side into the other
      Order = buffer(i64, [rows, count])
      kernel r in rows:
        for i in count: Runs[r, 0, i] = i
        var side = 0
        var width = 1
        while width < count:
          for pair in (count + 2*width - 1) // (2*width):
            start = pair * 2*width
            middle, end = min(start + width, count), min(start + 2*width, count)
            var a = start
            var b = middle
            for k in end - start:
              # With no branch, as the outcome cannot be predicted.
              left, right = Runs.at([r, side, a]), Runs.at([r, side, min(b, end - 1)])
              from_right = (a == middle) | (b < end) & precedes(r, right, left)
              Runs[r, 1 - side, start + k] = right if from_right else left
              a += not from_right
              b += from_right
          side = 1 - side
          width *= 2
        for i in count: Order[r, i] = Runs[r, side, i]
      return Order
    examples:
      - |
        def precedes(row, i, j): return i % 2 > j % 2
        merge_sort(rows=1, count=5, precedes=precedes) -> i64[[1, 3, 0, 2, 4]]

  - op: sort_key
    internal: true
    doc: An unsigned integer as wide as x that rises along the order of `outranks`.
    sig: (T x; bool descending) -> tensor
    types: {T: [number]}
    elementwise: true
    body: |
      Key = u64 if T.bits == 64 else u32 if T.bits == 32 else u16 if T.bits == 16 else u8
      top = Key(1) << (T.bits - 1)
      key = bitcast(x, Key)
      if T.is_float: key = where(x != x, Key.highest, where(x < 0, ~key, key | top))
      elif T.is_signed: key = key ^ top
      return ~key if descending else key
    examples:
      - sort_key(f16[-1, -0.0, 0, nan], false) -> u16[0x43ff, 0x8000, 0x8000, 0xffff]

  - op: radix_sort
    internal: true
    doc: The positions that sort each row of unsigned keys, keeping ties in order.
    sig: (K Keys) -> i64
    body: |
      rows, n = Keys.shape
      digits = K.bits // 8
      Starts = buffer(i64, [rows, digits, 256], 0)
      Moved, Places = buffer(K, [rows, 2, n]), buffer(i64, [rows, 2, n])
      def digit(key, d): return i64(key >> (8 * d)) & 255
      kernel r in rows:
        for i in n:
          for d of range(digits): Starts[r, d, digit(Keys[r, i], d)] += 1
        for d of range(digits):  # each pass moves the keys from one side to the other
          var total = 0
          for value in 256:
            count = Starts[r, d, value]
            Starts[r, d, value] = total
            total += count
          for i in n:
            key = Moved[r, 1 - d % 2, i] if d else Keys[r, i]
            to = min(max(Starts[r, d, digit(key, d)], 0), n - 1)
            Starts[r, d, digit(key, d)] = to + 1
            if d < digits - 1: Moved[r, d % 2, to] = key
            Places[r, d % 2, to] = Places[r, 1 - d % 2, i] if d else i
      Order[r in rows, i in n] = Places[r, (digits - 1) % 2, i]
      return Order
    examples:
      - radix_sort(u16[[0x201, 0x102, 7, 0x102]]) -> i64[[2, 1, 3, 0]]

  - op: visit_largest
    internal: true
    doc: >
      Calls `visit(row, i)` for the unsigned keys of each row that are not 0, from the largest down and with ties
      in order, while `goes_on(row)`. It sorts no more of them than it visits, and gives their number.
    sig: (K Keys; any goes_on, any visit) -> i64
    body: |
      rows, n = Keys.shape
      size = 32
      whole = n // size
      Peaks[r in rows, b in whole] = max(j in size: Keys[r, b * size + j])
      # A tournament among the blocks' largest keys: the winner of 2 m and 2 m + 1 stands at m.
      Winners, Visits = buffer(K, [rows, 4 * whole + 2], 0), buffer(i64, [rows])
      kernel r in rows:
        def at(m): return [r, min(m & i64.highest, 4 * whole + 1)]  # in range, with no check
        var leaves = 1
        while leaves <= whole: leaves *= 2
        for b in whole: Winners[at(leaves + b)] = Peaks[r, b]
        Winners[at(leaves + whole)] = max(j in n % size: Keys.at([r, whole * size + j]))
        var level = leaves // 2
        var last = whole // 2
        while level > 0:
          for b in last + 1: Winners[at(level + b)] = max(Winners[at(2 * (level + b))], Winners[at(2 * (level + b) + 1)])
          level = level >> 1
          last = last >> 1
        var visits = 0
        while Winners[r, 1] > 0 and goes_on(r):
          best = Winners[r, 1]
          var m = 1
          while m < leaves: m = 2 * m + (Winners[at(2 * m)] != best)
          # Every key of this block that equals the best is next, and the largest below them stays in play.
          start = min(max(m - leaves, 0), whole) * size
          var rest = K(0)
          for j in min(n - start, size):
            key = Keys.at([r, start + j])
            rest = max(rest, where(key < best, key, 0))
            if key == best:
              if goes_on(r):
                visit(r, start + j)
                visits += 1
          Winners[at(m)] = rest
          while m > 1:
            rest = max(rest, Winners[at(m ^ 1)])
            m = m >> 1
            Winners[at(m)] = rest
        Visits[r] = visits
      return Visits

  - op: argsort
    doc: The positions that sort X along an axis. Ties keep their order, and NaN is the largest number.
    sig: (T X; int axis=-1, bool descending=false) -> i64
    types: {T: [number, bool]}
    body: |
      a = resolve_axis(axis, X.rank)
      Others, n = [X.shape[:a], X.shape[a+1:]], X.shape[a]
      Moved[o in Others, i in n] = X[o[:a], i, o[a:]]
      Rows = reshape(Moved, [product(Others), n])
      def precedes(r, i, j): return outranks(Rows[r, i], Rows[r, j], descending)
      is_long = T != bool and n >= 256
      Order = radix_sort(sort_key(Rows, descending)) if is_long else merge_sort(product(Others), n, precedes)
      Order = reshape(Order, [Others, n])
      Y[p in X.shape[:a], i in n, s in X.shape[a+1:]] = Order[p, s, i]
      return Y
    examples:
      - argsort(f32[3, nan, 1, 3, 2]) -> i64[2, 4, 0, 3, 1]
      - argsort(i32[[1, 5], [2, 5], [3, 4]], 0, true) -> i64[[2, 0], [1, 1], [0, 2]]

  - op: top_k
    doc: >
      The k largest or smallest elements along an axis, best first, and their positions. Of equal
      elements the earlier wins, and NaN is the largest number.
    sig: (T X; int k, int axis=-1, bool largest=true) -> (T, i64)
    types: {T: [number]}
    body: |
      a = resolve_axis(axis, X.rank)
      n = X.shape[a]
      check 0 <= k and k <= n, "k is ", k, " but the axis has ", n, " elements"
      may_sort = known(k) and (known(n) or k >= 64)  # a run-time choice compiles both ways
      if may_sort and n >= 256 and (k >= n // 32 or (k == 1 and largest)):
        Best = arg_max(X, a, keep=true) if k == 1 else narrow(argsort(X, a, largest), a, 0, k)
        Picked[i in Best.shape] = X.at([i[:a], Best[i], i[a+1:]])
        return Picked, Best
      k = min(max(k, 0), n)  # which bounds one that is found at run time
      Shape = [X.shape[:a], k, X.shape[a+1:]]
      # Each row is a heap with its worst element on top, so one comparison rejects most of X.
      Values, Places = buffer(T, Shape), buffer(i64, Shape)
      kernel p in X.shape[:a], s in X.shape[a+1:]:
        # Slots are clamped, not checked, since a kernel with checks cannot run on threads.
        def at(slot): return [p, min(max(slot, 0), k - 1), s]
        def is_worse(value, place, slot):
          other, is_later = Values[at(slot)], place > Places[at(slot)]
          return outranks(other, value, largest) | is_later & ~outranks(value, other, largest)
        def put(slot, value, place):
          Values[at(slot)] = value
          Places[at(slot)] = place
        def sink(slot, value, place, size):
          var hole = slot
          var child = 2*slot + 1
          while child < size:
            child += (child + 1 < size) & is_worse(Values[at(child + 1)], Places[at(child + 1)], child)
            if is_worse(value, place, child):
              child = size
            else:
              put(hole, Values[at(child)], Places[at(child)])
              hole = child
              child = 2*child + 1
          put(hole, value, place)
        if k > 0:
          for i in k: sink(k - 1 - i, X.at([p, k - 1 - i, s]), k - 1 - i, k)
          var worst = Values[at(0)]
          for i in n - k:
            x = X.at([p, k + i, s])
            if outranks(x, worst, largest):
              sink(0, x, k + i, k)
              worst = Values[at(0)]
          for i in k - 1:
            last = k - 1 - i
            value, place = Values[at(last)], Places[at(last)]
            put(last, Values[at(0)], Places[at(0)])
            sink(0, value, place, last)
      return Values, Places
    examples:
      - top_k(f32[1, 7, 3, 7, 9, 3, 0], 4) -> f32[9, 7, 7, 3], i64[4, 1, 3, 2]
      - top_k(i32[[4, 1], [2, 1], [3, 0]], 2, 0, false) -> i32[[2, 0], [3, 1]], i64[[1, 2], [2, 0]]
      - top_k(f32[1, 2], 3) -> error "k is"

  - op: true_positions
    doc: The row-major offsets of the true elements, in order.
    sig: (M Mask) -> i64
    types: {M: [bool]}
    body: |
      Flat = reshape(Mask, [Mask.size])
      Hits, Count = buffer(i64, [Mask.size]), buffer(i64, [])
      kernel:
        var count = 0
        for i in Mask.size:
          Hits[count] = i  # written either way, which saves a branch that is hard to predict
          count += Flat[i]
        Count[] = count
      Y[j in dim(Count[], 0, Mask.size)] = Hits[j]
      return Y
    examples:
      - true_positions(bool[[false, true], [true, true]]) -> i64[1, 2, 3]

  - op: unique
    doc: >
      The distinct slices of X along an axis, ascending or else as they first occur. Also gives where
      each first occurs, which of them each slice of X is, and how often each occurs.
    sig: (T X; int axis=0, bool ascending=true) -> (T, i64, i64, i64)
    types: {T: [number, bool, string]}
    body: |
      if T == string:
        Ranks, Firsts, Inverse, Totals = unique(rank_strings(X), axis, ascending)
        return gather(X, Firsts, axis), Firsts, Inverse, Totals
      a = resolve_axis(axis, X.rank)
      n, Before, After = X.shape[a], X.shape[:a], X.shape[a+1:]
      width = product([Before, After])
      Moved[i in n, p in Before, s in After] = X[p, i, s]
      Rows = reshape(Moved, [n, width])
      def first_lead(i, j): return min(c in width: c if outranks(Rows[i, c], Rows[j, c], false) else width)
      def precedes(row, i, j):
        return outranks(Rows[i, 0], Rows[j, 0], false) if X.rank == 1 else first_lead(i, j) < first_lead(j, i)
      Order = reshape(argsort(X), [1, n]) if X.rank == 1 else merge_sort(1, n, precedes)

      Leader = buffer(i64, [n])  # for each slice, the first that equals it
      First, Inverse, Counts, Count = buffer(i64, [n]), buffer(i64, [n]), buffer(i64, [n], 0), buffer(i64, [])
      kernel:
        var leader = 0
        for k in n:
          if k == 0 or precedes(0, leader, Order[0, k]): leader = Order[0, k]
          Leader[Order[0, k]] = leader
        var count = 0
        for k in n:
          i = Order[0, k] if ascending else k
          if Leader[i] == i:
            First[count] = i
            Inverse[i] = count
            count += 1
          Inverse[i] = Inverse[Leader[i]]
          Counts[Inverse[i]] += 1
        Count[] = count
      distinct = dim(Count[], 0, n)
      Y[p in Before, j in distinct, s in After] = X[p, First[j], s]
      Firsts[j in distinct] = First[j]
      Totals[j in distinct] = Counts[j]
      return Y, Firsts, Inverse, Totals
    examples:
      - unique(f32[2, 1, 1, 3, 2]) -> f32[1, 2, 3], i64[1, 0, 3], i64[1, 0, 0, 2, 1], i64[2, 2, 1]
      - unique(i32[[2, 1], [1, 9], [2, 1]], 0, false) -> i32[[2, 1], [1, 9]], i64[0, 1], i64[0, 1, 0], i64[2, 1]

  - op: lookup
    doc: For each element of X, the position of the first equal key, or -1. A NaN key matches NaN.
    sig: (T Keys, T X) -> i64
    types: {T: [number, string]}
    body: |
      check Keys.rank == 1, "the keys must have one axis"
      if T == string: return lookup_strings(Keys, X)
      n = Keys.size
      Order = argsort(Keys)
      Sorted[i in n] = Keys[Order[i]]
      Y = buffer(i64, X.shape)
      kernel e in X.shape:
        var low = 0
        var high = n
        while low < high:
          middle = (low + high) // 2
          if outranks(Sorted[middle], X[e], false): low = middle + 1
          else: high = middle
        Y[e] = Order[low] if low < n and not outranks(X[e], Sorted[low], false) else -1
      return Y
    examples:
      - lookup(f32[5, nan, 2], f32[2, 3, 5, nan]) -> i64[2, -1, 0, 1]
      - lookup(string["a", "", "bc", "a"], string["bc", "b", "a", ""]) -> i64[2, -1, 0, 1]

  - op: lookup_last
    doc: As `lookup`, but the position of the last equal key.
    sig: (T Keys, T X) -> i64
    types: {T: [number, string]}
    body: |
      Found = lookup(slice(Keys, 0, step=-1), X)
      return where(Found < 0, -1, Keys.size - 1 - Found)
    examples:
      - lookup_last(i64[5, 2, 5], i64[5, 3]) -> i64[2, -1]
