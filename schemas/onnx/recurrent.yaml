# Recurrent layers. The cells are in core; this file adds directions, layouts and named activations.
version: 1
dialect: onnx
opset: 29
ops:
  - op: lower_case
    internal: true
    doc: The text with small letters for its capitals.
    sig: (str text) -> str
    body: |
      result = ""
      for letter of elements(text):
        at = find("ABCDEFGHIJKLMNOPQRSTUVWXYZ", letter)
        result += letter if at < 0 else "abcdefghijklmnopqrstuvwxyz"[at]
      return result
    examples:
      - bool[lower_case("ReLU6") == "relu6"] -> bool[true]

  - op: recurrent_activation
    internal: true
    doc: >
      Applies the `slot`-th of a layer's activations, whose names may be in any case. Each one that has an
      alpha or a beta takes the next of those given, or else its default.
    sig: (T x; int slot, strs names, floats? alphas, floats? betas, float? clip) -> T
    elementwise: true
    body: |
      names = [onnx.lower_case(name) for name of names[:slot + 1]]
      def parameter(given, takers, defaults):
        k = sum([0, [name in takers for name of names[:slot]]])
        return given[k] if given != none and k < len(given) else defaults[find(takers, names[slot])]
      takers = ["affine", "scaledtanh", "hardsigmoid", "leakyrelu", "thresholdedrelu", "elu"]
      alpha = parameter(alphas, takers, [1.0, 1.0, 0.2, 0.01, 1.0, 1.0])
      beta = parameter(betas, takers[:3], [0.0, 1.0, 0.5])
      if clip != none: x = min(max(x, -clip), clip)
      name = names[slot]
      if name == "sigmoid": return sigmoid(x)
      if name == "tanh": return tanh(x)
      if name == "relu": return max(x, 0)
      if name == "affine": return alpha * x + beta
      if name == "scaledtanh": return alpha * tanh(beta * x)
      if name == "hardsigmoid": return hard_sigmoid(x, alpha, beta)
      if name == "leakyrelu": return leaky_relu(x, T(alpha))
      if name == "thresholdedrelu": return x if x > alpha else 0
      if name == "elu": return elu(x, alpha)
      if name == "softsign": return x / (1 + abs(x))
      check name == "softplus", "unknown activation '", name, "'"
      return softplus(x)
    examples:
      - recurrent_activation(f32[-1], slot=1, names=["Elu", "LeakyRelu"], alphas=[3.0, 0.5]) -> f32[-0.5]

  - op: each_direction
    internal: true
    doc: >
      Runs `layer(X, pick, States, reverse, activate)` in each direction and stacks its results. `pick`
      takes that direction's part of a weight, and `activate(k, clip)` gives its k-th activation.
    sig: (T X, T R, any... States; any layer, str direction, int layout, int? hidden_size, strs defaults,
          strs? activations, floats? alphas, floats? betas) -> T...
    body: |
      check direction in ["forward", "reverse", "bidirectional"], "unknown direction '", direction, "'"
      directions = 2 if direction == "bidirectional" else 1
      check X.rank == 3 and R.rank == 3, "the input and the weights need three axes"
      check hidden_size == none or hidden_size == R.shape[2], "hidden_size does not match the weights"
      names = [defaults, defaults] if activations == none else activations
      check len(names) >= directions * len(defaults), "each direction needs ", len(defaults), " activations"
      def time_first(V): return transpose(V, [1, 0, 2]) if layout and V != none else V
      Results = []
      for d in directions:
        def pick(V):
          check V == none or V.shape[0] == directions, "a weight or a state does not have ", directions, " directions"
          return none if V == none else gather(V, i64(d), 0)
        def activate(k, clip):
          def f(x): return onnx.recurrent_activation(x, d * len(defaults) + k, names, alphas, betas, clip)
          return f
        reverse = direction == "reverse" or d == 1
        Results = [Results, layer(time_first(X), pick, [pick(time_first(V)) for V of States], reverse, activate)]
      count = 1 + len(States)
      Y = stack(Results[::count], axis=1)
      return [transpose(Y, [2, 0, 1, 3]) if layout else Y,
          [stack(Results[1 + s::count], axis=layout) for s in len(States)]]
    examples:
      - |
        def layer(X, pick, States, reverse, activate): return [map(activate(0, none), X)]
        each_direction(f32[[[-2, 2]]], f32[[[0]]], layer=layer, direction="forward", layout=0,
            defaults=["Relu"]) -> f32[[[[0, 2]]]]

  - op: RNN
    doc: A simple recurrent layer. Gives the state at every step, and the last state.
    sig: (T X, T W, T R, T? B, i32? sequence_lens, T? initial_h; int? hidden_size, str direction="forward",
          int layout=0, strs? activations, floats? activation_alpha, floats? activation_beta, float? clip,
          int output_sequence=0) -> (T, T)
    types: &floats {T: [float]}
    body: |
      Bias = none if B == none else sum(split_evenly(B, 2, 1))
      def layer(X, pick, States, reverse, activate):
        Y, H = rnn(X, pick(W), pick(R), pick(Bias), States[0], sequence_lens, reverse, activate(0, clip))
        return [Y, H]
      Y, H = onnx.each_direction(X, R, [initial_h], layer=layer, direction=direction, layout=layout,
          hidden_size=hidden_size, defaults=["Tanh"], activations=activations,
          alphas=activation_alpha, betas=activation_beta)
      return Y, H
    examples:
      - RNN(f32[[[1]], [[2]]], f32[[[1]]], f32[[[3]]], f32[[1, 1]], direction="reverse", activations=["Relu"])
        -> f32[[[[15]]], [[[4]]]], f32[[[15]]]

  - op: GRU
    doc: >
      A gated recurrent layer, with gates in the order update, reset, candidate. Gives the state at
      every step, and the last state.
    sig: (T X, T W, T R, T? B, i32? sequence_lens, T? initial_h; int? hidden_size, str direction="forward",
          int layout=0, strs? activations, floats? activation_alpha, floats? activation_beta, float? clip,
          int linear_before_reset=0, int output_sequence=0) -> (T, T)
    types: *floats
    body: |
      InputBias, StateBias = [none, none] if B == none else split_evenly(B, 2, 1)
      def layer(X, pick, States, reverse, activate):
        Y, H = gru(X, pick(W), pick(R), pick(InputBias), pick(StateBias), States[0], sequence_lens, reverse=reverse,
            linear_before_reset=linear_before_reset != 0, gate_activation=activate(0, clip),
            activation=activate(1, clip))
        return [Y, H]
      Y, H = onnx.each_direction(X, R, [initial_h], layer=layer, direction=direction, layout=layout,
          hidden_size=hidden_size, defaults=["Sigmoid", "Tanh"], activations=activations,
          alphas=activation_alpha, betas=activation_beta)
      return Y, H
    examples:
      - GRU(f32[[[1]]], f32[[[0], [0], [1]]], f32[[[0], [0], [0]]]) -> f32[[[[0.380797]]]], f32[[[0.380797]]]

  - op: LSTM
    doc: >
      A long short-term memory layer, with gates in the order input, output, forget, cell. Gives the hidden
      state at every step, and the last hidden and cell states.
    sig: (T X, T W, T R, T? B, i32? sequence_lens, T? initial_h, T? initial_c, T? P; int? hidden_size,
          str direction="forward", int layout=0, strs? activations, floats? activation_alpha,
          floats? activation_beta, float? clip, int input_forget=0, int output_sequence=0) -> (T, T, T)
    types: *floats
    body: |
      Bias = none if B == none else sum(split_evenly(B, 2, 1))
      def layer(X, pick, States, reverse, activate):
        Y, H, C = lstm(X, pick(W), pick(R), pick(Bias), States[0], States[1], sequence_lens, pick(P),
            reverse=reverse, coupled=input_forget != 0, gate_activation=activate(0, clip),
            cell_activation=activate(1, clip), activation=activate(2, none))
        return [Y, H, C]
      Y, H, C = onnx.each_direction(X, R, [initial_h, initial_c], layer=layer, direction=direction, layout=layout,
          hidden_size=hidden_size, defaults=["Sigmoid", "Tanh", "Tanh"], activations=activations,
          alphas=activation_alpha, betas=activation_beta)
      return Y, H, C
    examples:
      - LSTM(f32[[[1]]], f32[[[0], [0], [0], [1]]], f32[[[0], [0], [0], [0]]])
        -> f32[[[[0.1817]]]], f32[[[0.1817]]], f32[[[0.380797]]]
