# Caffe2's ops that measure, rearrange, join and cut tensors.
version: 1
dialect: caffe2
ops:
  - op: Shape
    doc: The sizes of X.
    sig: (T X) -> i64
    like: onnx.Shape
    body: return i64[X.shape]
    examples:
      - Shape(f32[[1, 2, 3]]) -> i64[1, 3]

  - op: Reshape
    doc: >-
      X with another shape, and its old one. A size of 0 copies the old size, and -1 takes what is
      left.
    sig: (T X, ints shape) -> (T, i64?)
    like: onnx.Reshape
    body: |
      return onnx.Reshape(X, shape), i64[X.shape]
    examples:
      - Reshape(f32[[1, 2], [3, 4]], shape=[0, 1, -1]) -> f32[[[1, 2]], [[3, 4]]], i64[2, 2]

  - op: Flatten
    doc: A matrix whose rows run over the axes before `axis`, and its columns over the rest.
    sig: (T X; int axis=1) -> T
    like: onnx.Flatten
    body: return flatten(X, axis)
    examples:
      - Flatten(f32[[1, 2], [3, 4]], axis=0) -> f32[[1, 2, 3, 4]]

  - op: Squeeze
    doc: Removes axes of size 1.
    sig: (T X; ints dims) -> T
    like: onnx.Squeeze(X, dims)
    body: return squeeze(X, dims)
    examples:
      - Squeeze(f32[[1], [2]], dims=[1]) -> f32[1, 2]

  - op: Transpose
    doc: Axis i of the result is axis axes[i] of X. By default the axes are reversed.
    sig: (T X; ints? axes) -> T
    like: onnx.Transpose(X, axes)
    body: return transpose(X, none if axes == none or len(axes) == 0 else axes)
    examples:
      - Transpose(f32[[1, 2], [3, 4]]) -> f32[[1, 3], [2, 4]]

  - op: NHWC2NCHW
    doc: Moves the last axis to second place.
    sig: (T X) -> T
    like: onnx.Transpose(X, [0, X.rank - 1, range(1, X.rank - 1)])
    body: return channels_first(X)
    examples:
      - NHWC2NCHW(f32[[[[1, 2]]]]) -> f32[[[[1]], [[2]]]]

  - op: NCHW2NHWC
    doc: Moves the second axis to last place.
    sig: (T X) -> T
    like: onnx.Transpose(X, [0, range(2, X.rank), 1])
    body: return channels_last(X)
    examples:
      - NCHW2NHWC(f32[[[[1]], [[2]]]]) -> f32[[[[1, 2]]]]

  - op: Concat
    doc: >-
      Joins tensors along an axis, by default the channels of `order`, or with `add_axis` along a
      new one. Also gives each one's size along it.
    sig: (T... X; int? axis, bool add_axis=false, str order="NCHW") -> (T, i32?)
    like: onnx.Concat(X, axis=1 if axis == none else axis) if order == "NCHW" and not add_axis else none
    body: |
      if axis == none: axis = 3 if is_channels_last(order) else 1
      if add_axis: X = [unsqueeze(Part, [axis]) for Part of X]
      return concat(X, axis=axis), [Part.shape[axis] for Part of X]
    examples:
      - Concat(f32[[1, 2]], f32[[3]]) -> f32[[1, 2, 3]], i32[2, 1]

  - op: Split
    doc: Cuts an axis into parts of these sizes, or into equal ones. With `add_axis` the parts lose it.
    sig: (T X, ints? split; int? axis, bool add_axis=false, str order="NCHW") -> T...
    like: onnx.Split(X, split, 1 if axis == none else axis) if order == "NCHW" and not add_axis else none
    body: |
      if axis == none: axis = 3 if is_channels_last(order) else 1
      if split == none or len(split) == 0: Parts = split_exactly(X, output_count, axis)
      else: Parts = split(X, split, axis)
      return [squeeze(Part, [axis]) for Part of Parts] if add_axis else Parts
    examples:
      - Split(f32[[1, 2, 3]], split=[1, 2]) -> f32[[1]], f32[[2, 3]]

  - op: ExpandDims
    doc: Inserts axes of size 1 at these positions of the result. Repeats are dropped; none may be negative.
    sig: (T X; ints dims) -> T
    like: onnx.Unsqueeze(X, dims)
    body: return reshape(X, torch.ExpandDims(expand(f32(0), X.shape), dims).shape)
    examples:
      - ExpandDims(i32[1, 2], dims=[1]) -> i32[[1], [2]]

  - op: FlattenToVec
    doc: The elements of X as a vector.
    sig: (T X) -> T
    like: onnx.Reshape(X, [-1])
    body: return reshape(X, [X.size])
    examples:
      - FlattenToVec(f32[[1], [2]]) -> f32[1, 2]

  - op: ResizeLike
    doc: X with the shape of another tensor.
    sig: (T X, tensor Model) -> T
    like: onnx.Reshape(X, Model.shape)
    body: return reshape(X, Model.shape)
    examples:
      - ResizeLike(f32[1, 2], i32[[0], [0]]) -> f32[[1], [2]]

  - op: Slice
    doc: Cuts each axis from its start up to its end. For either, -1 is the size of the axis, -2 one less, and so on.
    sig: (T X, ints starts, ints ends) -> T
    body: |
      check len(starts) == len(ends) and len(ends) <= X.rank, "starts and ends need a value for each axis"
      for a in len(starts):
        first, last = [min(where(p < 0, X.shape[a] + 1 + p, p), X.shape[a]) for p of [starts[a], ends[a]]]
        check 0 <= first and first <= last, "axis ", a, " cannot be cut from ", starts[a], " to ", ends[a]
        X = narrow(X, a, first, last - first)
      return X
    examples:
      - Slice(f32[[1, 2, 3]], starts=[0, 1], ends=[-1, -2]) -> f32[[2]]

  - op: Tile
    doc: Repeats the whole of X along one axis.
    sig: (T X, int tiles=1, int axis=0) -> T
    like: onnx.Concat([X for i in tiles], axis=axis)
    body: return tile(X, [tiles if a == resolve_axis(axis, X.rank) else 1 for a in X.rank])
    examples:
      - Tile(f32[[1, 2]], tiles=2, axis=1) -> f32[[1, 2, 1, 2]]
