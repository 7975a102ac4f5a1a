# TensorFlow's calls, branches and loops, and the lists of tensors that loops read and fill.
version: 1
dialect: ge
ops:
  - op: PartitionedCall
    doc: The results of a function.
    sig: (any... inputs; graph f) -> any...
    body: return f(inputs)
    examples:
      - |
        def twice(x): return 2 * x
        PartitionedCall(f32[3], f=twice) -> f32[6]

  - op: truth
    doc: A scalar is true unless it is zero, and any other tensor unless it is empty.
    internal: true
    sig: (T x) -> B
    types: {B: [bool]}
    body: return x != T(0) if x.rank == 0 else expand(x.size > 0, [])

  - op: If
    doc: The results of one of two functions, on the other inputs.
    sig: (tensor condition, any... inputs; graph then_branch, graph else_branch) -> any...
    body: |
      if ge.truth(condition): return then_branch(inputs)
      return else_branch(inputs)
    examples:
      - |
        def twice(x): return 2 * x
        If(i32(0), f32[-3], then_branch=twice, else_branch=abs) -> f32[3]

  - op: While
    doc: >-
      Replaces the inputs with what `body` makes of them, for as long as `cond` of them holds. `unchanged` lists
      those that `body` hands on as they are, so that weights stay constants.
    sig: (any... inputs; graph cond, graph body, ints unchanged=[]) -> any...
    body: |
      count = len(inputs)
      changing = [i for i in count if i not in unchanged]
      def whole(State): return [State[find(changing, i)] if i in changing else inputs[i] for i in count]
      def step(State):
        Results = [body(whole(State))]
        check len(Results) == count, "the body gives ", len(Results), " values for ", count
        return [Results[i] for i of changing]
      def holds(State): return ge.truth([cond(whole(State))][0])
      State = [inputs[i] for i of changing]
      Going = holds(State)
      blanks = [i for i in len(State) if kind(State[i]) == "sequence"]
      if len(blanks) > 0:
        # A trial step shows the shape that each blank list takes. Nothing reads it, so it is pruned.
        Trials = loop t in 1 while Going:
          Next = step(State)
          yield [Next[i] if kind(Next[i]) == "tensor" else expand(false, []) for i of blanks]
        for j in len(blanks):
          if Trials[j].rank > 1: State[blanks[j]] = expand(Trials[j].type(0), Trials[j].shape[1:])
      loop t in none carry Going, State while Going:
        State = step(State)
        Going = holds(State)
      return whole(State)
    examples:
      - |
        def small(x, factor): return x < 10
        def grow(x, factor): return [x * factor, factor]
        While(i32(3), i32(2), cond=small, body=grow, unchanged=[1]) -> i32(12), i32(2)

  - op: TensorListReserve
    doc: >-
      A blank list of `count` tensors of zeros, whose shape may be left to the first that is written. From then on,
      a list is one tensor with its items along the first axis.
    sig: (Index element_shape, int count; type element_dtype) -> seq
    body: return sequence([ge.blank(element_dtype, [count]), element_shape])
    examples:
      - ge.TensorListStack(TensorListReserve(i32[1], 2, element_dtype=f32), i32(-1)) -> f32[[0], [0]]

  - op: list_items
    doc: The items of a list as one tensor. If it is blank, they have the sizes that it or `shape` gives.
    internal: true
    sig: (any list, Index shape) -> tensor
    body: |
      if kind(list) == "tensor": return list
      Zeros, Reserved = elements(list)
      check Reserved.rank == 1 or shape.rank == 1, "the list is read before its items have a shape"
      Sizes = max(i64(Reserved), i64(shape))
      return ge.blank(Zeros.type, [Zeros.size, elements(Sizes)])

  - op: TensorListFromTensor
    doc: The list of the slices of x along its first axis.
    sig: (T x, Index element_shape; type? element_dtype) -> T
    body: |
      check x.rank >= 1, "a scalar has no slices"
      return x
    examples:
      - TensorListFromTensor(f32[1, 2], i32(-1)) -> f32[1, 2]

  - op: TensorListStack
    doc: The items of a list along a new first axis.
    sig: (any list, Index element_shape; type? element_dtype, int num_elements=-1) -> tensor
    body: |
      Items = ge.list_items(list, element_shape)
      check num_elements == -1 or Items.shape[0] == num_elements, "the list has ", Items.shape[0], " items, not ", num_elements
      return Items
    examples:
      - TensorListStack(f32[1, 2], i32(-1), num_elements=2) -> f32[1, 2]

  - op: TensorListLength
    doc: The number of items in a list.
    sig: (any list) -> i32
    body: return expand(i32((list if kind(list) == "tensor" else elements(list)[0]).shape[0]), [])
    examples:
      - TensorListLength(f32[5, 6]) -> i32(2)

  - op: TensorListGetItem
    doc: One item of a list.
    sig: (any list, i32 index, Index element_shape; type? element_dtype) -> tensor
    body: |
      Items, Place = ge.list_items(list, element_shape), reshape(index, [])
      Y[s in Items.shape[1:]] = Items[Place[], s]
      return Y
    examples:
      - TensorListGetItem(f32[[1], [2]], i32(1), i32(-1)) -> f32[2]
      - TensorListGetItem(f32[[1], [2]], i32(2), i32(-1)) -> error "out of range"

  - op: TensorListSetItem
    doc: A list with one item replaced. All its items must have one shape.
    sig: (any list, i32 index, T item; type? element_dtype) -> T
    body: |
      Items = list if kind(list) == "tensor" else expand(T(0), [elements(list)[0].size, item.shape])
      check Items.shape[1:] == item.shape, "the list holds items of shape ", Items.shape[1:], ", not ", item.shape
      if T == string: return ge.merge_slices(Items, reshape(index, [1]), item, "none")
      return with_row(Items, index, item)
    examples:
      - TensorListSetItem(ge.TensorListReserve(i32(-1), 2, element_dtype=f32), i32(1), f32[7]) -> f32[[0], [7]]
      - TensorListSetItem(f32[1, 2], i32(2), f32(7)) -> error "out of range"

  - op: Switch
    unsupported: &lowered it is part of a branch that was taken apart; freeze the graph with lower_control_flow=False
  - op: Merge
    unsupported: *lowered
  - op: _SwitchN
    unsupported: freezing takes tf.switch_case apart; write it with tf.cond
