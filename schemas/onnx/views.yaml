# Ops that rearrange one tensor.
version: 1
dialect: onnx
opset: 29
ops:
  - op: Identity
    doc: Its input, which may also be a sequence or an optional.
    sig: (any? X) -> any?
    body: return X
    examples:
      - Identity(f32[1, 2]) -> f32[1, 2]

  - op: Reshape
    doc: >-
      The same elements in another shape. One size may be -1, for whatever is left. Unless
      `allowzero` is set, a size of 0 stands for the input's own.
    sig: (T X, ints shape; bool allowzero=false) -> T
    body: |
      if not allowzero:
        for a in min(len(shape), X.rank): shape[a] = where(shape[a] == 0, X.shape[a], shape[a])
      return infer_reshape(X, shape)
    examples:
      - Reshape(f32[[1, 2], [3, 4]], [0, 1, -1]) -> f32[[[1, 2]], [[3, 4]]]
      - Reshape(f32[1, 2, 3], [2, -1]) -> error "cannot reshape"

  - op: Flatten
    doc: A matrix whose rows run over the axes before `axis`, and its columns over the rest.
    sig: (T X; int axis=1) -> T
    body: return flatten(X, axis)
    examples:
      - Flatten(f32[[1, 2], [3, 4]], axis=0) -> f32[[1, 2, 3, 4]]

  - op: Squeeze
    doc: Removes these axes of size 1; by default, all of them.
    sig: (T X, ints? axes) -> T
    body: return squeeze(X, none if axes == none or len(axes) == 0 else axes)
    examples:
      - Squeeze(f32[[[1], [2]]], [0]) -> f32[[1], [2]]

  - op: Unsqueeze
    doc: Inserts axes of size 1 at these positions of the result.
    sig: (T X, ints axes) -> T
    body: return unsqueeze(X, axes)
    examples:
      - Unsqueeze(f32[1, 2], [-1]) -> f32[[1], [2]]

  - op: Transpose
    doc: Axis i of the result is axis perm[i] of X. By default the axes are reversed.
    sig: (T X; ints? perm) -> T
    body: return transpose(X, perm)
    examples:
      - Transpose(f32[[1, 2], [3, 4]]) -> f32[[1, 3], [2, 4]]

  - op: Expand
    since: 8
    doc: Broadcasts X with a shape.
    sig: (T X, ints shape) -> T
    body: return expand(X, shape)
    examples:
      - Expand(f32[[1], [2]], [1, 2]) -> f32[[1, 1], [2, 2]]

  - op: Tile
    since: 6
    doc: Repeats the whole of X along each axis.
    sig: (T X, ints repeats) -> T
    body: return tile(X, repeats)
    examples:
      - Tile(f32[1, 2], [2]) -> f32[1, 2, 1, 2]

  - op: DepthToSpace
    doc: >-
      Moves channels into square blocks. The place in the block is the major part of the old channel
      in mode "DCR", and the minor part in "CRD".
    sig: (T X; int blocksize, str mode="DCR") -> T
    body: |
      check mode in ["DCR", "CRD"], "unknown mode ", mode
      return depth_to_space(X, blocksize, mode == "CRD")
    examples:
      - DepthToSpace(reshape(f32[range(8)], [1, 8, 1, 1]), blocksize=2, mode="CRD") -> f32[[[[0, 1], [2, 3]], [[4, 5], [6, 7]]]]

  - op: SpaceToDepth
    doc: Moves square blocks into channels; the inverse of `DepthToSpace` in the same mode.
    sig: (T X; int blocksize, str mode="DCR") -> T
    body: |
      check mode in ["DCR", "CRD"], "unknown mode ", mode
      return space_to_depth(X, blocksize, mode == "CRD")
    examples:
      - SpaceToDepth(f32[[[[1, 2], [3, 4]]]], blocksize=2) -> f32[[[[1]], [[2]], [[3]], [[4]]]]

  - op: Slice
    doc: Takes start:end:step along each of the axes, which by default are the first ones.
    sig: (T X, ints starts, ints ends, ints? axes, ints? steps) -> T
    body: |
      count = len(starts)
      axes = resolve_axes(range(count) if axes == none else axes, X.rank)
      steps = per_axis(steps, count, 1, "steps")
      check len(ends) == count and len(axes) == count, "starts, ends and axes differ in length"
      for j in count:
        # Unlike Python, ONNX goes backwards from the first element if the start lies before it.
        start = where(steps[j] < 0, max(starts[j], -X.shape[axes[j]]), starts[j])
        X = slice(X, axes[j], start, ends[j], steps[j])
      return X
    examples:
      - Slice(f32[[1, 2, 3], [4, 5, 6]], [1, 0], [1000, -1]) -> f32[[4, 5]]
      - Slice(f32[1, 2, 3], [-1], [-1000], [0], [-2]) -> f32[3, 1]

  - op: Split
    doc: Cuts an axis into parts of the sizes in `split`, or else evenly, with the last ones shorter.
    sig: (T X, ints? split; int axis=0, int? num_outputs) -> T...
    body: |
      if split != none and len(split) > 0: return split(X, split, axis)
      return split_evenly(X, output_count if num_outputs == none else num_outputs, axis)
    examples:
      - Split(f32[1, 2, 3], [1, 2]) -> f32[1], f32[2, 3]
      - Split(f32[1, 2, 3], num_outputs=2) -> f32[1, 2], f32[3]
