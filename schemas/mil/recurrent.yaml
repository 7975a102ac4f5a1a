# Core ML's recurrent layers. x is [time, batch, input]. Each gives the hidden state of every step, or
# of the last alone, and then its last states. A reverse layer gives its steps in the order that they ran.
version: 1
dialect: mil
ops:
  - op: activation_named
    doc: A function that a recurrent layer names.
    internal: true
    sig: (T x; str name) -> T
    types: {T: [float]}
    elementwise: true
    body: |
      if name == "sigmoid": return sigmoid(x)
      if name == "tanh": return tanh(x)
      if name == "relu": return max(x, 0)
      if name == "hard_sigmoid": return hard_sigmoid(x)
      check name == "linear", "the activation ", name, " is not supported"
      return x
    examples:
      - activation_named(f32[-1, 2], name="relu") -> f32[0, 2]

  - op: in_direction
    doc: The steps of x in the order that a layer takes them, in the arithmetic type.
    internal: true
    sig: (T x; str direction) -> tensor
    body: |
      check direction in ["forward", "reverse"], "unknown direction ", direction
      return T.arithmetic(x if direction == "forward" else slice(x, 0, none, none, -1))
    examples:
      - in_direction(f32[1, 2], direction="reverse") -> f32[2, 1]

  - op: rnn
    doc: A simple recurrent layer.
    sig: >-
      (T x, T initial_h, T weight_ih, T weight_hh, T? bias; str direction="forward", bool
      output_sequence=false, str activation="tanh") -> (T, T)
    types: {T: [float]}
    body: |
      def wide(V): return none if V == none else T.arithmetic(V)
      def f(v): return mil.activation_named(v, activation)
      Y, H = rnn(mil.in_direction(x, direction), wide(weight_ih), wide(weight_hh), wide(bias), wide(initial_h), activation=f)
      return Y if output_sequence else unsqueeze(H, [0]), H
    examples:
      - rnn(f32[[[1]], [[2]]], f32[[1]], f32[[1]], f32[[10]], activation="relu") -> f32[[[112]]], f32[[112]]

  - op: gru
    doc: >-
      A gated recurrent layer, whose weights hold the reset, output and update gates. With
      `reset_after`, as in PyTorch, the reset gate scales the state's projection and `bias`;
      otherwise the state.
    sig: >-
      (T x, T initial_h, T weight_ih, T weight_hh, T? bias; str direction="forward", bool
      output_sequence=false, str recurrent_activation="sigmoid", str activation="tanh", bool
      reset_after=false, T? input_bias) -> (T, T)
    types: {T: [float]}
    body: |
      def wide(V): return none if V == none else T.arithmetic(V)
      def f(v): return mil.activation_named(v, recurrent_activation)
      def g(v): return mil.activation_named(v, activation)
      Y, H = gru(mil.in_direction(x, direction), wide(weight_ih), wide(weight_hh), wide(input_bias), wide(bias),
          wide(initial_h), order="rhz", linear_before_reset=reset_after, gate_activation=f, activation=g)
      return Y if output_sequence else unsqueeze(H, [0]), H
    examples:
      - gru(f32[[[1]]], f32[[4]], f32[[0], [6], [0]], f32[[0], [1], [0]], activation="linear") -> f32[[[6]]], f32[[6]]

  - op: lstm
    doc: >-
      A long short-term memory layer, whose weights hold the input, forget, output and cell gates. A
      "bidirectional" one joins its two halves along the last axis, step for step.
    sig: >-
      (T x, T initial_h, T initial_c, T weight_ih, T weight_hh, T? bias, T? peephole; T?
      weight_ih_back, T? weight_hh_back, T? bias_back, T? peephole_back, str direction="forward",
      bool output_sequence=false, str recurrent_activation="sigmoid", str cell_activation="tanh",
      str activation="tanh", float? clip) -> (T, T, T)
    types: {T: [float]}
    body: |
      def wide(V): return none if V == none else T.arithmetic(V)
      def f(v): return mil.activation_named(v, recurrent_activation)
      def g(v): return mil.activation_named(v, cell_activation)
      def h(v): return mil.activation_named(v, activation)
      def layer(X, W, R, B, P, H, C, reverse):
        return lstm(X, wide(W), wide(R), wide(B), wide(H), wide(C), none, wide(P), order="ifoc", reverse=reverse,
            gate_activation=f, cell_activation=g, activation=h, cell_clip=clip)
      if direction == "bidirectional":
        def half(State, k): return narrow(State, 1, k * weight_hh.shape[1], weight_hh.shape[1])
        Y, H, C = layer(wide(x), weight_ih, weight_hh, bias, peephole, half(initial_h, 0), half(initial_c, 0), false)
        BackY, BackH, BackC = layer(wide(x), weight_ih_back, weight_hh_back, bias_back, peephole_back,
            half(initial_h, 1), half(initial_c, 1), true)
        Y, H, C = concat(Y, BackY, axis=2), concat(H, BackH, axis=1), concat(C, BackC, axis=1)
      else:
        Y, H, C = layer(mil.in_direction(x, direction), weight_ih, weight_hh, bias, peephole, initial_h, initial_c, false)
      return Y if output_sequence else unsqueeze(H, [0]), H, C
    examples:
      - |
        lstm(f32[[[1]]], f32[[0]], f32[[4]], f32[[0], [0], [0], [8]], f32[[0], [0], [0], [0]], cell_activation="linear",
            activation="linear") -> f32[[[3]]], f32[[3]], f32[[6]]
