# Sequences, and optionals, whose presence is known at compile time.
version: 1
dialect: onnx
opset: 29
ops:
  - op: SequenceEmpty
    doc: A sequence of no tensors.
    sig: (; int dtype=1) -> seq
    body: return sequence([])
    examples:
      - onnx.SequenceLength(SequenceEmpty()) -> i64(0)

  - op: SequenceConstruct
    doc: A sequence of the inputs.
    sig: (T... inputs) -> seq
    body: return sequence(inputs)
    examples:
      - onnx.SequenceAt(SequenceConstruct(f32[1], f32[2, 3]), 1) -> f32[2, 3]

  - op: SequenceLength
    doc: The number of tensors in a sequence.
    sig: (seq input_sequence) -> i64
    body: return len(input_sequence)
    examples:
      - SequenceLength(sequence([f32[1], f32[2]])) -> i64(2)

  - op: SequenceAt
    doc: The tensor at a position, which counts from the back if negative.
    sig: (seq input_sequence, int position) -> tensor
    body: return sequence_item(input_sequence, wrap(position, len(input_sequence)))
    examples:
      - SequenceAt(sequence([f32[1], f32[2, 3]]), -2) -> f32[1]

  - op: SequenceInsert
    doc: The sequence with a tensor inserted before a position; by default, at the end.
    sig: (seq input_sequence, T tensor, int? position) -> seq
    body: |
      count = len(input_sequence)
      i = count if position == none else position
      check -count <= i and i <= count, "position ", i, " is out of range for ", count, " tensors"
      if not input_sequence.is_packed:
        if count == 0: return sequence([tensor])
        if known(i): return sequence([input_sequence[:i], tensor, input_sequence[i:]])
      return insert_item(pack_sequence(input_sequence), tensor, none if position == none else i + count * (i < 0))
    examples:
      - onnx.ConcatFromSequence(SequenceInsert(sequence([f32[1], f32[2]]), f32[9], -1), axis=0) -> f32[1, 9, 2]

  - op: SequenceErase
    doc: The sequence without the tensor at a position; by default, the last.
    sig: (seq input_sequence, int position=-1) -> seq
    body: |
      i = wrap(position, len(input_sequence))
      if input_sequence.is_packed or not known(i): return erase_item(pack_sequence(input_sequence), i)
      return sequence([input_sequence[:i], input_sequence[i+1:]])
    examples:
      - onnx.ConcatFromSequence(SequenceErase(sequence([f32[1], f32[2], f32[3]]), 1), axis=0) -> f32[1, 3]

  - op: SequenceMap
    doc: >
      Runs a subgraph on each tensor of a sequence. A further input is read in step if it is a sequence,
      and otherwise whole.
    sig: (seq input_sequence, any... additional_inputs; graph body) -> seq...
    body: |
      Inputs, count = [input_sequence, additional_inputs], len(input_sequence)
      for X of Inputs: check kind(X) != "sequence" or len(X) == count, "the sequences differ in length"
      def step(i): return body([sequence_item(X, i) if kind(X) == "sequence" else X for X of Inputs])
      if input_sequence.is_packed:
        Outputs = [sequence([]) for j in output_count]
        loop i in count carry Outputs:
          Results = step(i)
          Outputs = [onnx.SequenceInsert(Outputs[j], Results[j]) for j in len(Outputs)]
        return Outputs
      Results = [step(i) for i in count]
      return [sequence(Results[j::max(len(Results) // max(count, 1), 1)]) for j in output_count]
    examples:
      - |
        def body(x, y): return [x + y]
        onnx.ConcatFromSequence(SequenceMap(sequence([f32[1], f32[2, 3]]), f32[10], body=body)[0], axis=0) -> f32[11,
            12, 13]

  - op: SplitToSequence
    doc: >
      Cuts an axis into parts of the given sizes, or of one size if `split` is a scalar. That size is 1 by
      default, and then the parts lose the axis unless `keepdims`, which is how PyTorch writes `unbind`.
    sig: (T input, Index? split; int axis=0, int keepdims=1) -> seq
    body: |
      a = resolve_axis(axis, input.rank)
      n = input.shape[a]
      if split != none and split.rank > 0:
        if stays_listed(split.size): return sequence(core.split(input, split, a))
        return parts_as_sequence(input, i64(reshape(split, [split.size])), a)
      size = 1 if split == none else i64(split[])
      check size > 0, "the size of a part must be positive"
      drops_axis = not keepdims and decide(size == 1, "the rank would depend on the size of a part")
      count = n if drops_axis else min((n - 1) // max(size, 1) + 1, n)
      if stays_listed(count):
        Parts = [slice(input, a, i * size, (i + 1) * size) for i in count]
        return sequence([squeeze(Part, [a]) for Part of Parts] if drops_axis else Parts)
      if drops_axis or (known(size) and size == 1):
        Slices = transpose(input, [a, range(a), range(a + 1, input.rank)])
        return slices_as_sequence(Slices if drops_axis else unsqueeze(Slices, [a + 1]))
      Sizes[i in count] = min(size, n - i * size)
      return parts_as_sequence(input, Sizes, a)
    examples:
      - onnx.SequenceAt(SplitToSequence(f32[1, 2, 3], i64(2)), 1) -> f32[3]
      - onnx.SequenceAt(SplitToSequence(f32[1, 2, 3], i64(1), keepdims=0), 1) -> f32(2)

  - op: ConcatFromSequence
    doc: Joins the tensors of a sequence along an axis, which is a new one with `new_axis`.
    sig: (seq input_sequence; int axis, int new_axis=0) -> tensor
    body: |
      if input_sequence.is_packed: return join_items(input_sequence, axis, new_axis != 0)
      return (stack if new_axis else concat)(elements(input_sequence), axis=axis)
    examples:
      - ConcatFromSequence(sequence([f32[1, 2], f32[3, 4]]), axis=1, new_axis=1) -> f32[[1, 3], [2, 4]]

  - op: Optional
    doc: An optional that holds the input, or nothing.
    sig: (any? input; any? type) -> any?
    body: return input
    examples:
      - Optional(f32[1]) -> f32[1]

  - op: OptionalHasElement
    doc: Whether an optional holds a value.
    sig: (any? input) -> tensor
    body: return expand(input != none, [])
    examples:
      - OptionalHasElement() -> bool(false)

  - op: OptionalGetElement
    doc: The value that an optional holds.
    sig: (any? input) -> any
    body: |
      check input != none, "the optional is empty"
      return input
    examples:
      - OptionalGetElement(f32[1]) -> f32[1]
      - OptionalGetElement() -> error "empty"
