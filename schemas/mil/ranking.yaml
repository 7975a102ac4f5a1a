# Core ML's ops that order elements, or pick the best.
version: 1
dialect: mil
ops:
  - op: argsort
    doc: The positions that sort x along an axis, by default with the largest first.
    sig: (T x; int axis=-1, bool ascending=false) -> i32
    types: {T: [number]}
    body: return i32(argsort(x, axis, not ascending))
    examples:
      - argsort(f32[1, 3, 2]) -> i32[1, 2, 0]

  - op: topk
    doc: >-
      The k largest or smallest elements along an axis, best first, and their positions. A k of -1
      takes all.
    sig: >-
      (T x; int k=1, int axis=-1, bool ascending=false, bool sort=true, bool return_indices=true,
      str output_indices_dtype="int32") -> (T, tensor)
    types: {T: [number]}
    like: |
      Values, Places = onnx.TopK(x, k, axis, i64(not ascending))
      return Values, i32(Places)
    body: |
      Values, Places = top_k(x, where(k == -1, x.shape[axis], k), axis, not ascending)
      return Values, mil.cast(Places, output_indices_dtype)
    examples:
      - topk(f32[1, 3, 2], k=2) -> f32[3, 2], i32[1, 2]

  - op: classify
    doc: >-
      The class with the highest probability, and the probabilities as one row, with a column for
      each class.
    sig: (T probabilities; any classes) -> (tensor, T)
    types: {T: [float]}
    body: |
      Labels = string[classes] if kind(classes[0]) == "string" else i64[classes]
      check probabilities.size == Labels.size, "there are ", Labels.size, " classes but ", probabilities.size, " probabilities"
      return gather(Labels, arg_max(reshape(probabilities, [Labels.size]))), reshape(probabilities, [1, Labels.size])
    examples:
      - classify(f32[0.25, 0.75], classes=[3, 5]) -> i64(5), f32[[0.25, 0.75]]

  - op: non_maximum_suppression
    doc: >-
      Takes boxes (centre x, centre y, width, height) by their best score, and skips those that
      overlap a taken one too much. Gives their coordinates, scores and positions, padded with 0, 0
      and -1, and their number. With `score_threshold` the inputs are [batch, box, 4] and [batch,
      box, class]; without, as from iOS 17, the boxes run along the last axis.
    sig: >-
      (T boxes, T scores; float iou_threshold, int max_boxes, float? score_threshold, bool
      per_class_suppression=false) -> (T, T, i32, i32)
    types: {T: [float]}
    body: |
      def by_box(X): return swap_last_axes(X, score_threshold == none)
      Boxes, Scores = by_box(boxes), by_box(scores)
      batch, count = Boxes.shape[:2]
      Centres, Halves = f64(narrow(Boxes, 2, 0, 2)), f64(narrow(Boxes, 2, 2, 2)) / 2
      Corners = concat(Centres - Halves, Centres + Halves, axis=2)
      if per_class_suppression:  # each class moves to a region of its own
        Corners = Corners + f64(arg_max(Scores, 2, true)) * (2 * reduce_max(abs(Corners)) + 1)
      Best = f64(reshape(reduce_max(Scores, [2]), [batch, 1, count]))
      if score_threshold != none: Best = where(Best >= score_threshold, Best, -inf)
      Taken, Counts = non_max_suppression(Corners, Best, f64(iou_threshold), f64(-inf), max_boxes)
      Places[n in batch, j in max_boxes] = Taken.at([n, 0, j], outside=-1)
      def pick(X):
        Y[n in batch, j in max_boxes, c in X.shape[2]] = X.at([n, Places[n, j], c], outside=T(0))
        return by_box(Y)
      return pick(Boxes), pick(Scores), i32(Places), i32(reshape(Counts, [batch]))
    examples:
      - |
        non_maximum_suppression(f32[[[0, 0, 2, 2], [0, 0, 2, 3]]], f32[[[1], [2]]], iou_threshold=0.5, max_boxes=2,
            score_threshold=0) -> f32[[[0, 0, 2, 3], [0, 0, 0, 0]]], f32[[[2], [0]]], i32[[1, -1]], i32[1]
