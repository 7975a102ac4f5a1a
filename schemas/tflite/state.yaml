# Control flow, and the ops that keep a state. Each variable is an input, and its new value an output.
version: 1
dialect: tflite
ops:
  - op: IF
    doc: The outputs of one of two subgraphs, on the other inputs.
    sig: (B condition, tensor... inputs; graph then_branch, graph else_branch) -> tensor...
    types: {B: [bool]}
    like: |
      def taken(): return then_branch(inputs)
      def other(): return else_branch(inputs)
      return onnx.If(condition, taken, other)
    body: |
      if condition: return then_branch(inputs)
      return else_branch(inputs)
    examples:
      - |
        def twice(x): return 2 * x
        IF(bool(false), f32[-3], then_branch=twice, else_branch=abs) -> f32[3]

  - op: WHILE
    doc: >-
      Replaces the inputs with what `body` makes of them, for as long as `condition` of them holds. Those
      whose numbers are in `fixed` must keep their shapes.
    sig: (tensor... State; graph condition, graph body, ints fixed=[]) -> tensor...
    like: |
      def step(t, going, value): return [condition(body(value)), body(value)]
      return onnx.Loop(none, condition(State)[0], State, body=step) if len(State) == 1 else none
    body: |
      def holds(Values): return reshape(condition(Values)[0], [])
      def kept(New, Old):
        check New.rank == Old.rank and all(New.shape == Old.shape), "a step changes the shape ", Old.shape, " to ", New.shape
        Y[i in Old.shape] = New.at(i)
        return Y
      Going = holds(State)
      loop t in none carry Going, State while Going:
        Next = body(State)
        State = [kept(Next[j], State[j]) if j in fixed else Next[j] for j in len(Next)]
        Going = holds(State)
      return State
    examples:
      - |
        def small(x): return x < 10
        def twice(x): return 2 * x
        WHILE(i32(3), condition=small, body=twice) -> i32(12)

  - op: FLIP_BITS
    doc: >-
      x with the bits of the mask flipped. No file has this op: the reader puts it around a variable that does
      not start as zeros.
    sig: (T x, T? mask) -> T
    body: |
      if mask == none: return x
      Bits = u64 if T.bits == 64 else u32 if T.bits == 32 else u16 if T.bits == 16 else u8
      return bitcast(bitcast(x, Bits) ^ bitcast(mask, Bits), T)
    examples:
      - FLIP_BITS(f32[0, 1.5], f32(1.5)) -> f32[1.5, 0]

  - op: activate_any
    internal: true
    doc: A fused activation of floats, which may also be "TANH".
    sig: (f32 x; str activation) -> f32
    body: return tanh(x) if activation == "TANH" else tflite.activate(x, activation)
    examples:
      - activate_any(f32[1], "TANH") -> f32[0.76159]

  - op: SVDF
    doc: >-
      Each filter projects x to one number, and correlates the last few of those with its row of `w_time`.
      Each unit adds up `rank` filters. Gives the units and the new memory. `x_grid` has the grid of each input.
    sig: (T x, T w_feature, M w_time, B? bias, M memory; int rank, str activation="NONE", floats? x_grid, floats? y_grid) -> (T, M)
    types: {T: [f32, i8], M: [f32, i16], B: [f32, i32]}
    body: |
      check x.rank == 2 and w_time.rank == 2 and rank > 0 and w_time.shape[0] % rank == 0, "the filters do not form units of rank ", rank
      batch, filters, length = x.shape[0], w_time.shape[0], w_time.shape[1]
      def scale(j): return f64(tflite.grid(x_grid[2 * j:2 * j + 2]))
      if T == f32: New = project(x, w_feature)
      else: New = M(tflite.clamp_to(tflite.rescale(project(i32(x) - i32(x_grid[1]), i32(w_feature)), scale(0) * scale(1) / scale(4)), M))
      Past = concat(slice(reshape(memory, [batch, filters, length]), 2, 1), unsqueeze(New, [2]), axis=2)
      Wide = f32 if T == f32 else i32
      Units[n in batch, u in filters // rank] = sum(r in rank, t in length: Wide(Past[n, u * rank + r, t]) * Wide(w_time[u * rank + r, t]))
      if bias != none: Units = Units + bias
      if T == f32: return tflite.activate_any(Units, activation), reshape(Past, memory.shape)
      return tflite.settle(tflite.rescale(Units, scale(4) * scale(2) / f64(tflite.grid(y_grid))), T, y_grid), reshape(Past, memory.shape)
    examples:
      - SVDF(f32[[1, 2]], f32[[1, 1]], f32[[10, 1]], f32[100], f32[[7, 5]], rank=1) -> f32[[153]], f32[[5, 3]]

  - op: gate_sigmoid
    internal: true
    doc: The sigmoid, as a fraction of 16 bits, of a number with 3 bits before its point.
    sig: (i32 x) -> i32
    elementwise: true
    body: |
      y = tflite.shift_saturating(tflite.two_over_one_plus(tflite.exp_of_negative(-abs(x), 3, 16), 16), 1, 16)
      return where(x == 0, 16384, where(x > 0, y, 32767 - y))
    examples:
      - gate_sigmoid(i32[0, 4096]) >> 5 -> i32[512, 748]

  - op: gate_tanh
    internal: true
    doc: The hyperbolic tangent, as a fraction of 16 bits, of a number with `whole` bits before its point.
    sig: (i32 x; int whole) -> i32
    elementwise: true
    body: |
      y = tflite.shift_saturating(tflite.two_over_one_plus(tflite.exp_of_negative(-abs(x), whole + 1, 16), 16) - 8192, 2, 16)
      return where(x == 0, 0, where(x > 0, y, -y))
    examples:
      - gate_tanh(i32[0, 4096], 3) >> 8 -> i32[0, 97]

  - op: UNIDIRECTIONAL_SEQUENCE_LSTM
    doc: >-
      An LSTM along x, which is [batch, time, input] unless it is `time_major`. The gates come in the order
      input, forget, cell, output; with no input gate, that is 1 less the forget gate. Gives each step's
      output, and then the new `h` and `c`. Quantised gates are computed in 16 bits. `x_grid` has the grid
      of each input, and `t_grid` those of the file's intermediates. Layer normalisation is not supported.
    sig: >-
      (T x, U? w_i, U w_f, U w_c, U w_o, U? r_i, U r_f, U r_c, U r_o, P? peep_i, P? peep_f, P? peep_o,
      B? b_i, B b_f, B b_c, B b_o, U? w_proj, B? b_proj, T h, C c, N? norm_i, N? norm_f, N? norm_c, N? norm_o;
      str activation="TANH", float cell_clip=0.0, float proj_clip=0.0, bool time_major=false, floats? x_grid,
      floats? y_grid, floats? t_grid) -> (T, T, C)
    types: {T: [f32, i8], U: [f32, i8], P: [f32, i8, i16], B: [f32, i32], C: [f32, i16]}
    like: |
      if w_i == none or peep_f != none or w_proj != none or norm_f != none or activation != "TANH": return none
      W, R = stack(concat(w_i, w_o, w_f, w_c)), stack(concat(r_i, r_o, r_f, r_c))
      Bias = concat(b_i, b_o, b_f, b_c)
      return squeeze(onnx.LSTM(x, W, R, stack(concat(Bias, 0 * Bias)), none, unsqueeze(h, [1]), unsqueeze(c, [1]), layout=1), [2])
    body: |
      check norm_f == none, "layer normalisation is not supported"
      check x.rank == 3 and r_f.rank == 2, "x must have rank 3, and the weights rank 2"
      X = x if time_major else transpose(x, [1, 0, 2])
      def scale(j): return tflite.grid(x_grid[2 * j:2 * j + 2])
      def zero(j): return i32(x_grid[2 * j + 1])
      def clip(V, limit): return min(max(V, -limit), limit) if limit > 0 else V
      def real(W, j): return W if W.type == f32 else f32(W) * scale(j)
      def saturated(V): return tflite.clamp_to(V, i16)
      gates = [1, 2, 3] if w_i == none else [0, 1, 2, 3]
      W, R, Peep, Bias = [w_i, w_f, w_c, w_o], [r_i, r_f, r_c, r_o], [peep_i, peep_f, none, peep_o], [b_i, b_f, b_c, b_o]
      def peep_at(g): return 9 + min(g, 2)

      def real_input(g): return project(X, real(W[g], 1 + g), Bias[g])
      def real_step(Input, H, Cell):
        def gate(g, Now):
          Sum = Input(g) + project(H, real(R[g], 5 + g))
          return Sum if Peep[g] == none else Sum + real(Peep[g], peep_at(g)) * Now
        Forget = sigmoid(gate(1, Cell))
        Admit = 1 - Forget if w_i == none else sigmoid(gate(0, Cell))
        Next = clip(Forget * Cell + Admit * tflite.activate_any(gate(2, Cell), activation), cell_clip)
        Hidden = sigmoid(gate(3, Next)) * tflite.activate_any(Next, activation)
        return Hidden if w_proj == none else clip(project(Hidden, real(w_proj, 16), b_proj), proj_clip), Next

      def fixed_input(g): return i16(saturated(tflite.rescale(project(i32(X) - zero(0), i32(W[g]), Bias[g]), scale(1 + g) * scale(0) * 4096)))
      def fixed_step(Input, H, Cell):
        whole = 15 + i64(round(libm("log2", scale(19))))
        check 0 <= whole <= 6, "the cell's scale must be from 2^-15 to 2^-9"
        def gate(g, Now):
          Sum = saturated(i32(Input(g)) + tflite.rescale(project(i32(H) - zero(18), i32(R[g])), scale(5 + g) * scale(18) * 4096))
          return Sum if Peep[g] == none else saturated(Sum + tflite.rescale(i32(Peep[g]) * Now, scale(peep_at(g)) * f32(1 << whole) / 8))
        Forget = tflite.gate_sigmoid(gate(1, i32(Cell)))
        Admit = 32767 - Forget if w_i == none else tflite.gate_sigmoid(gate(0, i32(Cell)))
        Added = tflite.shift_rounding(Admit * tflite.gate_tanh(gate(2, none), 3), i32(15 + whole))
        Next = clip(saturated(tflite.shift_rounding(Forget * i32(Cell), 15) + Added), i32(i16(f32(cell_clip) / scale(19))))
        check t_grid != none and len(t_grid) == 10, "a quantised LSTM needs five intermediates"
        hidden_scale, hidden_zero = tflite.grid(t_grid[8:])
        Product = tflite.gate_sigmoid(gate(3, Next)) * tflite.gate_tanh(Next, whole)
        Hidden = tflite.settle(tflite.rescale(Product, 1 / hidden_scale / (1 << 30)), i8, t_grid[8:])
        if w_proj == none: return Hidden, i16(Next)
        Steps = tflite.rescale(project(i32(Hidden) - hidden_zero, i32(w_proj), b_proj), scale(16) * hidden_scale / scale(18))
        return clip(tflite.settle(Steps, i8, x_grid[36:38]), i8(f32(proj_clip) / tflite.grid(y_grid))), i16(Next)

      Inputs = [(real_input if T == f32 else fixed_input)(g) for g of gates]
      H, Cell = reshape(h, [X.shape[1], r_f.shape[1]]), reshape(c, [X.shape[1], r_f.shape[0]])
      Y = loop t in X.shape[0] carry H, Cell:
        def input_to(g):
          All = Inputs[g - gates[0]]
          Now[n in X.shape[1], j in r_f.shape[0]] = All[t, n, j]
          return Now
        H, Cell = (real_step if T == f32 else fixed_step)(input_to, H, Cell)
        yield H
      return Y if time_major else transpose(Y, [1, 0, 2]), reshape(H, h.shape), reshape(Cell, c.shape)
    examples:
      - |
        UNIDIRECTIONAL_SEQUENCE_LSTM(f32[[[1]]], none, f32[[0]], f32[[1]], f32[[0]], none, f32[[0]], f32[[0]], f32[[0]],
            none, none, none, none, f32[0], f32[0], f32[0], none, none, f32[[0]], f32[[2]],
            activation="RELU") -> f32[[[0.75]]], f32[[0.75]], f32[[1.5]]
      - |
        UNIDIRECTIONAL_SEQUENCE_LSTM(f32[[[1]]], f32[[0]], f32[[0]], f32[[1]], f32[[0]], f32[[0]], f32[[0]], f32[[0]], f32[[0]],
            none, none, none, f32[0], f32[0], f32[0], f32[0], none, none, f32[[0]], f32[[2]]) -> f32[[[0.440565]]]
