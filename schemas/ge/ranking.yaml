# Ops that rank: the best elements of rows, and the best boxes of Faster R-CNN's region proposals.
version: 1
dialect: ge
ops:
  - op: TopK
    doc: >-
      The k largest elements of each row, in descending order whatever `sorted` says, and their
      positions. Of equal elements the earlier comes first, and NaN ranks above every number.
    sig: (T x, Index k; bool sorted=true, type index_type=i32) -> (T, tensor)
    types: &real {T: [f16, f32, f64, integer]}
    like: |
      Values, Places = onnx.TopK(x, k)
      return Values, index_type(Places)
    body: |
      Values, Places = top_k(x, ge.scalar(k))
      return Values, index_type(Places)
    examples:
      - TopK(f32[1, 5, 3, 5], i32(3)) -> f32[5, 5, 3], i32[1, 3, 2]

  - op: TopKD
    doc: >-
      `TopK` along the axis `dim`, of the smallest elements unless `largest`. `assist_seq` is a table
      for Ascend hardware, twice as long as that axis; its values are not read.
    sig: (T x, f16 assist_seq; int k, bool sorted=true, int dim=-1, bool largest=true) -> (T, i32)
    types: *real
    like: |
      Values, Places = onnx.TopK(x, k, dim, i64(largest))
      return Values, i32(Places)
    body: |
      wanted = [2 * x.shape[resolve_axis(dim, x.rank)]]
      check assist_seq.shape == wanted, "assist_seq has shape ", assist_seq.shape, ", not ", wanted
      Values, Places = top_k(x, k, dim, largest)
      return Values, i32(Places)
    examples:
      - TopKD(f32[3, 1], f16[0, 1, 0, 0], k=1, largest=false) -> f32[1], i32[1]

  - op: InTopK
    doc: >-
      For each row of x1, whether fewer than k of its entries exceed the one that x2 names. It is
      false if x2 is out of range, or the row holds an infinity or NaN.
    sig: (f32 x1, Index x2, Count k) -> bool
    types: {Index: &index [i32, i64], Count: *index}
    like: none
    body: &in_top_k |
      check x1.rank == 2 and x2.shape == x1.shape[:1], "x1 must be a matrix, and x2 name a class for each row"
      batch, classes = x1.shape
      Limit = i64(reshape(ge.scalar(k), []))
      Target[b in batch] = x1.at([b, i64(x2[b])], outside=nan)
      Above[b in batch] = sum(c in classes: i32(x1[b, c] > Target[b]))
      Peak[b in batch] = max(c in classes: abs(x1[b, c]))
      return (i64(Above) < Limit) & (Peak < inf) & (Target == Target)
    examples:
      - InTopK(f32[[1, 3, 2], [2, 2, 2], [1, nan, 0]], i32[0, 2, 0], i32(2)) -> bool[false, true, false]
      - InTopK(f32[[1, 3]], i64[1], i32(1)) -> bool[true]
      - InTopK(f32[[1, 3, 2], [1, 3, 2]], i64[2, 0], i32(2)) -> bool[true, false]

  - op: InTopKD
    doc: "`InTopK`, with k as an attribute."
    sig: (f32 x1, Index x2; int k) -> bool
    types: {Index: *index}
    like: none
    body: *in_top_k
    examples:
      - InTopKD(f32[[1, 3], [1, 3]], i64[1, 2], k=1) -> bool[true, false]

  - op: Proposal
    doc: >-
      The region proposals of Faster R-CNN. For A anchors, `cls_prob` is [N, 2A, H, W] with the
      foreground scores last, `bbox_delta` is [N, 4A, H, W], and a row of `im_info` starts with the
      image's height and width. There is an anchor for each `ratio` and, within it, each `scale`.
      The boxes are decoded in f32, clipped, filtered by `min_size` and by a score above 0, cut to the
      best `pre_nms_topn`, and suppressed where they overlap by more than `iou_threshold`. The results
      are the columns (image, x1, y1, x2, y2) as [N, 5, post_nms_topn], and their number in the first
      column of [N, 8], both padded with zeros.
    sig: >-
      (T cls_prob, T bbox_delta, S im_info; float feat_stride=16.0, float base_size=16.0,
      float min_size=16.0, floats ratio=[0.5, 1.0, 2.0], floats scale=[8.0, 16.0, 32.0],
      int pre_nms_topn=3000, int post_nms_topn=304, float iou_threshold=0.7,
      bool output_actual_rois_num=false) -> (T, i32)
    types: {T: &floats [f16, f32], S: *floats}
    like: none
    body: |
      check cls_prob.rank == 4, "cls_prob must have rank 4"
      N, channels, H, W = cls_prob.shape
      A = len(ratio) * len(scale)
      check channels == 2 * A, "ratio and scale make ", A, " anchors, but cls_prob has ", channels, " channels"
      Widths = floor(sqrt(f32(base_size * base_size) / f32[ratio]) + 0.5)
      Heights = floor(Widths * f32[ratio] + 0.5)
      Reach = reshape((unsqueeze(stack(Widths, Heights, axis=1), [1]) * align(f32[scale], 3) - 1) / 2, [A, 2])
      def corner(a, side, place):
        centre = f32((base_size - 1) / 2) + f32(place) * feat_stride
        return centre + f32(2 * (side // 2) - 1) * Reach[a, side % 2]
      Anchors[n in N, a in A, side in 4, h in H, w in W] = corner(a, side, where(side % 2 == 0, w, h))
      return ge.ProposalD(cls_prob, bbox_delta, im_info, reshape(Anchors, [N, 4 * A, H, W]), feat_stride,
          base_size, min_size, ratio, scale, pre_nms_topn, post_nms_topn, iou_threshold)
    examples:
      - Proposal(f32[[[[0]], [[0.5]]]], expand(f32(0), [1, 4, 1, 1]), f32[[32, 32]], ratio=[1.0], scale=[1.0], post_nms_topn=16)
        -> pad(f32[[[0], [0], [0], [16], [16]]], [0, 0, 0], [0, 0, 15]), i32[[1, 0, 0, 0, 0, 0, 0, 0]]

  - op: ProposalD
    doc: "`Proposal`, with the anchors' x1, y1, x2 and y2 given in `rpn_bbox`, [N, 4A, H, W]."
    sig: >-
      (T cls_prob, T bbox_delta, S im_info, R rpn_bbox; float feat_stride=16.0, float base_size=16.0,
      float min_size=16.0, floats ratio=[0.5, 1.0, 2.0], floats scale=[8.0, 16.0, 32.0],
      int pre_nms_topn=3000, int post_nms_topn=304, float iou_threshold=0.7,
      bool output_actual_rois_num=false) -> (T, i32)
    types: {T: *floats, S: *floats, R: *floats}
    like: none
    body: |
      check len(ratio) > 0 and len(scale) > 0, "ratio and scale must not be empty"
      check [feat_stride, base_size, min_size, ratio, scale] > 0, "feat_stride, base_size, min_size, ratio and scale must be positive"
      check pre_nms_topn > 0, "pre_nms_topn must be positive"
      check post_nms_topn > 0 and post_nms_topn % 16 == 0, "post_nms_topn must be a positive multiple of 16"
      check 0 < iou_threshold and iou_threshold <= 1, "iou_threshold must be above 0 and at most 1"
      check cls_prob.rank == 4 and cls_prob.shape[1] % 2 == 0, "cls_prob must have shape [N, 2A, H, W]"
      N, A, H, W = cls_prob.shape // [1, 2, 1, 1]
      for X of [bbox_delta, rpn_bbox]: check X.shape == [N, 4 * A, H, W], "shape ", X.shape, " should be ", [N, 4 * A, H, W]
      check im_info.rank == 2 and im_info.shape[0] == N and im_info.shape[1] >= 2, "im_info needs a height and a width for each image"

      def decoded(n, a, axis, sign, h, w):  # axis 0 is x, and sign is -1 for the low side
        low, high = f32(rpn_bbox[n, 4*a + axis, h, w]), f32(rpn_bbox[n, 4*a + axis + 2, h, w])
        size = high - low + 1
        centre = low + size / 2 + f32(bbox_delta[n, 4*a + axis, h, w]) * size
        reach = size * exp(f32(bbox_delta[n, 4*a + axis + 2, h, w])) / 2
        return max(min(centre + f32(sign) * reach, f32(im_info[n, 1 - axis]) - 1), 0)
      Corners[n in N, end in 2, axis in 2, a in A, h in H, w in W] = decoded(n, a, axis, 2*end - 1, h, w)
      count = A * H * W
      Boxes, Scores = reshape(Corners, [N, 4, count]), reshape(f32(narrow(cls_prob, 1, A, A)), [N, count])

      def is_wide(n, axis, i): return Boxes[n, axis + 2, i] - Boxes[n, axis, i] >= min_size - 1
      Admitted[n in N, i in count] = where(is_wide(n, 0, i) & is_wide(n, 1, i) & (Scores[n, i] > 0), Scores[n, i], 0)
      Best, Places = top_k(Admitted, min(pre_nms_topn, count))
      # A box includes its last pixel, so its high sides lie one further out.
      Outlines[n in N, j in Best.shape[1], side in 4] = Boxes.at([n, side, Places[n, j]]) + f32(side // 2)
      Taken, Counts = non_max_suppression(Outlines, unsqueeze(Best, [1]), f32(iou_threshold), f32(0), post_nms_topn)

      def entry(n, field, j):
        value = Boxes.at([n, field - 1, Places.at([n, Taken.at([n, 0, j])])])
        return where(j < Counts[n, 0], where(field == 0, f32(n), value), 0)
      Rois[n in N, field in 5, j in post_nms_topn] = T(entry(n, field, j))
      return Rois, pad(i32(Counts), [0, 0], [0, 7])
    examples:
      - ProposalD(f32[[[[0]], [[0.5]]]], expand(f32(0), [1, 4, 1, 1]), f32[[18, 32]], f32[[[[2]], [[0]], [[21]], [[19]]]], post_nms_topn=16)
        -> pad(f32[[[0], [2], [0], [22], [17]]], [0, 0, 0], [0, 0, 15]), i32[[1, 0, 0, 0, 0, 0, 0, 0]]

  - op: insertion_points
    doc: For each element of a row of Values, how many of that row of Sorted come before it.
    internal: true
    sig: (T Sorted, T Values, bool after_equals) -> i64
    body: |
      check Sorted.rank == 2 and Values.rank == 2 and Sorted.shape[0] == Values.shape[0], "expected two matrices of as many rows"
      Y = buffer(i64, Values.shape)
      kernel b in Values.shape[0], j in Values.shape[1]:
        var low = i64(0)
        var high = i64(Sorted.shape[1])
        while low < high:
          middle = (low + high) // 2
          entry = Sorted.at([b, middle])
          if (not (Values[b, j] < entry) if after_equals else entry < Values[b, j]): low = middle + 1
          else: high = middle
        Y[b, j] = low
      return Y

  - op: LowerBound
    doc: The first place in its row of `sorted` where each value could go and keep the order.
    sig: (T sorted, T values; type out_type=i32) -> tensor
    types: {T: [number]}
    body: return out_type(ge.insertion_points(sorted, values, false))
    examples:
      - LowerBound(f32[[1, 2, 2]], f32[[2, 0]]) -> i32[[1, 0]]

  - op: UpperBound
    doc: The last place in its row of `sorted` where each value could go and keep the order.
    sig: (T sorted, T values; type out_type=i32) -> tensor
    types: {T: [number]}
    body: return out_type(ge.insertion_points(sorted, values, true))
    examples:
      - UpperBound(f32[[1, 2, 2]], f32[[2, 0]]) -> i32[[3, 0]]

  - op: Bucketize
    doc: How many of the ascending boundaries each element reaches.
    sig: (T x; floats boundaries=[]) -> i32
    types: {T: [number]}
    body: |
      Wide = f32 if T == f32 else f64
      Edges = reshape(Wide[boundaries], [1, len(boundaries)])
      return i32(reshape(ge.insertion_points(Edges, reshape(Wide(x), [1, x.size]), true), x.shape))
    examples:
      - Bucketize(f32[-1, 0, 7], boundaries=[0.0, 5.0]) -> i32[0, 1, 2]

  - op: NonMaxSuppressionV3
    doc: >-
      The positions of at most `limit` boxes that score above `least_score`, best first. One that overlaps a better
      one by more than `overlap` is left out. A box is two opposite corners.
    sig: (T boxes, T scores, int limit, S overlap, S least_score) -> i32
    types: {T: [f16, f32], S: [f16, f32]}
    body: |
      check scores.rank == 1 and boxes.shape == [scores.size, 4], "expected four coordinates for each score"
      A, B = split(f32(boxes), [2, 2], 1)
      Boxes = unsqueeze(concat(min(A, B), max(A, B), axis=1), [0])
      Taken, Counts = non_max_suppression(Boxes, unsqueeze(f32(scores), [0, 1]), f32(overlap), f32(least_score), limit)
      Y[j in dim(Counts[0, 0], 0, scores.size)] = i32(Taken.at([0, 0, j]))
      return Y
    examples:
      - NonMaxSuppressionV3(f32[[0, 0, 1, 1], [1, 1, 0, 0], [2, 2, 3, 3]], f32[1, 3, 2], 3, f32(0.5), f32(0)) -> i32[1, 2]
