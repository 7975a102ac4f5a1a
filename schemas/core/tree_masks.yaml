# Forests of trees with up to 32 leaves, by the method of QuickScorer. A tree's leaves are the bits of a word,
# with the low side of each test first. A key above a bar strikes out the leaves on that test's low side, and the
# first leaf left is the one reached. So all that matters of a key is its rank among the bars of its column, and
# tables give the words of 16 trees at once for each rank. Tests, Order and Starts are those of `sweep_trees`,
# with the low side of each test first in Order.
version: 1
dialect: core
ops:
  - op: number_leaves
    internal: true
    doc: For each branch of Order, its tree and the bits of the leaves on its low side; and each tree's leaves in order.
    sig: (i32 Roots, i32 Tests, i32 Order, i64 Starts) -> (i64, u32, i32)
    body: |
      trees, count = Roots.size, Order.size
      Owner, Low, Leaves = buffer(i64, [count], 0), buffer(u32, [count], 0), buffer(i32, [trees, 32], 0)
      Below, Widths, First = buffer(i64, [count, 2], 0), buffer(i64, [count, 2], 1), buffer(i64, [count], 0)
      kernel:
        for tree in trees:
          start, end = Starts[tree], Starts[tree + 1]
          def link(k, side): return Tests.at([Order.at([k]), 2 + side])
          Leaves[tree, 0] = ~Roots[tree]
          var next = start + 1
          for i in end - start:
            Owner[start + i] = tree
            for side of range(2):
              if link(start + i, side) >= 0:
                Below[start + i, side] = next
                next += 1
          for i in end - start:
            k = end - 1 - i
            for side of range(2):
              if link(k, side) >= 0: Widths[k, side] = Widths[Below[k, side], 0] + Widths[Below[k, side], 1]
          for i in end - start:
            k = start + i
            Low[k] = u32(((1 << Widths[k, 0]) - 1) << First[k])
            for side of range(2):
              place = First[k] + side * Widths[k, 0]
              if link(k, side) >= 0: First[Below[k, side]] = place
              else: Leaves[tree, place] = ~link(k, side)
      return Owner, Low, Leaves
    examples:
      - number_leaves(i32[0], i32[[0, 5, 1, -1], [0, 2, -2, -3]], i32[0, 1], i64[0, 2])
        -> i64[0, 0], u32[3, 1]

  - op: mask_trees
    internal: true
    doc: >
      The leaves that rows reach. Keys is [row, column], with the highest i32 for NaN. Each branch has an entry in
      Columns, which replaces that in Tests, and in NanIsHigh. Order has no entry past the last of Starts.
    sig: (i32 Keys, i32 Columns, i32 NanIsHigh, i32 Roots, i32 Tests, i32 Order, i64 Starts) -> i32
    body: |
      rows, columns, trees, count = Keys.shape[0], Keys.shape[1], Roots.size, Order.size
      width = min(trees, 16)
      groups = (trees + width - 1) // width
      Owner, Low, Leaves = number_leaves(Roots, Tests, Order, Starts)
      Places[k in count] = (i64(Columns.at([Order[k]])) << 32) + i64(Tests.at([Order[k], 1]))
      Sorted = argsort(Places)

      # Rank 0, like row 0 of Words, strikes out nothing. The next ranks are for NaN, one to a column, as are the last
      # rows of Words. Then a column has a rank for the keys below all its bars, and one for each distinct bar.
      most_ranks, words = count + 1 + 2 * columns, count + 1 + columns * groups
      Words, WordOf = buffer(u32, [words, width], u32.highest), buffer(u16, [most_ranks, groups], 0)
      AllBars, Lowest, Highest = buffer(i32, [most_ranks], 0), buffer(i32, [columns], 0), buffer(i32, [columns], 0)
      kernel:
        def strike(word, k): Words[word, Owner[k] % width] = Words[word, Owner[k] % width] & ~Low[k]
        var rank = columns
        var last = -1
        for s in count:
          k = Sorted[s]
          column, bar = i64(Columns[Order[k]]), Tests[Order[k], 1]
          is_first, group = column != last, Owner[k] // width
          if is_first:
            rank += 1
            Lowest[column] = i32(rank)
          if is_first or bar != AllBars[rank]:
            rank += 1
            AllBars[rank] = bar
            for g in groups: WordOf[rank, g] = WordOf[rank - 1, g]
          for lane in width: Words[s + 1, lane] = Words[i64(WordOf[rank, group]), lane]
          strike(s + 1, k)
          WordOf[rank, group] = u16(s + 1)
          if NanIsHigh[Order[k]] != 0:
            WordOf[column + 1, group] = u16(count + 1 + column * groups + group)
            strike(i64(WordOf[column + 1, group]), k)
          Highest[column] = i32(rank)
          last = column
      Bars[r in i64(reduce_max(Highest)[]) + 1] = AllBars.at([r])
      ranks, most_bars = Bars.size, i64(reduce_max(Highest - Lowest)[])
      Table[r in ranks, g in groups] = WordOf.at([r, g])

      def search(key, column):
        rank = Lowest[column]
        for step of [1 << (15 - bit) for bit in 16 if 1 << (15 - bit) <= most_bars]:
          further = min(rank + step, Highest[column])
          rank = where(key > Bars[i64(min(u32(further), u32(ranks - 1)))], further, rank)
        return where(key == i32.highest, i32(column + 1), rank)
      Ranks[n in rows, column in columns] = search(Keys[n, column], column)
      Left = buffer(u32, [rows, groups, width])
      rounds = (groups + 6) // 7  # so that the groups of a round fit the registers, and share each rank
      abreast = (groups + rounds - 1) // rounds
      kernel n in rows:
        for turn in rounds:
          first = min(turn * abreast, groups - abreast)
          kernel lane in width:
            var left = [u32(u32.highest) for g in abreast]
            for column in columns:
              rank = min(i64(u32(Ranks[n, column])), ranks - 1)
              left = [left[g] & Words[min(i64(Table[rank, first + g]), Words.shape[0] - 1), lane] for g in abreast]
            for g of range(abreast): Left[n, first + g, lane] = left[g]
      Flat = reshape(Left, [rows, groups * width])
      def first_bit(word): return ((bitcast(f32(i32(word & (0 - word))), i32) >> 23) + 1) & 31  # by its exponent
      Reached[n in rows, tree in trees, r in 1] = Leaves[tree, i64(first_bit(Flat.at([n, tree])))]
      return Reached
    examples:
      - mask_trees(i32[[6], [2], [5], [i32.highest]], i32[0, 0], i32[0, 1], i32[0], i32[[0, 5, 1, -1], [0, 2, -2, -3]], i32[0, 1], i64[0, 2])
        -> i32[[[0]], [[1]], [[2]], [[2]]]
