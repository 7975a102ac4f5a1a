# Recurrent layers, in one direction. X is [time, batch, input]; a state is [batch, hidden]; the
# weights W and R are [gates * hidden, input] and [gates * hidden, hidden]. Each op gives the hidden
# state of every step, and then its last states.
version: 1
dialect: core
ops:
  - op: project
    internal: true
    doc: X times the transpose of W, plus B.
    sig: (T X, T W, T? B) -> T
    body: |
      check W.rank == 2 and W.shape[1] == X.shape[-1], "weights of shape ", W.shape, " do not fit an input of shape ", X.shape
      Y[n in X.shape[:-1], m in W.shape[0]] = sum(k in W.shape[1]: X[n, k] * W[m, k])
      return Y if B == none else Y + B
    examples:
      - project(f32[[1, 2]], f32[[1, 1], [0, 3]], f32[10, 20]) -> f32[[13, 26]]

  - op: recur
    internal: true
    doc: >
      Runs `step(input, states)`, which gives the list of new states, along the first axis of Inputs.
      Gives the first state of every step, and then the last states. Past its length, a row of the
      batch keeps its states and outputs zeros.
    sig: (T Inputs, Index? Lengths, T... States; any step, bool reverse=false) -> T...
    body: |
      steps, batch = Inputs.shape[0], Inputs.shape[1]
      if Lengths != none:
        check Lengths.shape == [batch], "there must be one length for each row of the batch"
        check (Lengths >= 0) & (i64(Lengths) <= steps), "a sequence length is out of range"
      def time(k): return steps - 1 - k if reverse else k
      def is_live(t, n): return Lengths == none or t < i64(Lengths[n])
      Stacked = loop k in steps carry States:
        Input[n in batch, j in Inputs.shape[2]] = Inputs[time(k), n, j]
        Next = step(Input, States)
        for s in len(States):
          New, Old = Next[s], States[s]
          Kept[n in batch, j in Old.shape[1]] = New[n, j] if is_live(time(k), n) else Old[n, j]
          States[s] = Kept
        yield States[0]
      Y[t in steps, n in batch, j in Stacked.shape[2]] = Stacked[time(t), n, j] if is_live(t, n) else 0
      return [Y, States]
    examples:
      - |
        def add(Input, States): return [Input + States[0]]
        recur(f32[[[1]], [[2]], [[4]]], i32[2], f32[[0]], step=add, reverse=true) -> f32[[[3]], [[2]], [[0]]], f32[[3]]

  - op: rnn
    doc: A simple recurrent layer, H = activation(X W' + H R' + B). The activation is tanh by default.
    sig: (T X, T W, T R, T? B, T? H, Index? Lengths; bool reverse=false, any? activation) -> (T, T)
    types: {T: [float]}
    body: |
      H = first_state(X, W, R, H, 1)
      f = tanh if activation == none else activation
      def step(Input, States): return [map(f, Input + project(States[0], R))]
      Results = recur(project(X, W, B), Lengths, H, step=step, reverse=reverse)
      return Results[0], Results[1]
    examples:
      - rnn(f32[[[1]], [[0]]], f32[[1]], f32[[2]]) -> f32[[[0.761594]], [[0.909252]]], f32[[0.909252]]

  - op: first_state
    internal: true
    doc: Checks the shapes of a layer with so many gates, and gives State, or zeros in its absence.
    sig: (T X, T W, T R, T? State; int gates) -> T
    body: |
      check X.rank == 3 and W.rank == 2 and R.rank == 2, "the input needs three axes and the weights two"
      hidden = R.shape[1]
      check W.shape[0] == gates * hidden and R.shape[0] == gates * hidden, "the weights do not hold ", gates, " gates of size ", hidden
      if State == none: return expand(T(0), [X.shape[1], hidden])
      check State.shape == [X.shape[1], hidden], "an initial state has shape ", State.shape, ", not ", [X.shape[1],
          hidden]
      return State
    examples:
      - first_state(f32[[[1], [2]]], f32[[1]], f32[[1]], gates=1) -> f32[[0], [0]]

  - op: gru
    doc: >
      A gated recurrent layer. `order` spells the gates as the weights hold them: z (update), r (reset)
      and h (candidate). B is added to the input's projection and RB to the state's. The reset gate
      scales the state's projection if `linear_before_reset`, and otherwise the state. The functions
      are sigmoid and tanh by default.
    sig: (T X, T W, T R, T? B, T? RB, T? H, Index? Lengths; str order="zrh", bool reverse=false,
          bool linear_before_reset=false, any? gate_activation, any? activation) -> (T, T)
    types: {T: [float]}
    body: |
      H = first_state(X, W, R, H, 3)
      batch, hidden = H.shape
      f = sigmoid if gate_activation == none else gate_activation
      g = tanh if activation == none else activation
      def start(gate): return find(order, gate) * hidden
      def recurrent(State, first, count):
        Rows[m in count, k in hidden] = R[first + m, k]
        if RB == none: return project(State, Rows)
        Bias[m in count] = RB[first + m]
        return project(State, Rows, Bias)
      def step(Input, States):
        Old = States[0]
        # One product serves all the gates that it can.
        first = hidden if order[0] == "h" and not linear_before_reset else 0
        Z = recurrent(Old, first, (3 if linear_before_reset or order[1] == "h" else 2) * hidden)
        def opening(gate, n, j): return f(Input[n, start(gate) + j] + Z[n, start(gate) - first + j])
        if linear_before_reset:
          Memory[n in batch, j in hidden] = opening("r", n, j) * Z[n, start("h") + j]
        else:
          Reset[n in batch, j in hidden] = opening("r", n, j) * Old[n, j]
          Memory = recurrent(Reset, start("h"), hidden)
        def blend(z, candidate, old): return (1 - z) * candidate + z * old
        New[n in batch, j in hidden] = blend(opening("z", n, j), g(Input[n, start("h") + j] + Memory[n, j]), Old[n, j])
        return [New]
      Results = recur(project(X, W, B), Lengths, H, step=step, reverse=reverse)
      return Results[0], Results[1]
    examples:
      - gru(f32[[[1]]], f32[[0], [0], [1]], f32[[0], [0], [2]], H=f32[[1]]) -> f32[[[0.982014]]], f32[[0.982014]]

  - op: lstm
    doc: >
      A long short-term memory layer. `order` spells the gates as the weights hold them: i (input),
      o (output), f (forget) and c (cell). Peepholes has the first three of those, in the same order.
      With `coupled`, the forget gate is one minus the input gate. The functions are sigmoid, tanh and
      tanh by default. `feedback` is applied to the whole hidden state before its product with R.
    sig: (T X, T W, T R, T? B, T? H, T? C, Index? Lengths, T? Peepholes; str order="iofc",
          bool reverse=false, bool coupled=false, any? gate_activation, any? cell_activation,
          any? activation, float? cell_clip, any? feedback) -> (T, T, T)
    types: {T: [float]}
    body: |
      H, C = first_state(X, W, R, H, 4), first_state(X, W, R, C, 4)
      batch, hidden = H.shape
      f = sigmoid if gate_activation == none else gate_activation
      g = tanh if cell_activation == none else cell_activation
      h = tanh if activation == none else activation
      def step(Input, States):
        Z, Old = Input + project(States[0] if feedback == none else feedback(States[0]), R), States[1]
        def total(gate, n, j): return Z[n, find(order, gate) * hidden + j]
        def opening(gate, Cell, n, j):
          if Peepholes == none: return f(total(gate, n, j))
          place = find(order, gate) - (find(order, "c") < find(order, gate))
          return f(total(gate, n, j) + Peepholes[place * hidden + j] * Cell[n, j])
        def cell(n, j):
          admitted = opening("i", Old, n, j)
          kept = 1 - admitted if coupled else opening("f", Old, n, j)
          c = kept * Old[n, j] + admitted * g(total("c", n, j))
          return c if cell_clip == none else min(max(c, -cell_clip), cell_clip)
        Cell[n in batch, j in hidden] = cell(n, j)
        Hidden[n in batch, j in hidden] = opening("o", Cell, n, j) * h(Cell[n, j])
        return [Hidden, Cell]
      Results = recur(project(X, W, B), Lengths, H, C, step=step, reverse=reverse)
      return Results[0], Results[1], Results[2]
    examples:
      - lstm(f32[[[1]]], f32[[0], [0], [0], [1]], f32[[0], [0], [0], [0]])
        -> f32[[[0.1817]]], f32[[0.1817]], f32[[0.380797]]
