# Ops on boxes and regions of images.
version: 1
dialect: onnx
opset: 29
ops:
  - op: NonMaxSuppression
    doc: >
      Takes each class's boxes in falling order of score, skipping those that overlap one already taken by
      more than `iou_threshold`. Gives a row of batch, class and box for each. A box is two opposite corners,
      or with `center_point_box` a centre and a size.
    sig: (f32 boxes, f32 scores, int max_output_boxes_per_class=0, f32? iou_threshold, f32? score_threshold;
          int center_point_box=0) -> i64
    body: |
      check boxes.rank == 3 and boxes.shape[2] == 4, "the boxes must have shape [batch, box, 4]"
      A, B = split_evenly(boxes, 2, 2)
      Corners = concat([A - B / 2, A + B / 2] if center_point_box else [min(A, B), max(A, B)], axis=2)
      Overlap = f32(0) if iou_threshold == none else iou_threshold
      Taken = non_max_suppression(Corners, scores, Overlap, score_threshold, max_output_boxes_per_class)
      Offsets = true_positions(Taken >= 0)
      def row(place): return [place[:2], Taken.at(place)]
      Y[j in Offsets.size, d in 3] = row(unravel(Offsets[j], Taken.shape))[d]
      return Y
    examples:
      - NonMaxSuppression(f32[[[2, 2, 0, 0], [0, 0, 2, 3], [5, 5, 6, 6]]], f32[[[0.5, 0.9, 0.1]]], 9, f32[0.6])
        -> i64[[0, 0, 1], [0, 0, 2]]

  - op: RoiAlign
    since: 16
    doc: Pools each region, given as x1, y1, x2, y2, into a fixed grid of bins by bilinear sampling.
    sig: (T X, T rois, i64 batch_indices; str mode="avg", int output_height=1, int output_width=1,
          int sampling_ratio=0, float spatial_scale=1.0, str coordinate_transformation_mode="half_pixel") -> T
    types: &floats {T: [float]}
    body: |
      how = coordinate_transformation_mode
      check how in ["half_pixel", "output_half_pixel"], "unknown coordinate transformation '", how, "'"
      Regions = T.arithmetic(rois) * spatial_scale - (0.5 if how == "half_pixel" else 0.0)
      return roi_align(X, Regions, batch_indices, [output_height, output_width], [sampling_ratio, sampling_ratio],
          mode, -inf if how == "half_pixel" else 1.0)
    examples:
      - RoiAlign(f32[[[[1, 2], [3, 4]]]], f32[[0, 0, 2, 1]], i64[0]) -> f32[[[[1.5]]]]

  - op: RoiAlign
    until: 15
    doc: Pools each region into a fixed grid of bins, with no half-pixel shift.
    sig: (T X, T rois, i64 batch_indices; str mode="avg", int output_height=1, int output_width=1,
          int sampling_ratio=0, float spatial_scale=1.0) -> T
    types: *floats
    body: return onnx.RoiAlign@16(X, rois, batch_indices, mode, output_height, output_width, sampling_ratio,
      spatial_scale, "output_half_pixel")
    examples:
      - RoiAlign(f32[[[[1, 2], [3, 4]]]], f32[[0, 0, 1, 1]], i64[0]) -> f32[[[[2.5]]]]

  - op: MaxRoiPool
    doc: The largest pixel in each bin of each region, given as image, x1, y1, x2, y2.
    sig: (T X, T rois; ints pooled_shape, float spatial_scale=1.0) -> T
    types: *floats
    body: return roi_pool(X, rois, pooled_shape, spatial_scale)
    examples:
      - MaxRoiPool(f32[[[[1, 2], [3, 4]]]], f32[[0, 0, 0, 2, 2]], pooled_shape=[2, 1], spatial_scale=0.5)
        -> f32[[[[2], [4]]]]
