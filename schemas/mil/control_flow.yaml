# Core ML's branches and loops, and the lists that loops fill. A list is a tensor with an axis for its items.
version: 1
dialect: mil
ops:
  - op: cond
    doc: The outputs of one of two blocks.
    sig: (B pred; graph true_block, graph false_block) -> any...
    types: {B: [bool]}
    body: |
      if pred: return true_block()
      return false_block()
    examples:
      - |
        def yes(): return f32[1]
        def no(): return f32[2]
        cond(bool(false), true_block=yes, false_block=no) -> f32[2]

  - op: while_loop
    doc: Replaces the values by what `body` makes of them, for as long as `condition` holds of them.
    sig: (any... loop_vars; graph condition, graph body) -> any...
    body: |
      Going = reshape(condition(loop_vars)[0], [])
      loop step in none carry Going, loop_vars while Going:
        loop_vars = body(loop_vars)
        Going = reshape(condition(loop_vars)[0], [])
      return loop_vars
    examples:
      - |
        def is_small(X): return X < 10
        def twice(X): return 2 * X
        while_loop(f32[3], condition=is_small, body=twice) -> f32[12]

  - op: make_list
    doc: >-
      A list of zeros. Its length stays as it is: writing past the end is an error.
    sig: (int... elem_shape; int init_length=1, bool dynamic_length=true, str dtype="fp32") -> tensor
    body: return expand(mil.cast(f32(0), dtype), [init_length, elem_shape])
    examples:
      - make_list(1, init_length=2) -> f32[[0], [0]]

  - op: list_length
    doc: The number of items in a list.
    sig: (T ls) -> i32
    body: return i32(ls.shape[0])
    examples:
      - list_length(f32[[1], [2]]) -> i32(2)

  - op: list_read
    doc: One item of a list.
    sig: (T ls, Index index) -> T
    body: return gather(ls, reshape(index, []))
    examples:
      - list_read(f32[[1], [2]], i32(1)) -> f32[2]

  - op: list_gather
    doc: Some items of a list, stacked.
    sig: (T ls, Index indices) -> T
    body: return gather(ls, indices)
    examples:
      - list_gather(f32[[1], [2]], i32[1, 0]) -> f32[[2], [1]]

  - op: list_write
    doc: A list with one item replaced.
    sig: (T ls, Index index, T value) -> T
    body: return mil.list_scatter(ls, reshape(index, [1]), unsqueeze(value, [0]))
    examples:
      - list_write(f32[[1], [2]], i32(1), f32[9]) -> f32[[1], [9]]

  - op: list_scatter
    doc: A list with some items replaced by the slices of `value`.
    sig: (T ls, Index indices, T value) -> T
    body: |
      check i64(indices) < ls.shape[0], "an index is past the end of the list, and lists that grow are not supported"
      return scatter_nd(ls, unsqueeze(indices, [1]), value)
    examples:
      - list_scatter(f32[[1], [2]], i32[1], f32[[9]]) -> f32[[1], [9]]
      - list_scatter(f32[[1]], i32[1], f32[[9]]) -> error "lists that grow"
