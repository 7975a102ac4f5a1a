# Packed sequences, whose length may be found at run time. `data` holds the elements of each tensor in a row, and
# `table` has a row for each: where it starts, and its shape. Every size lies between those of `least` and `most`.
# Nothing is ever taken out of `data`, so that a loop can keep it in place.
version: 1
dialect: core
ops:
  - op: stays_listed
    doc: Whether so many tensors, or steps of a loop, are few enough to be written out.
    internal: true
    sig: (int count) -> bool
    body: return known(count) and count <= 256
    examples:
      - i64[1 if stays_listed(257) else 0] -> i64[0]

  - op: as_number
    doc: The one element of a tensor, which is a constant if the inputs that decide it may be bound.
    internal: true
    sig: (int n) -> int
    body: return n
    examples:
      - i64[as_number(i64[7])] -> i64[7]

  - op: pack_sequence
    doc: The same sequence, packed.
    internal: true
    sig: (seq S) -> seq
    body: |
      if S.is_packed: return S
      Items = elements(S)
      check len(Items) > 0, "the sequence is empty"
      rank = Items[0].rank
      for X of Items: check_item_rank(X, rank)
      starts = [0, running_totals([X.size for X of Items])]
      Table = reshape(i64[[[starts[k], Items[k].shape] for k in len(Items)]], [len(Items), rank + 1])
      least = [min([X.shape[a] for X of Items]) for a in rank]
      most = [max([X.shape[a] for X of Items]) for a in rank]
      return packed(concat([reshape(X, [X.size]) for X of Items]), Table, least, most)
    examples:
      - pack_sequence(sequence([f32[1], f32[2, 3]])).table -> i64[[0, 1], [1, 2]]

  - op: check_item_rank
    doc: X, which must have the rank of the other tensors in a packed sequence.
    internal: true
    sig: (T X, int rank) -> T
    body: |
      if X.rank != rank:
        refuse("a sequence whose length or order is found at run time cannot hold both rank ", rank, " and rank ", X.rank)
      return X
    examples:
      - check_item_rank(f32[1], 2) -> error "both rank 2 and rank 1"

  - op: unpack_sequence
    doc: The tensors of a packed sequence, whose length must be known.
    internal: true
    sig: (seq S) -> tensor...
    body: return [sequence_item(S, k) for k in len(S)]
    examples:
      - unpack_sequence(pack_sequence(sequence([f32[1], f32[2, 3]]))) -> f32[1], f32[2, 3]

  - op: may_be_ragged
    doc: Whether the tensors of a packed sequence may differ in the size of an axis.
    internal: true
    sig: (seq S, int axis) -> bool
    body: return not known(S.most[axis] - S.least[axis]) or S.most[axis] != S.least[axis]
    examples:
      - i64[1 if may_be_ragged(pack_sequence(sequence([f32[1], f32[2, 3]])), 0) else 0] -> i64[1]

  - op: item_shape
    doc: The shape of the tensor at a position of a packed sequence.
    internal: true
    sig: (seq S, int position) -> ints
    body: |
      def size(a): return dim(S.table.at([position, a + 1]), 0, S.most[a]) if may_be_ragged(S, a) else S.most[a]
      return [size(a) for a in len(S.most)]
    examples:
      - i64[item_shape(pack_sequence(sequence([f32[1], f32[2, 3]])), 1)] -> i64[2]

  - op: sequence_item
    doc: The tensor at a position, which must exist.
    internal: true
    sig: (seq S, int position) -> tensor
    body: |
      if not S.is_packed and known(position): return elements(S)[position]
      S = pack_sequence(S)
      shape = item_shape(S, position)
      Y[i in shape] = S.data.at([S.table.at([position, 0]) + ravel(i, shape)])
      return Y
    examples:
      - sequence_item(pack_sequence(sequence([f32[1], f32[2, 3]])), 1) -> f32[2, 3]

  - op: insert_item
    doc: A packed sequence with X before a position, or else at its end.
    internal: true
    sig: (seq S, T X, int? position) -> seq
    body: |
      check_item_rank(X, len(S.most))
      check T == S.data.type, "a sequence of ", S.data.type, " cannot hold ", T
      Row = reshape(i64[S.data.size, X.shape], [1, X.rank + 1])
      if position == none:
        Table = append(S.table, Row)
      else:
        Table[k in len(S) + 1, c in X.rank + 1] = Row[0, c] if k == position else S.table.at([k - (k > position), c])
      return packed(append(S.data, reshape(X, [X.size])), Table, min(S.least, X.shape), max(S.most, X.shape))
    examples:
      - insert_item(pack_sequence(sequence([f32[1]])), f32[2, 3], 0).table -> i64[[1, 2], [0, 1]]

  - op: erase_item
    doc: A packed sequence without the tensor at a position, which must exist.
    internal: true
    sig: (seq S, int position) -> seq
    body: |
      Table[k in max(len(S) - 1, 0), c in len(S.most) + 1] = S.table.at([k + (k >= position), c])
      return packed(S.data, Table, S.least, S.most)
    examples:
      - erase_item(pack_sequence(sequence([f32[1], f32[2, 3]])), 0).table -> i64[[1, 2]]

  - op: join_items
    doc: Joins the tensors of a packed sequence along an axis, which is a new one with `new_axis`.
    internal: true
    sig: (seq S, int axis, bool new_axis) -> tensor
    body: |
      count, rank = len(S), len(S.most)
      check count > 0, "there is nothing to join"
      a = resolve_axis(axis, rank + new_axis)
      shape = item_shape(S, 0)
      for b in rank:
        if may_be_ragged(S, b) and (new_axis or b != a):
          Agrees[k in count] = S.table[k, b + 1] == shape[b]
          check Agrees, "cannot join tensors that differ in the size of axis ", b
      outer, inner = shape[:a], shape[a if new_axis else a + 1:]
      def element(k, size, p, j, s): return S.data.at([S.table.at([k, 0]) + ravel([p, j, s], [outer, size, inner])])
      if new_axis or not may_be_ragged(S, a):
        size = 1 if new_axis else shape[a]
        Y[p in outer, k in count, j in size, s in inner] = element(k, size, p, j, s)
        return reshape(Y, [outer, count * size, inner])

      Total[] = sum(k in count: S.table[k, a + 1])
      total = dim(Total[], 0, count * S.most[a])
      Sources = buffer(i64, [total, 2])  # a tensor, and a position within it
      kernel:
        var filled = 0
        for k in count:
          for j in S.table[k, a + 1]:
            Sources[filled, 0] = k
            Sources[filled, 1] = j
            filled += 1
      Y[p in outer, i in total, s in inner] = element(Sources[i, 0], S.table.at([Sources[i, 0], a + 1]), p, Sources[i, 1], s)
      return Y
    examples:
      - join_items(pack_sequence(sequence([f32[[1], [2]], f32[[3, 4], [5, 6]]])), 1, false) -> f32[[1, 3, 4], [2, 5, 6]]
      - join_items(pack_sequence(sequence([f32[1], f32[2, 3]])), 0, true) -> error "differ in the size"

  - op: slices_as_sequence
    doc: A packed sequence with a tensor for each position along the first axis.
    internal: true
    sig: (T X) -> seq
    body: |
      shape = X.shape[1:]
      Table[k in X.shape[0], c in X.rank] = [k * product(shape), shape][c]
      return packed(reshape(X, [X.size]), Table, shape, shape)
    examples:
      - slices_as_sequence(f32[[1, 2], [3, 4]]).table -> i64[[0, 2], [2, 2]]

  - op: parts_as_sequence
    doc: A packed sequence of the parts of an axis, which have these sizes.
    internal: true
    sig: (T X, i64 Sizes, int axis) -> seq
    body: |
      a = resolve_axis(axis, X.rank)
      outer, n, inner, count = X.shape[:a], X.shape[a], X.shape[a+1:], Sizes.shape[0]
      Total[] = sum(k in count: Sizes[k])
      Fits[k in count] = 0 <= Sizes[k] and Sizes[k] <= n and Total[] == n
      check Fits, "the sizes of the parts do not add up to ", n
      Starts = scan(Sizes, 0, exclusive=true)
      Table[k in count, c in X.rank + 1] = [Starts[k] * product([outer, inner]), i64(outer), Sizes[k], i64(inner)][c]
      Data = buffer(T, [X.size])
      kernel k in count:
        for p in outer:
          for j in Sizes[k]:
            for s in inner:
              Data[Table[k, 0] + ravel([p, j, s], [outer, Sizes[k], inner])] = X[p, Starts[k] + j, s]
      return packed(Data, Table, [outer, 0, inner], X.shape)
    examples:
      - parts_as_sequence(f32[[1, 2, 3], [4, 5, 6]], i64[1, 2], 1).data -> f32[1, 4, 2, 3, 5, 6]
