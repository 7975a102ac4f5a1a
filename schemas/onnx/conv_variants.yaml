# Transposed, deformable and causal convolutions.
version: 1
dialect: onnx
opset: 29
ops:
  - op: ConvTranspose
    doc: >
      The transposed convolution of X, [batch, channel, space...], with W, [channel, features of a group,
      taps...]. `output_shape` or a SAME `auto_pad` decides the pads.
    sig: (T X, T W, T? B; ints? strides, ints? dilations, ints? pads, ints? output_padding, ints? output_shape,
          ints? kernel_shape, int group=1, str auto_pad="NOTSET") -> T
    types: &floats {T: [float]}
    body: |
      check X.rank >= 3 and W.rank == X.rank, "the input has rank ", X.rank, " and the weights ", W.rank
      check kernel_shape == none or kernel_shape == W.shape[2:], "kernel_shape does not match the weights"
      check auto_pad in ["NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"], "unknown auto_pad '", auto_pad, "'"
      rank, Space = X.rank - 2, X.shape[2:]
      step, gap = per_axis(strides, rank, 1, "strides"), per_axis(dilations, rank, 1, "dilations")
      check [step, gap, group] > 0, "strides, dilations and group must be positive"
      full = (Space - 1) * step + (W.shape[2:] - 1) * gap + 1 + per_axis(output_padding, rank, 0, "output_padding")
      if output_shape != none or auto_pad[:4] == "SAME":
        size = Space * step if output_shape == none else per_axis(output_shape[-rank:], rank, 0, "output_shape")
        total = max(full - size, 0)
        before = total // 2 if auto_pad == "SAME_UPPER" else total - total // 2
      else:
        pads = per_axis(pads, 2 * rank, 0, "pads")
        before, size = pads[:rank], full - pads[:rank] - pads[rank:]
      check size >= 0, "the pads are larger than the output"
      return conv_transpose(X, W, B, size, step, gap, before, group)
    examples:
      - ConvTranspose(f32[[[1, 2]]], f32[[[1, 10, 100]]], strides=[2], pads=[1, 0], output_padding=[1])
        -> f32[[[10, 102, 20, 200, 0]]]

  - op: Col2Im
    doc: Adds the blocks in the columns of the input, [batch, channel * block, position], into images.
    sig: (T input, ints image_shape, ints block_shape; ints? strides, ints? dilations, ints? pads) -> T
    types: {T: [number, complex]}
    body: |
      def part(X): return onnx.Col2Im(X, image_shape, block_shape, strides, dilations, pads)
      if T.is_complex: return complex(part(input.real), part(input.imag))
      check input.rank == 3, "the input needs three axes"
      step, gap, before, after, Positions = window(image_shape, block_shape, strides, dilations, pads)
      Patches = reshape(input, [input.shape[0], input.shape[1] // product(block_shape), block_shape, Positions])
      return overlap_add(Patches, image_shape, step, gap, before)
    examples:
      - Col2Im(f32[[[1, 2], [10, 20]]], [3], [2]) -> f32[[[1, 12, 20]]]
      - Col2Im(c64[[[1, 2], [10, 20]]], [3], [2]) -> c64[[[1, 12, 20]]]

  - op: DeformConv
    doc: A convolution that reads each tap at an offset of its own, by linear interpolation, and scales it by a mask.
    sig: (T X, T W, T offset, T? B, T? mask; ints? strides, ints? dilations, ints? pads, ints? kernel_shape,
          int group=1, int offset_group=1) -> T
    types: *floats
    body: |
      check X.rank >= 3 and W.rank == X.rank, "the input has rank ", X.rank, " and the weights ", W.rank
      N, C, Space, K, G = X.shape[0], X.shape[1], X.shape[2:], W.shape[2:], offset_group
      check kernel_shape == none or kernel_shape == K, "kernel_shape does not match the weights"
      check G > 0 and C % G == 0, C, " channels do not form ", G, " offset groups"
      step, gap, before, after, O = window(Space, K, strides, dilations, pads)
      rank, taps, Real = len(K), product(K), T.arithmetic
      check offset.shape == [N, G * taps * rank, O], "the offsets must have shape ", [N, G * taps * rank, O]
      Offsets = reshape(offset, [N * G, K, rank, O])
      Points[n in N * G, k in K, o in O, d in rank] = Real((o*step + k*gap - before)[d]) + Real(Offsets[n, k, d, o])
      Columns = sample(reshape(X, [N * G, C // G, Space]), Points)
      if mask != none: Columns = Columns * reshape(mask, [N * G, 1, K, O])
      Filters = reshape(W, [W.shape[0], W.shape[1] * taps, ones(rank)])
      return conv(reshape(Columns, [N, C * taps, O]), Filters, B, group=group)
    examples:
      - DeformConv(f32[[[[1, 3]]]], f32[[[[2]]]], f32[[[[0, 0]], [[0.5, 0.5]]]]) -> f32[[[[4, 3]]]]

  - op: CausalConvWithState
    doc: >
      A depthwise convolution over time, the last axis, that looks only backwards. The state is the inputs
      that the next call needs; the first call may leave it out. The activation is "none", "silu" or "swish".
    sig: (T input, T weight, T? bias, T? past_state; str activation="none", int dilation=1) -> (T, T)
    types: *floats
    body: |
      check input.rank == 3 and weight.rank == 3, "the input and the weights need three axes"
      check activation in ["none", "silu", "swish"], "unknown activation '", activation, "'"
      check dilation > 0, "the dilation must be positive"
      Kept = [input.shape[:2], (weight.shape[2] - 1) * dilation]
      check past_state == none or past_state.shape == Kept, "the state must have shape ", Kept
      History = concat(expand(T(0), Kept) if past_state == none else past_state, input, axis=2)
      Y = conv(History, weight, bias, dilations=[dilation], group=input.shape[1])
      def silu(x): return x * sigmoid(x)
      return Y if activation == "none" else map(silu, Y), narrow(History, 2, input.shape[2], Kept[2])
    examples:
      - CausalConvWithState(f32[[[1, 2]]], f32[[[10, 1]]], none, f32[[[5]]]) -> f32[[[51, 12]]], f32[[[2]]]
