# Reading and writing the selection that a numpy index, encoded as TensorFlow does, makes of a tensor.
version: 1
dialect: ge
ops:
  - op: selection
    doc: >-
      For each axis of this shape, the first position selected, the step and the count; and then the
      shape of the selection. `masks` are the five masks in the order of `StridedSlice`.
    internal: true
    sig: (ints shape, ints begin, ints end, ints strides, ints masks) -> (ints, ints, ints, ints)
    body: |
      begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask = masks
      n = len(begin)
      check len(end) == n and len(strides) == n and n < 32, "begin, end and strides need one length, below 32"
      check ellipsis_mask & (ellipsis_mask - 1) == 0, "there is more than one ellipsis"
      def has(mask, j): return (mask >> j) & 1 == 1
      spare = len(shape) - len([j for j in n if not has(ellipsis_mask | new_axis_mask, j)])
      check spare >= 0, "there are more indices than the ", len(shape), " axes"
      firsts, steps, counts, result = zeros(len(shape)), ones(len(shape)), shape, []
      a = 0
      for j in n:
        if has(ellipsis_mask, j):
          result = [result, shape[a:a + spare]]
          a += spare
        elif has(new_axis_mask, j):
          result = [result, 1]
        elif has(shrink_axis_mask, j):
          check strides[j] > 0, "a single index needs a positive stride"
          firsts[a] = wrap(begin[j], shape[a])
          counts[a] = 1
          a += 1
        else:
          start, stop = none if has(begin_mask, j) else begin[j], none if has(end_mask, j) else end[j]
          first, count = slice_range(shape[a], start, stop, strides[j])
          firsts[a] = first
          steps[a] = strides[j]
          counts[a] = count
          result = [result, count]
          a += 1
      return firsts, steps, counts, [result, shape[a:]]

  - op: assign_selection
    doc: X with Values written into a selection, whose shape they must have.
    internal: true
    sig: (T X, T Values, any begin, any end, any strides, ints masks) -> T
    body: |
      firsts, steps, counts, shape = ge.selection(X.shape, ge.vector(begin), ge.vector(end), ge.vector(strides), masks)
      check Values.shape == shape, "the selection has shape ", shape, ", not ", Values.shape
      Values = reshape(Values, counts)
      Y = buffer(T, X.shape, X)
      kernel i in counts:
        Y[firsts + i * steps] = Values[i]
      return Y

  - op: StridedSlice
    doc: >-
      Indexes x as numpy does. Entry j of the index is `begin[j]:end[j]:strides[j]`, unless bit j of a
      mask makes it, in this order of precedence, an ellipsis, a new axis, or the single index
      `begin[j]`. `begin_mask` and `end_mask` leave out those bounds of a range.
    sig: >-
      (T x, Begin begin, End end, Step strides;
      int begin_mask=0, int end_mask=0, int ellipsis_mask=0, int new_axis_mask=0, int shrink_axis_mask=0) -> T
    types: &indexed {T: &basic [f16, f32, f64, integer, complex, bool], Begin: &index [i32, i64], End: *index, Step: *index}
    like: |
      if begin_mask + end_mask + ellipsis_mask + new_axis_mask + shrink_axis_mask > 0: return none
      return onnx.Slice(x, begin, end, none, strides)
    gradient: ge.StridedSliceGrad(i64[x.shape], begin, end, strides, dResult, begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)
    body: &read |
      masks = [begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask]
      firsts, steps, counts, shape = ge.selection(x.shape, ge.vector(begin), ge.vector(end), ge.vector(strides), masks)
      Y[i in counts] = x[firsts + i * steps]
      return reshape(Y, shape)
    examples:
      - StridedSlice(i32[0, 1, 2, 3, 4], i32[-1], i64[-100], i32[-2]) -> i32[4, 2, 0]
      - StridedSlice(i32[[1, 2], [3, 4]], i32[0, 1], i32[0, 0], i32[1, 1], ellipsis_mask=1, shrink_axis_mask=2) -> i32[2, 4]
      - StridedSlice(f32[[1, 2, 3], [4, 5, 6]], i32[1, 0], i32[0, 0], i32[1, -2], begin_mask=2, end_mask=3) -> f32[[6, 4]]

  - op: StridedSliceD
    doc: "`StridedSlice`, with the index as attributes."
    sig: >-
      (T x; ints begin, ints end, ints strides,
      int begin_mask=0, int end_mask=0, int ellipsis_mask=0, int new_axis_mask=0, int shrink_axis_mask=0) -> T
    types: {T: [f16, f32, i8, i32, u8, bool]}
    like: |
      if begin_mask + end_mask + ellipsis_mask + new_axis_mask + shrink_axis_mask > 0: return none
      return onnx.Slice(x, begin, end, none, strides)
    gradient: ge.StridedSliceGradD(dResult, x.shape, begin, end, strides, begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)
    body: *read
    examples:
      - StridedSliceD(i32[0, 1, 2, 3], begin=[1], end=[0], strides=[2], end_mask=1) -> i32[1, 3]
      - StridedSliceD(f32[0, 1, 2, 3], begin=[3], end=[0], strides=[-2]) -> f32[3, 1]

  - op: StridedSliceGrad
    doc: Zeros of this shape, with dy written into the selection that `StridedSlice` would read.
    sig: >-
      (Shape shape, Begin begin, End end, Step strides, T dy;
      int begin_mask=0, int end_mask=0, int ellipsis_mask=0, int new_axis_mask=0, int shrink_axis_mask=0) -> T
    types: {T: *basic, Shape: *index, Begin: *index, End: *index, Step: *index}
    like: none
    body: &gradient |
      masks = [begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask]
      return ge.assign_selection(ge.blank(T, ge.vector(shape)), dy, begin, end, strides, masks)
    examples:
      - StridedSliceGrad(i32[4], i32[3], i32[0], i32[-2], f32[5, 6]) -> f32[0, 6, 0, 5]
      - StridedSliceGrad(i64[3], i32[1], i64[2], i32[1], f32[5]) -> f32[0, 5, 0]

  - op: StridedSliceGradD
    doc: "`StridedSliceGrad`, with the shape and the index as attributes."
    sig: >-
      (T dy; ints shape, ints begin, ints end, ints strides,
      int begin_mask=0, int end_mask=0, int ellipsis_mask=0, int new_axis_mask=0, int shrink_axis_mask=0) -> T
    types: {T: *basic}
    like: none
    body: *gradient
    examples:
      - StridedSliceGradD(f32[5], shape=[3], begin=[1], end=[2], strides=[1]) -> f32[0, 5, 0]

  - op: StridedSliceAssign
    doc: x, with `input_value` written into the selection that `StridedSlice` would read. It does not broadcast.
    sig: >-
      (T x, Begin begin, End end, Step strides, T input_value;
      int begin_mask=0, int end_mask=0, int ellipsis_mask=0, int new_axis_mask=0, int shrink_axis_mask=0) -> T
    types: *indexed
    inplace: &inplace [[x, the result]]
    like: none
    body: &assign |
      masks = [begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask]
      return ge.assign_selection(x, input_value, begin, end, strides, masks)
    examples:
      - StridedSliceAssign(i32[0, 1, 2], i32[0], i32[3], i32[2], i32[8, 9]) -> i32[8, 1, 9]
      - StridedSliceAssign(f32[0, 1, 2], i64[1], i32[3], i64[1], f32[8, 9]) -> f32[0, 8, 9]

  - op: StridedSliceAssignD
    doc: "`StridedSliceAssign`, with the index as attributes."
    sig: >-
      (T x, T input_value; ints begin, ints end, ints strides,
      int begin_mask=0, int end_mask=0, int ellipsis_mask=0, int new_axis_mask=0, int shrink_axis_mask=0) -> T
    types: {T: [f16, f32, i16, i32]}
    inplace: *inplace
    like: none
    body: *assign
    examples:
      - StridedSliceAssignD(i32[0, 1], i32(9), begin=[-1], end=[0], strides=[1], shrink_axis_mask=1) -> i32[0, 9]
