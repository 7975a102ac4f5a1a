# Forests of decision trees. Branches and leaves are numbered apart, and a link to a node is a branch's
# number, or the complement of a leaf's. The leaves that rows reach come as [block of rows, tree, row].
version: 1
dialect: core
ops:
  - op: walk_trees
    internal: true
    doc: >
      The leaves that the rows reach by `follow(branch, row)`, which gives a link. A cycle ends in a leaf
      below 0.
    sig: (K Roots; int rows, int branches, any follow) -> i32
    body: |
      trees = Roots.size
      def below(link, n):
        next = follow(i64(min(u32(link), branches - 1)), n)
        return next ^ ((next ^ link) & (link >> (K.bits - 1)))  # a leaf stays; `where` might become a jump
      # Several trees are walked side by side, with no jumps, so that their loads overlap.
      abreast = min(trees, 8)
      Leaves = buffer(i32, [rows, trees, 1])
      kernel group in (trees + abreast - 1) // abreast, n in rows:
        first = min(group * abreast, trees - abreast)
        var links = [Roots[first + k] for k in abreast]
        var depth = 0
        def all_negative():
          common = links[0]
          for link of links[1:]: common = common & link
          return common < 0
        while depth < branches and not all_negative():
          links = [below(link, n) for link of links]
          depth += 1
        for k of range(abreast): Leaves[n, first + k, 0] = i32(~links[k])
      return Leaves
    examples:
      - |
        def follow(branch, row): return i32(-1 - row)
        walk_trees(i32[0, -3], rows=2, branches=1, follow=follow) -> i32[[[0], [2]], [[1], [2]]]

  - op: order_branches
    internal: true
    doc: >
      The branches tree by tree, each after its parent, and where each tree starts among them. The last start is
      past the end if the trees have more branches than the list, as they share some or have a cycle.
    sig: (K Roots, K Children) -> (K, i64)
    body: |
      branches = Children.shape[0]
      Order, Starts = buffer(K, [branches], 0), buffer(i64, [Roots.size + 1], 0)
      kernel:
        var count = 0
        var visited = 0
        def enqueue(link):
          if link >= 0:
            Order[min(count, branches - 1)] = link
            count += 1
        for tree in Roots.size:
          enqueue(Roots[tree])
          while visited < count and count <= branches:
            for side of range(2): enqueue(Children.at([Order[visited], side]))
            visited += 1
          Starts[tree + 1] = count
      return Order, Starts
    examples:
      - order_branches(i32[2, 1], i32[[-1, -2], [-3, -4], [-5, 0]]) -> i32[2, 0, 1], i64[0, 2, 3]

  - op: sweep_trees
    internal: true
    doc: >
      The leaves that blocks of rows reach, when all the rows of a block take every test, on lanes. Keys is
      [block, column, row]. A row of Tests is a column, a bar, the link for keys up to the bar and that for the rest.
    sig: (K Keys, K Roots, K Tests, K Order, i64 Starts) -> i32
    body: |
      blocks, columns, width = Keys.shape
      Steps[k in Order.size, f in 5] = Order[k] if f == 4 else Tests.at([Order[k], f])
      Leaves = buffer(i32, [blocks, Roots.size, width])
      kernel b in blocks, tree in Roots.size:
        first, end = Starts[tree], Starts[tree + 1]
        kernel r in width:
          var link = Roots[tree]
          for k in end - first:
            column, bar, low, high, branch = [Steps.at([first + k, f]) for f in 5]
            key = Keys[b, i64(min(u32(column), columns - 1)), r]
            link = where(link == branch, where(key > bar, high, low), link)
          Leaves[b, tree, r] = i32(~link)
      return Leaves
    examples:
      - sweep_trees(i32[[[4, 5, 6]]], i32[0], i32[[0, 5, -1, -2]], i32[0], i64[0, 1]) -> i32[[[0, 0, 1]]]

  - op: find_leaves_by_order
    internal: true
    doc: As `find_leaves`, where no mode is above 3 and no split is NaN.
    sig: (T X, i32 Roots, i32 Children, i32 Features, i32 Modes, T Splits, i32 NanPasses) -> i32...
    body: |
      rows, trees, branches = X.shape[0], Roots.size, Splits.size
      # Every test becomes one of integers, `key > bar`. A column of keys is a feature whose NaN is either below
      # or above all its numbers.
      K = i64 if T == f64 else i32
      def key_of(x): return K(sort_key(x, false)) ^ K.lowest
      def slot(feature, mode, nan_passes): return 2 * feature + i32((nan_passes != 0) == (mode >= 2))
      def distinct(Numbers):  # those that occur, and the position of each branch's among them
        IsUsed = buffer(bool, [i64(reduce_max(Numbers)[]) + 1], false)
        kernel b in branches: IsUsed[i64(min(u32(Numbers[b]), u32(IsUsed.size - 1)))] = true
        Earlier = scan(K(IsUsed), 0, exclusive=true)
        Positions[b in branches] = Earlier.at([Numbers[b]])
        return true_positions(IsUsed), Positions
      Slots = map(slot, Features, Modes, NanPasses)
      UsedSlots, Columns = distinct(Slots)
      def keys_of_rows(first, blocks, width):
        Values = buffer(T, [blocks, UsedSlots.size, width])
        kernel b in blocks, column in UsedSlots.size, r in width:
          Values[b, column, r] = X.at([first + b * width + r, UsedSlots[column] >> 1])
        def key(x, column): return where((x != x) & (i32(UsedSlots[column]) & 1 == 0), K.lowest, key_of(x))
        Keys[b in blocks, column in UsedSlots.size, r in width] = key(Values[b, column, r], column)
        return Keys
      Tests = buffer(K, [branches, 4])
      kernel b in branches:
        mode, if_false, if_true = Modes[b], K(Children[b, 0]), K(Children[b, 1])
        Tests[b, 0] = Columns[b]
        Tests[b, 1] = key_of(Splits[b]) - K((mode == 1) | (mode == 2))
        Tests[b, 2] = where(mode >= 2, if_false, if_true)
        Tests[b, 3] = where(mode >= 2, if_true, if_false)

      # To walk one row down a tree takes about as long as to give a block of rows four tests.
      width, least_rows = 32, branches // (4 * trees) + 1
      Reached, swept = [], 0
      if least_rows <= width and not (known(rows < least_rows) and rows < least_rows):
        Order, Starts = order_branches(K(Roots), K(Children))
        if reduce_max(Starts)[] <= branches:
          blocks = (rows + width - least_rows) // width
          Reached, swept = [sweep_trees(keys_of_rows(0, blocks, width), K(Roots), Tests, Order, Starts)], blocks * width
      rest = max(rows - swept, 0)

      # Masks are quicker than a walk, but take 100 bytes for each branch, which a device's small forest cannot spare.
      has_few_rows = not known(rows) or rows < least_rows
      if K == i32 and has_few_rows and 64 <= trees and trees <= 1024 and branches <= 31 * trees:
        Links[b in branches, side in 2] = Tests[b, 2 + side]
        Order, Starts = order_branches(Roots, Links)
        Sizes[tree in trees] = Starts[tree + 1] - Starts[tree]
        UsedFeatures, FeatureColumns = distinct(Features)
        words_read = UsedFeatures.size * ((trees + 15) // 16)
        if reduce_max(Starts)[] == branches and reduce_max(Sizes)[] < 32 and words_read <= branches:
          Keys[n in rest, column in UsedFeatures.size] = key_of(X.at([swept + n, UsedFeatures[column]]))
          return [Reached, mask_trees(Keys, FeatureColumns, Slots & 1, Roots, Tests, Order, Starts)]
      RowKeys = keys_of_rows(swept, rest, 1)
      def follow(branch, n):
        column = i64(min(u32(Tests[branch, 0]), UsedSlots.size - 1))
        return Tests[branch, 2 + i64(RowKeys[n, column, 0] > Tests[branch, 1])]
      return [Reached, walk_trees(K(Roots), RowKeys.shape[0], branches, follow)]

  - op: find_leaves
    internal: true
    doc: >
      The leaves that the rows of X reach, in parts that follow each other; the rows past X's mean nothing. A row
      of Children has the links for a test that fails and one that passes. The modes are <=, <, >=, >, ==, != and
      `is_member(branch, x)`. A NaN feature passes the test where NanPasses is not 0.
    sig: (T X, i32 Roots, i32 Children, i32 Features, i32 Modes, T Splits, i32? NanPasses; any? is_member) -> i32...
    body: |
      branches = Splits.size
      if NanPasses == none: NanPasses = expand(i32(0), [branches])
      sizes = [Children.shape[0], Features.size, Modes.size, NanPasses.size]
      check sizes == ones(4) * branches, "the lists of the nodes differ in length"
      check max(reduce_max(Children)[], reduce_max(Roots)[]) < branches, "a node does not exist"
      if branches == 0: return [expand(reshape(~Roots, [Roots.size, 1]), [X.shape[0], Roots.size, 1])]
      check reduce_min(Features)[] >= 0 and reduce_max(Features)[] < X.shape[1], "a node tests a feature that the input does not have"
      least_mode, most_mode, largest_split = reduce_min(Modes)[], reduce_max(Modes)[], reduce_max(Splits)[]
      check least_mode >= 0 and most_mode <= 6, "a node has an unknown mode"
      if most_mode <= 3 and largest_split == largest_split:
        return find_leaves_by_order(X, Roots, Children, Features, Modes, Splits, NanPasses)
      used = [mode for mode in 7 if reduce_max(i32(Modes == mode))[] > 0]
      minds_nan = reduce_max(NanPasses != 0)[]
      def follow(branch, n):
        x, split = X.at([n, Features[branch]]), Splits[branch]
        def test(mode):
          if mode == 6: return is_member(branch, x)
          return [x <= split, x < split, x >= split, x > split, x == split, x != split][mode]
        passed = any([test(mode) & (len(used) == 1 or Modes[branch] == mode) for mode of used])
        return Children[branch, i64(passed | (x != x) & (NanPasses[branch] != 0) if minds_nan else passed)]
      return [walk_trees(Roots, X.shape[0], branches, follow)]
    examples:
      - |
        def in_stump(X): return find_leaves(X, i32[0], i32[[-1, -2]], i32[0], i32[4], f32[2])[0]
        in_stump(f32[[1], [2]]) -> i32[[[0]], [[1]]]

  - op: tally_leaves
    internal: true
    doc: >
      The "SUM", "AVERAGE", "MIN" or "MAX" of each row's votes for each target, or 0 for none. A vote is a weight
      for a target, and counts for the rows that reach its owner, unless that is negative.
    sig: (i32 Owners, i32 Targets, T Weights, i32... Reached; int rows, int leaves, int targets, str aggregate) -> T
    body: |
      check aggregate in ["SUM", "AVERAGE", "MIN", "MAX"], "unknown aggregate function '", aggregate, "'"
      trees, votes = Reached[0].shape[1], Weights.size
      check Owners.size == votes and Targets.size == votes, "the lists of the weights differ in length"
      check reduce_min(Targets)[] >= 0 and reduce_max(Targets)[] < targets, "a weight is for a target that does not exist"
      how = "min" if aggregate == "MIN" else ("max" if aggregate == "MAX" else "add")
      def each_row(visit):
        first = 0
        for Leaves of Reached:
          blocks, width = Leaves.shape[0], Leaves.shape[2]
          check i64(reduce_max(u32(Leaves))[]) < leaves, "a tree has a cycle, or a leaf that does not exist"
          kernel n in max(min(blocks * width, rows - first), 0):
            def leaf(tree): return i64(min(u32(Leaves[n // width, tree, n % width]), leaves - 1))
            visit(max(min(first + n, rows - 1), 0), leaf)
          first += blocks * width
      if how == "add" and leaves * targets <= 16 * votes:
        Table, Scores = buffer(T, [leaves * targets], 0), buffer(T, [rows, targets])
        Counted[v in votes] = where(Owners[v] >= 0, Weights[v], 0)
        Places[v in votes] = where(Owners[v] >= 0, i64(Owners[v]) * targets + i64(Targets[v]), 0)
        kernel:
          for v in votes: Table[max(min(Places[v], Table.size - 1), 0)] += Counted[v]
        def add_up(n, leaf):
          kernel t in targets: Scores[n, t] = T(sum(tree in trees: f64(Table[leaf(tree) * targets + t])))
        each_row(add_up)
      else:
        Head, Next = buffer(i32, [leaves], votes), buffer(i32, [votes], votes)  # each leaf's votes, as a list
        kernel:
          for v in votes:
            if Owners[v] >= 0:
              Next[v] = Head[Owners[v]]
              Head[Owners[v]] = i32(v)
        def updates(merge):
          def cast_votes(n, leaf):
            for tree in trees:
              var vote = Head[leaf(tree)]
              while vote < votes:
                merge([n, Targets[vote]], Weights[vote])
                vote = Next[vote]
          each_row(cast_votes)
        start = inf if how == "min" else (-inf if how == "max" else 0.0)
        Scores = accumulate(expand(T(start), [rows, targets]), how, trees, updates)
        if how != "add": Scores = where(Scores == start, 0, Scores)
      return Scores / trees if aggregate == "AVERAGE" else Scores
    examples:
      - tally_leaves(i32[0, 1], i32[1, 1], f32[2, 4], i32[[[0], [1]]], rows=1, leaves=2, targets=2, aggregate="AVERAGE")
        -> f32[[0, 3]]
