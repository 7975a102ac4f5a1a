# The ops of Detectron's models. A box is x1, y1, x2, y2, and with `legacy_plus_one` it includes its far edges.
version: 1
dialect: caffe2
ops:
  - op: RoIAlign
    doc: >-
      The mean of a grid of bilinear samples in each bin of each region. A row of RoIs is an image's index, which may be
      left out for one image, and a box. With `aligned`, pixels have their centres at halves.
    sig: >-
      (T X, T RoIs; float spatial_scale=1.0, int pooled_h=1, int pooled_w=1, int sampling_ratio=-1, bool aligned=false,
      str order="NCHW") -> T
    types: &floats {T: [f32]}
    like: |
      return onnx.RoiAlign(X, narrow(RoIs, 1, 1, 4), i64(gather(RoIs, 0, 1)), output_height=pooled_h, output_width=pooled_w,
          sampling_ratio=max(sampling_ratio, 0), spatial_scale=spatial_scale,
          coordinate_transformation_mode="half_pixel" if aligned else "output_half_pixel")
    body: |
      is_last = is_channels_last(order)
      Images, Boxes = caffe2.split_rois(RoIs)
      return channels_last(roi_align(channels_first(X, is_last), Boxes * spatial_scale - (0.5 if aligned else 0.0), Images,
          [pooled_h, pooled_w], ones(2) * max(sampling_ratio, 0), least_size=-inf if aligned else 1.0), is_last)
    examples:
      - RoIAlign(f32[[[[1, 2], [3, 4]]]], f32[[0, 0, 0, 1, 1]], pooled_w=2) -> f32[[[[2.25, 2.75]]]]

  - op: RoIPool
    doc: The largest pixel in each bin of each region. Only inference is supported.
    sig: (T X, T RoIs; float spatial_scale=1.0, int pooled_h=1, int pooled_w=1, str order="NCHW", bool is_test=false) -> T
    types: *floats
    like: onnx.MaxRoiPool(X, RoIs, pooled_shape=[pooled_h, pooled_w], spatial_scale=spatial_scale)
    body: |
      check order == "NCHW", "the images must be NCHW"
      return roi_pool(X, RoIs, [pooled_h, pooled_w], spatial_scale)
    examples:
      - RoIPool(f32[[[[1, 2, 3], [6, 5, 4]]]], f32[[0, 0, 0, 2, 1]], pooled_w=2) -> f32[[[[6, 5]]]]

  - op: split_rois
    doc: The images' indices, which are 0 if the rows have only four numbers, and the boxes.
    internal: true
    sig: (f32 RoIs) -> (i64, f32)
    body: |
      check RoIs.rank == 2 and RoIs.shape[1] in [4, 5], "the regions have shape ", RoIs.shape, ", not [count, 4 or 5]"
      if RoIs.shape[1] == 4: return expand(0, RoIs.shape[:1]), RoIs
      return i64(gather(RoIs, 0, 1)), narrow(RoIs, 1, 1, 4)

  - op: move_boxes
    doc: >-
      Boxes moved and scaled by their deltas, and clipped to Limits, the images' widths and heights. The three
      broadcast, but for their last axis.
    internal: true
    sig: (f32 Boxes, f32 Deltas, f32 Limits, int edge) -> f32
    body: |
      Low, High = split(Boxes, [2, 2], -1)
      Shifts, Growths = split(Deltas, [2, 2], -1)
      Sizes = High - Low + edge
      Centres, Halves = Shifts * Sizes + (Low + 0.5 * Sizes), 0.5 * exp(min(Growths, log(1000 / 16))) * Sizes
      return concat([max(min(Corner, Limits - edge), 0) for Corner of [Centres - Halves, Centres + Halves - edge]], axis=-1)

  - op: GenerateProposals
    doc: >-
      The proposals of Faster R-CNN, as rows of an image's index and a box, and their scores. Scores is [N, A, H, W] for A
      anchors, and Deltas [N, 4A, H, W]. A row of Info is an image's height, width and scale. The best `pre_nms_topN`
      boxes are decoded, and those that are too small or overlap a better one are dropped. Boxes may not be rotated.
    sig: >-
      (f32 Scores, f32 Deltas, f32 Info, f32 Anchors; float spatial_scale=0.0625, int pre_nms_topN=6000,
      int post_nms_topN=300, float nms_thresh=0.7, float min_size=16.0, bool legacy_plus_one=true,
      bool correct_transform_coords=true, bool angle_bound_on=true, int angle_bound_lo=-90, int angle_bound_hi=90,
      float clip_angle_thresh=1.0) -> (f32, f32)
    body: |
      check Scores.rank == 4, "the scores need four axes"
      N, A, H, W = Scores.shape
      check Anchors.shape == [A, 4], "the anchors have shape ", Anchors.shape, ", not ", [A, 4]
      check Deltas.shape == [N, 4 * A, H, W] and Info.shape == [N, 3], "the deltas or the images' sizes do not fit the scores"
      edge, count = 0 + legacy_plus_one, min(pre_nms_topN, A * H * W) if pre_nms_topN > 0 else A * H * W
      Best, Order = top_k(flatten(Scores), count)
      def origin(n, i): return unravel(Order[n, i], [A, H, W])
      def anchor(place, side): return Anchors.at([place[0], side]) + f32(where(side % 2 == 0, place[2], place[1])) / spatial_scale
      def delta(n, place, side): return Deltas.at([n, 4 * place[0] + side, place[1:]])
      Placed[n in N, i in count, side in 4] = anchor(origin(n, i), side)
      Picked[n in N, i in count, side in 4] = delta(n, origin(n, i), side)
      Limits[n in N, i in 1, d in 2] = Info[n, 1 - d]
      Boxes = caffe2.move_boxes(Placed, Picked, Limits, edge)
      def fits(n, i, d):
        size = Boxes[n, i, d + 2] - Boxes[n, i, d] + edge
        return size >= min_size * Info[n, 2] and Boxes[n, i, d] + size / 2 < Limits[n, 0, d]
      Fitting[n in N, c in 1, i in count] = where(fits(n, i, 0) and fits(n, i, 1), Best[n, i], -inf)
      Taken = non_max_suppression(Boxes + f32[0, 0, edge, edge], Fitting, f32(nms_thresh), f32(-inf),
          post_nms_topN if post_nms_topN > 0 else count)
      Kept = true_positions(Taken >= 0)
      Images = Kept // Taken.shape[2]
      Rows = Images * count + gather(reshape(Taken, [Taken.size]), Kept)
      return concat(f32(unsqueeze(Images, [1])), gather(flatten(Boxes, 2), Rows), axis=1), gather(reshape(Best, [Best.size]), Rows)
    examples:
      - GenerateProposals(f32[[[[0.25, 0.5]]]], expand(f32(0), [1, 4, 1, 2]), f32[[20, 30, 1]], f32[[0, 0, 15, 15]], min_size=15.0)
        -> f32[[0, 0, 0, 15, 15]], f32[0.25]

  - op: BBoxTransform
    doc: >-
      Each region moved by its deltas for each class, which are first divided by `weights`, and clipped to its image. A
      row of Info is an image's height, width and scale. Also gives the number of regions in each image.
    sig: >-
      (f32 RoIs, f32 Deltas, f32 Info; floats weights, bool apply_scale=true, bool rotated=false, bool legacy_plus_one=true,
      bool correct_transform_coords=true, bool angle_bound_on=true, int angle_bound_lo=-90, int angle_bound_hi=90,
      float clip_angle_thresh=1.0) -> (f32, f32?)
    body: |
      check not rotated, "rotated boxes are not supported"
      check Info.rank == 2 and Info.shape[1] == 3 and len(weights) == 4, "an image needs three numbers, and a delta four weights"
      Images, Boxes = caffe2.split_rois(RoIs)
      count = Images.size
      check Deltas.rank == 2 and Deltas.shape[0] == count, "each region needs a row of deltas"
      Scales[r in count, c in 1, d in 1] = Info[Images[r], 2]
      Limits[r in count, c in 1, d in 2] = trunc(Info[Images[r], 1 - d] / Scales[r, 0, 0] + 0.5)
      Moved = caffe2.move_boxes(unsqueeze(Boxes, [1]) / Scales, reshape(Deltas, [count, Deltas.shape[1] // 4, 4]) / f32[weights],
          Limits, i64(legacy_plus_one))
      Counts[n in Info.shape[0]] = sum(r in count: f32(Images[r] == n))
      return reshape(Moved * Scales if apply_scale else Moved, Deltas.shape), Counts
    examples:
      - BBoxTransform(f32[[0, 0, 9, 9]], f32[[1, 0, 0, 0]], f32[[20, 12, 1]], weights=[2, 2, 1, 1]) -> f32[[5, 0, 11, 9]], f32[1]

  - op: BoxWithNMSLimit
    doc: >-
      The detections of each image, by class and then by score: their scores, boxes and classes, and how many each image
      has. Of the boxes of a class that score above `score_thresh`, those that overlap a better one are dropped, and then the
      best `detections_per_im` are kept. Splits holds the number of rows of each image.
    sig: >-
      (f32 Scores, f32 Boxes, f32? Splits; float score_thresh=0.05, float nms=0.3, int detections_per_im=100,
      bool soft_nms_enabled=false, str soft_nms_method="linear", float soft_nms_sigma=0.5, float soft_nms_min_score_thres=0.001,
      bool rotated=false, bool cls_agnostic_bbox_reg=false, bool input_boxes_include_bg_cls=true,
      bool output_classes_include_bg_cls=true, bool legacy_plus_one=true) -> (f32, f32, f32, f32?)
    body: |
      check not rotated and not soft_nms_enabled, "rotated boxes and soft suppression are not supported"
      Scores, Boxes = flatten(Scores), flatten(Boxes)
      count, classes, first, edge = Scores.shape[0], Scores.shape[1] - 1, i64(input_boxes_include_bg_cls), i64(legacy_plus_one)
      check Boxes.shape[0] == count, "each row of scores needs a row of boxes"
      Ends = i64[count] if Splits == none else scan(i64(Splits), 0)
      N = Ends.size
      check Ends[N - 1] == count, "the images' rows do not add up"
      def corner(i, c, side): return Boxes[i, side if cls_agnostic_bbox_reg else 4 * (c + first) + side]
      Outlines[c in classes, i in count, side in 4] = corner(i, c, side) + f32(side // 2 * edge)
      Own[c in classes, n in N, i in count] = where(Ends.at([n - 1], outside=0) <= i and i < Ends[n], Scores[i, c + first], -inf)
      Taken = non_max_suppression(Outlines, Own, f32(nms), f32(score_thresh), detections_per_im if detections_per_im > 0 else count)
      most = Taken.shape[2]
      Rows = flatten(transpose(Taken, [1, 0, 2]))
      Found[n in N, j in classes * most] = where(Rows[n, j] >= 0, Scores.at([Rows[n, j], j // max(most, 1) + first]), -inf)
      Stays = Rows >= 0
      if detections_per_im > 0:
        Best, Places = top_k(Found, min(detections_per_im, classes * most))
        Stays = scatter_elements(expand(false, Rows.shape), Places, Best > -inf, axis=1)
      Kept = true_positions(Stays)
      Row, Class = gather(reshape(Rows, [Rows.size]), Kept), Kept // most % classes
      Corners[k in Kept.size, side in 4] = corner(Row[k], Class[k], side)
      return gather(reshape(Found, [Found.size]), Kept), Corners, f32(Class + i64(output_classes_include_bg_cls)), reduce_sum(f32(Stays), [1])
    examples:
      - BoxWithNMSLimit(f32[[0, 0.5], [0, 0.75]], f32[[0, 0, 0, 0, 0, 0, 9, 9], [0, 0, 0, 0, 1, 1, 9, 9]])
        -> f32[0.75], f32[[1, 1, 9, 9]], f32[1], f32[1]

  - op: CollectRpnProposals
    doc: The best `rpn_post_nms_topN` regions of all levels. The inputs are each level's regions, and then their scores.
    sig: (f32... Inputs; int rpn_max_level=6, int rpn_min_level=2, int rpn_post_nms_topN=2000) -> f32
    body: |
      levels = rpn_max_level - rpn_min_level + 1
      check len(Inputs) == 2 * levels, "each of ", levels, " levels needs regions and scores"
      Order = argsort(concat(Inputs[levels:]), descending=true)
      return gather(concat(Inputs[:levels]), slice(Order, 0, 0, rpn_post_nms_topN))
    examples:
      - CollectRpnProposals(f32[[0, 1, 1, 2, 2]], f32[[0, 3, 3, 4, 4]], f32[0.25], f32[0.5], rpn_max_level=3, rpn_post_nms_topN=1)
        -> f32[[0, 3, 3, 4, 4]]

  - op: DistributeFpnProposals
    doc: >-
      The regions of each level of a pyramid, which their areas pick, and then the positions that put them back in
      their first order.
    sig: >-
      (f32 RoIs; int roi_canonical_scale=224, int roi_canonical_level=4, int roi_max_level=5, int roi_min_level=2,
      bool legacy_plus_one=true) -> tensor...
    body: |
      Images, Boxes = caffe2.split_rois(RoIs)
      def level(r):
        area = product([Boxes[r, d + 2] - Boxes[r, d] + legacy_plus_one for d in 2])
        steps = log(sqrt(area) / roi_canonical_scale + 1e-6) / log(f32(2))
        return min(max(i64(floor(roi_canonical_level + steps)), roi_min_level), roi_max_level)
      Levels[r in Images.size] = level(r)
      Parts = [gather(RoIs, true_positions(Levels == k)) for k of range(roi_min_level, roi_max_level + 1)]
      return [Parts, i32(argsort(argsort(Levels)))]
    examples:
      - DistributeFpnProposals(f32[[0, 0, 0, 200, 200], [0, 0, 0, 9, 9]], roi_max_level=3)
        -> f32[[0, 0, 0, 9, 9]], f32[[0, 0, 0, 200, 200]], i32[1, 0]

  - op: CollectAndDistributeFpnRpnProposals
    doc: The result of `CollectRpnProposals`, and then what `DistributeFpnProposals` makes of it.
    sig: >-
      (f32... Inputs; int roi_canonical_scale=224, int roi_canonical_level=4, int roi_max_level=5, int roi_min_level=2,
      int rpn_max_level=6, int rpn_min_level=2, int rpn_post_nms_topN=2000, bool legacy_plus_one=true) -> tensor...
    body: |
      RoIs = caffe2.CollectRpnProposals(Inputs, rpn_max_level=rpn_max_level, rpn_min_level=rpn_min_level,
          rpn_post_nms_topN=rpn_post_nms_topN)
      return [RoIs, caffe2.DistributeFpnProposals(RoIs, roi_canonical_scale, roi_canonical_level, roi_max_level, roi_min_level,
          legacy_plus_one)]
    examples:
      - CollectAndDistributeFpnRpnProposals(f32[[0, 1, 1, 2, 2]], f32[0.5], rpn_max_level=2, roi_max_level=2)
        -> f32[[0, 1, 1, 2, 2]], f32[[0, 1, 1, 2, 2]], i32[0]
