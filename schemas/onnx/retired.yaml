# The experimental ops that ONNX has dropped, and that old published models still hold.
version: 1
dialect: onnx
opset: 29
ops:
  - op: Affine
    doc: alpha * X + beta.
    sig: (T X; float alpha=1.0, float beta=0.0) -> T
    types: &floats {T: [float]}
    elementwise: true
    body: return alpha * X + beta
    examples:
      - Affine(f32[1, 2], alpha=2.0, beta=0.5) -> f32[2.5, 4.5]

  - op: Scale
    doc: X times a number.
    sig: (T X; float scale=1.0) -> T
    types: *floats
    elementwise: true
    body: return scale * X
    examples:
      - Scale(f32[1, 2], scale=3.0) -> f32[3, 6]

  - op: ScaledTanh
    doc: alpha * tanh(beta * X).
    sig: (T X; float alpha, float beta) -> T
    types: *floats
    elementwise: true
    body: return alpha * tanh(beta * X)
    examples:
      - ScaledTanh(f32[0, 2], alpha=2.0, beta=0.5) -> f32[0, 1.5231883]

  - op: ParametricSoftplus
    doc: alpha * log(1 + exp(beta * X)).
    sig: (T X; float alpha, float beta) -> T
    types: *floats
    elementwise: true
    body: return alpha * softplus(beta * X)
    examples:
      - ParametricSoftplus(f32[0, 200], alpha=2.0, beta=0.5) -> f32[1.3862944, 200]

  - op: ImageScaler
    doc: Scales [N, C, H, W] images, and then adds a bias to each channel.
    sig: (T X; float scale=1.0, floats? bias) -> T
    types: *floats
    body: |
      check X.rank == 4, "the input must have rank 4"
      Scaled = scale * T.arithmetic(X)
      if bias == none or len(bias) == 0: return Scaled
      check len(bias) == X.shape[1], "there are ", len(bias), " biases for ", X.shape[1], " channels"
      Real = T.arithmetic
      return Scaled + align(Real[bias], 4)
    examples:
      - ImageScaler(f32[[[[2]], [[4]]]], scale=0.5, bias=[10.0, 20.0]) -> f32[[[[11]], [[22]]]]

  - op: Crop
    doc: >-
      Cuts a `border` of left, top, right and bottom from [N, C, H, W] images. `scale` is the height and
      the width to keep, in place of the last two.
    sig: (T X; ints border, ints? scale) -> T
    body: |
      check X.rank == 4 and len(border) == 4, "the input needs four axes, and the border four values"
      left, top, right, bottom = border
      size = X.shape[2:] - [top + bottom, left + right] if scale == none or len(scale) == 0 else scale
      check len(size) == 2, "scale must be a height and a width"
      return narrow(narrow(X, 2, top, size[0]), 3, left, size[1])
    examples:
      - Crop(f32[[[[1, 2, 3], [4, 5, 6]]]], border=[1, 0, 0, 1]) -> f32[[[[2, 3]]]]
      - Crop(f32[[[[1, 2, 3], [4, 5, 6]]]], border=[1, 0, 0, 0], scale=[2, 1]) -> f32[[[[2], [5]]]]

  - op: DynamicSlice
    doc: The old name of Slice with its bounds as inputs.
    sig: (T X, ints starts, ints ends, ints? axes) -> T
    body: return onnx.Slice(X, starts, ends, axes)
    examples:
      - DynamicSlice(f32[1, 2, 3], i64[1], i64[9]) -> f32[2, 3]

  - op: MeanVarianceNormalization
    until: 8
    doc: >-
      Brings each channel, or with `across_channels` all of X, to mean 0, and with `normalize_variance` to
      variance 1. The batch is taken as a whole, as in ONNX Runtime.
    sig: (T X; bool across_channels=false, bool normalize_variance=true) -> T
    types: *floats
    body: |
      axes = [a for a in X.rank if a != 1 or across_channels]
      if normalize_variance: return onnx.MeanVarianceNormalization@9(X, axes=axes)
      return T.arithmetic(X) - moments(X, axes)
    examples:
      - MeanVarianceNormalization(f32[[[[1, 5]], [[0, 2]]]]) -> f32[[[[-1, 1]], [[-1, 1]]]]
      - MeanVarianceNormalization(f32[[[[1, 5]], [[0, 2]]]], across_channels=1, normalize_variance=0)
        -> f32[[[[-1, 3]], [[-2, 0]]]]

  - op: fill_shape
    internal: true
    doc: The given `shape`, or else that of `like`, or its values with `input_as_shape`, and then `extra_shape`.
    sig: (tensor? like, ints? shape, ints? extra_shape, bool input_as_shape) -> ints
    body: |
      if like == none: return [] if shape == none else shape
      check shape == none or len(shape) == 0, "the shape is given both as an input and as an attribute"
      return [i64(elements(like)) if input_as_shape else like.shape, [] if extra_shape == none else extra_shape]
    examples:
      - i64[fill_shape(f32[7, 7], none, [3], false)] -> i64[2, 3]

  - op: ConstantFill
    doc: >-
      A tensor full of `value`. It has the given `shape`, or else the input's shape, or its values with
      `input_as_shape`, and then `extra_shape`.
    sig: (tensor? input; ints? shape, ints? extra_shape, bool input_as_shape=false, float value=0.0, int dtype=1) -> tensor
    body: |
      Element = onnx.element_type(dtype)
      Shape = onnx.fill_shape(input, shape, extra_shape, input_as_shape)
      return onnx.ConstantOfShape(Shape, value=expand(Element(value), []))
    examples:
      - ConstantFill(i64[1], extra_shape=[2], input_as_shape=1, value=3.0, dtype=6) -> i32[[3, 3]]

  - op: GivenTensorFill
    doc: A tensor of these values, whose shape is given as for `ConstantFill`.
    sig: (tensor? input; f32 values, ints? shape, ints? extra_shape, bool input_as_shape=false) -> f32
    body: return reshape(values, onnx.fill_shape(input, shape, extra_shape, input_as_shape))
    examples:
      - GivenTensorFill(values=[1.0, 2.0], shape=[2, 1]) -> f32[[1], [2]]
