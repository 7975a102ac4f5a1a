# Core ML's ops that give a tensor with some elements changed.
version: 1
dialect: mil
ops:
  - op: scatter
    doc: >-
      Merges `updates` into the slices along an axis that the indices name. `mode` is "update",
      "add", "sub", "mul", "div", "max" or "min".
    sig: >-
      (T data, Index indices, T updates; int axis=0, str mode="add", bool validate_indices=false) ->
      T
    body: |
      a = resolve_axis(axis, data.rank)
      Shape = [data.shape[:a], indices.size, data.shape[a+1:]]
      Places = expand(align(reshape(indices, [indices.size]), data.rank, a), Shape)
      return mil.scatter_along_axis(data, Places, reshape(updates, Shape), a, mode)
    examples:
      - scatter(f32[[1, 2], [3, 4]], i32[1], f32[[10, 20]]) -> f32[[1, 2], [13, 24]]

  - op: scatter_along_axis
    doc: Like `scatter`, for the elements that `gather_along_axis` would pick.
    sig: >-
      (T data, Index indices, T updates; int axis=0, str mode="add", bool validate_indices=false) ->
      T
    body: return scatter_elements(data, indices, updates, axis, "none" if mode == "update" else mode)
    examples:
      - scatter_along_axis(f32[1, 2, 3], i32[2, 0], f32[8, 9], mode="update") -> f32[9, 2, 8]

  - op: scatter_nd
    doc: Like `scatter`, for the slices that `gather_nd` would pick.
    sig: (T data, Index indices, T updates; str mode="add", bool validate_indices=false) -> T
    body: return scatter_nd(data, indices, updates, "none" if mode == "update" else mode)
    examples:
      - scatter_nd(f32[[1, 2], [3, 4]], i32[[1, 0]], f32[5], mode="mul") -> f32[[1, 2], [15, 4]]

  - op: slice_update
    doc: x with `update` in place of what `slice_by_index` would give.
    sig: >-
      (T x, T update, ints begin, ints end; ints? stride, ints? begin_mask, ints? end_mask, ints?
      squeeze_mask) -> T
    body: |
      rank = x.rank
      check len(begin) == rank and len(end) == rank, "begin and end need a value for each of ", rank, " axes"
      step, picked = per_axis(stride, rank, 1, "stride"), per_axis(squeeze_mask, rank, 0, "squeeze_mask")
      from_start, to_end = per_axis(begin_mask, rank, 0, "begin_mask"), per_axis(end_mask, rank, 0, "end_mask")
      first, counts = zeros(rank), ones(rank)
      for a in rank:
        if picked[a]:
          first[a] = 0 if from_start[a] else wrap(begin[a], x.shape[a])
        else:
          start, count = slice_range(x.shape[a], none if from_start[a] else begin[a], none if to_end[a] else end[a], step[a])
          first[a] = start
          counts[a] = count
      Wanted = [counts[a] for a in rank if not picked[a]]
      check update.shape == Wanted or update.shape == counts, "the update has shape ", update.shape, ", not ", Wanted
      New = reshape(update, counts)
      Y[i in x.shape] = where(all([(i[a] - first[a]) % step[a] == 0 for a in rank]), New.at((i - first) // step, outside=x[i]), x[i])
      return Y
    examples:
      - slice_update(f32[1, 2, 3, 4], f32[8, 9], begin=[1], end=[4], stride=[2]) -> f32[1, 8, 3, 9]
      - slice_update(f32[[1, 2], [3, 4]], f32[8, 9], begin=[-1, 0], end=[0, 2], squeeze_mask=[1, 0]) -> f32[[1, 2], [8, 9]]
