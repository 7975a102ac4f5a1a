# Branches and loops over subgraphs.
version: 1
dialect: onnx
opset: 29
ops:
  - op: If
    doc: The outputs of one of two subgraphs. A condition that is known at compile time leaves no branch.
    sig: (B cond; graph then_branch, graph else_branch) -> any...
    types: {B: [bool]}
    body: |
      if cond: return then_branch()
      return else_branch()
    examples:
      - |
        def yes(): return f32[1]
        def no(): return f32[2, 3]
        If(bool(false), then_branch=yes, else_branch=no) -> f32[2, 3]

  - op: Loop
    doc: >
      Runs a subgraph at most M times, and while the condition holds. It takes the step's number, the
      condition and the state, and gives the condition, the new state, and values to stack. As in ONNX
      Runtime, that condition counts even without `cond`. The state may change its shape, and a sequence its length.
      The number and the condition have the rank, 0 or 1, that the subgraph declares, which the ONNX reader
      passes on in the last two attributes.
    sig: (int? M, B? cond, any... state; graph body, int counter_rank=0, int condition_rank=0) -> any...
    types: {B: [bool]}
    body: |
      count = len(state)
      def step(t, Going, State):
        Results = body(expand(i64(t), ones(counter_rank)), reshape(Going, ones(condition_rank)), State)
        check len(Results) > count, "the body must give the condition and all ", count, " carried values"
        Results[0] = reshape(Results[0], [])
        return Results
      Going = expand(true, []) if cond == none else reshape(cond, [])
      trips = none if M == none else max(M, 0)

      def lasts(Going, steps): return Going[] and (trips == none or steps < trips)

      unroll = false
      if any([kind(Value) != "tensor" for Value of state]):
        Going = expand(as_number(i64(Going)) != 0, [])
        # Its tensors stay apart if the steps are few. Nothing reads this trial, so it is pruned.
        may_be_few = trips == none or (known(trips) and (stays_listed(trips) or trips >= 2147483647))
        steps, Trial = 0, [Going, state]
        while known(lasts(Trial[0], steps)) and lasts(Trial[0], steps) and stays_listed(steps + 1) and may_be_few:
          steps, Trial = steps + 1, step(steps, Trial[0], Trial[1:1 + count])
        unroll = known(lasts(Trial[0], steps)) and not lasts(Trial[0], steps)
      elif count > 0 and M != none and stays_listed(M) and M > 0 and known(Going[]) and Going[]:
        # A trial of the first step shows whether shapes change. Nothing reads it, so it is pruned.
        Trial = step(0, Going, state)
        Next = Trial[1:]
        def grows(Old, New): return Old.rank != New.rank or not known(New.shape - Old.shape) or New.shape != Old.shape
        unroll = known(Trial[0][]) and any([grows(state[i], Next[i]) for i in count])
      if not unroll:
        Stacked = loop t in trips carry Going, state while Going:
          Results = step(t, Going, state)
          Going, state = Results[0], Results[1:1 + count]
          yield Results[1 + count:]
        return [state, Stacked]

      steps, Yielded = 0, []
      while (trips == none or steps < trips) and Going[]:
        Results = step(steps, Going, state)
        Going, state, Yielded = Results[0], Results[1:1 + count], [Yielded, Results[1 + count:]]
        steps += 1
      width = output_count - count
      if steps == 0 and width > 0:
        return [state, [expand(Y, [0, ones(Y.rank)]) for Y of step(0, Going, state)[1 + count:]]]
      return [state, [stack(Yielded[j::len(Yielded) // steps]) for j in max(width, 0)]]
    examples:
      - |
        def body(t, going, x): return [x < 10, x * 2, x]
        Loop(9, bool(true), i32(3), body=body) -> i32(24), i32[3, 6, 12]
      - |
        def body(t, going, x): return [x < 10, x * 2]
        Loop(9, none, i32(3), body=body) -> i32(24)
      - |
        def body(t, going, x): return [going, concat(x, x)]
        Loop(2, none, f32[7], body=body) -> f32[7, 7, 7, 7]

  - op: Scan
    since: 9
    doc: >
      Runs a subgraph on a state and on each slice of the last `num_scan_inputs` inputs. It gives the new
      state, and values to stack. A direction of 1 is backwards.
    sig: (tensor... inputs; graph body, int num_scan_inputs, ints? scan_input_axes, ints? scan_input_directions,
          ints? scan_output_axes, ints? scan_output_directions) -> tensor...
    body: |
      check 1 <= num_scan_inputs and num_scan_inputs <= len(inputs), "num_scan_inputs is out of range"
      count = len(inputs) - num_scan_inputs
      State, Scanned = inputs[:count], inputs[count:]
      axes = per_axis(scan_input_axes, num_scan_inputs, 0, "scan_input_axes")
      backwards = per_axis(scan_input_directions, num_scan_inputs, 0, "scan_input_directions")
      lengths = [Scanned[j].shape[resolve_axis(axes[j], Scanned[j].rank)] for j in num_scan_inputs]
      steps = lengths[0]
      check lengths == ones(num_scan_inputs) * steps, "the scanned inputs differ in length: ", lengths
      def item(X, axis, t):
        a = resolve_axis(axis, X.rank)
        Y[p in X.shape[:a], s in X.shape[a+1:]] = X.at([p, t, s])
        return Y
      Stacked = loop t in steps carry State:
        Results = body(State, [item(Scanned[j], axes[j],
            steps - 1 - t if backwards[j] else t) for j in num_scan_inputs])
        State = Results[:count]
        yield Results[count:]
      axes = per_axis(scan_output_axes, len(Stacked), 0, "scan_output_axes")
      backwards = per_axis(scan_output_directions, len(Stacked), 0, "scan_output_directions")
      def placed(X, axis, backward):
        a = resolve_axis(axis, X.rank)
        Y[p in X.shape[1:a+1], t in steps, s in X.shape[a+1:]] = X[steps - 1 - t if backward else t, p, s]
        return Y
      return [State, [placed(Stacked[j], axes[j], backwards[j]) for j in len(Stacked)]]
    examples:
      - |
        def body(total, x): return [total + x, total + x]
        Scan(f32(0), f32[1, 2, 4], body=body, num_scan_inputs=1, scan_input_directions=[1]) -> f32(7), f32[4, 6, 7]

  - op: Scan
    until: 8
    doc: A Scan for each row of a batch, which is the first axis of every input and output.
    sig: (i64? sequence_lens, tensor... inputs; graph body, int num_scan_inputs, ints? directions) -> tensor...
    body: |
      check sequence_lens == none, "sequence_lens, which opset 9 removed, is not supported"
      Results = loop n in inputs[0].shape[0]:
        Row = [gather(X, i64(n), 0) for X of inputs]
        yield onnx.Scan@9(Row, body=body, num_scan_inputs=num_scan_inputs, scan_input_directions=directions)
      return Results
    examples:
      - |
        def body(total, x): return [total + x, total]
        Scan(none, f32[0, 10], f32[[1, 2], [3, 4]], body=body, num_scan_inputs=1) -> f32[3, 17], f32[[0, 1], [10, 13]]
