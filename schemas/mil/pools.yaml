# Core ML's pools, and the padding that its convolutions share with them.
version: 1
dialect: mil
ops:
  - op: resolve_pads
    doc: The pads that `pad_type` asks for. Custom ones come as a pair for each axis.
    internal: true
    sig: (ints sizes, ints K, ints? strides, ints? dilations, str pad_type, ints? pad) -> ints
    body: |
      if pad_type == "valid": return zeros(2 * len(sizes))
      if pad_type in ["same", "same_lower"]: return same_pads(sizes, K, strides, dilations, pad_type != "same")
      check pad_type == "custom", "unknown pad_type ", pad_type
      pairs = per_axis(pad, 2 * len(sizes), 0, "pad")
      return [pairs[::2], pairs[1::2]]
    examples:
      - i64[resolve_pads([5, 5], [3, 3], none, none, "custom", [1, 2, 3, 4])] -> i64[1, 3, 2, 4]

  - op: max_pool
    doc: The largest element of each window, padded as for `conv`.
    sig: >-
      (T x; ints kernel_sizes, ints? strides, str pad_type="valid", ints? pad, bool ceil_mode=false)
      -> T
    types: {T: [float]}
    like: onnx.MaxPool(x, kernel_sizes, strides, auto_pad="SAME_UPPER") if pad_type == "same" else none
    body: |
      pads = mil.resolve_pads(x.shape[2:], kernel_sizes, strides, none, pad_type, pad)
      return max_pool(x, kernel_sizes, strides, none, pads, ceil_mode)
    examples:
      - max_pool(f32[[[1, 3, 2]]], kernel_sizes=[2], pad_type="same") -> f32[[[3, 3, 2]]]

  - op: avg_pool
    doc: The mean of each window. The pads count as zeros unless they are excluded.
    sig: >-
      (T x; ints kernel_sizes, ints? strides, str pad_type="valid", ints? pad, bool ceil_mode=false,
      bool exclude_padding_from_average=false) -> T
    types: {T: [float]}
    like: |
      if pad_type != "same": return none
      return onnx.AveragePool(x, kernel_sizes, strides, auto_pad="SAME_UPPER",
          count_include_pad=not exclude_padding_from_average)
    body: |
      pads = mil.resolve_pads(x.shape[2:], kernel_sizes, strides, none, pad_type, pad)
      return average_pool(x, kernel_sizes, strides, none, pads, ceil_mode, not exclude_padding_from_average)
    examples:
      - avg_pool(f32[[[2, 4, 8]]], kernel_sizes=[2], pad_type="same") -> f32[[[3, 6, 4]]]

  - op: l2_pool
    doc: The root of the sum of the squares of each window.
    sig: >-
      (T x; ints kernel_sizes, ints? strides, str pad_type="valid", ints? pad, bool ceil_mode=false)
      -> T
    types: {T: [float]}
    like: onnx.LpPool(x, kernel_sizes, strides, ceil_mode=ceil_mode) if pad_type == "valid" else none
    body: |
      pads = mil.resolve_pads(x.shape[2:], kernel_sizes, strides, none, pad_type, pad)
      return lp_pool(x, kernel_sizes, strides, none, pads, ceil_mode)
    examples:
      - l2_pool(f32[[[3, 4, 0]]], kernel_sizes=[2]) -> f32[[[5, 4]]]
