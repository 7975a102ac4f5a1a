# Ops on boxes and regions of images.
version: 1
dialect: core
ops:
  - op: non_max_suppression
    doc: >
      For each class, takes boxes in falling order of score, and skips one whose intersection over union
      with a box already taken exceeds `Overlap`. Boxes is [batch, box, 4], two low coordinates and then
      two high ones; Scores is [batch, class, box]. Only scores above `Floor` count. Gives the boxes taken,
      [batch, class, the lesser of limit and box] padded with -1, and their number, [batch, class].
    sig: (T Boxes, T Scores, T Overlap, T? Floor; int limit) -> (i64, i64)
    types: {T: [float]}
    body: |
      check Scores.rank == 3, "the scores need three axes"
      batch, classes, count = Scores.shape
      check Boxes.shape == [batch, count,
          4], "boxes of shape ", Boxes.shape, " do not fit scores of shape ", Scores.shape
      rows, most = batch * classes, min(max(limit, 0), count)
      Rows, Overlap = reshape(Scores, [rows, count]), reshape(Overlap, [])
      if Floor != none: Floor = reshape(Floor, [])
      def area(box): return (box[2] - box[0]) * (box[3] - box[1])
      def overlaps(a, b):
        shared = product(max(min(a[2:], b[2:]) - max(a[:2], b[:2]), 0))
        return shared > 0 and shared / (area(a) + area(b) - shared) > Overlap[]
      Keys[r in rows, i in count] = where(Floor == none or Rows[r, i] > Floor[], sort_key(Rows[r, i], false), 0)
      Taken, Counts = buffer(i64, [rows, most], -1), buffer(i64, [rows], 0)
      # The boxes taken stand in groups, each tested at once on lanes. The empty ones overlap nothing.
      width = 16
      groups = most // width + 1
      Rivals, Hits = buffer(T, [rows, groups, 4, width], 0), buffer(i32, [rows, width])
      def has_room(r): return Counts[r] < most
      def consider(r, i):
        box, taken = [Boxes.at([r // max(classes, 1), i, d]) for d in 4], max(min(Counts[r], most - 1), 0)
        var is_free = true
        var group = 0
        while is_free and group * width < taken:
          kernel k in width: Hits[r, k] = i32(overlaps(box, [Rivals.at([r, group, d, k]) for d in 4]))
          is_free = sum([Hits[r, k] for k in width]) == 0
          group += 1
        if is_free:
          for d of range(4): Rivals[r, min(taken // width, groups - 1), d, taken % width] = box[d]
          Taken[r, taken] = i
          Counts[r] = taken + 1
      visit_largest(Keys, has_room, consider)
      return reshape(Taken, [batch, classes, most]), reshape(Counts, [batch, classes])
    examples:
      - non_max_suppression(f32[[[0, 0, 2, 2], [0, 0, 2, 3], [5, 5, 6, 6]]], f32[[[0.5, 0.9, 0.1]]], f32(0.6), limit=3)
        -> i64[[[1, 2, -1]]], i64[[2]]

  - op: roi_align
    doc: >
      Divides each region into `bins` (rows, columns), and gives the "avg" or "max" of a grid of bilinear
      samples in each. X is [batch, channel, height, width]. A row of Regions is x1, y1, x2, y2, with
      pixel centres at whole numbers, in the image that Images names. `samples` is the grid's rows and
      columns; 0 means about one a pixel. As in Caffe2, "max" compares the weighted corners of samples.
    sig: (T X, C Regions, Index Images; ints bins, ints samples, str mode="avg", float least_size=-inf) -> T
    types: {T: [float], C: [float]}
    body: |
      check X.rank == 4, "the images need four axes"
      check Images.rank == 1 and Regions.shape == [Images.size, 4], "each region needs four coordinates and an image"
      check mode in ["avg", "max"], "unknown mode '", mode, "'"
      regions, channels, Space = Images.size, X.shape[1], X.shape[2:]
      Wide = T.arithmetic
      check (Images >= 0) & (i64(Images) < X.shape[0]), "a region's image index is out of range"
      if min(samples) <= 0:  # the time follows the regions' sizes
        check ~(abs(f64(Regions)) > 1024 + 16 * max(Space)), "a region lies far outside its image"
      def sample(merge):
        kernel r in regions, bin in bins:
          start = [Wide(Regions[r, 1]), Wide(Regions[r, 0])]
          end = [Wide(Regions[r, 3]), Wide(Regions[r, 2])]
          size = max(end - start, least_size) / Wide(bins)
          grid = [samples[d] if samples[d] > 0 else max(i64(ceil(size[d])), 0) for d in 2]
          share = 1 / Wide(max(product(grid), 1))
          for g in grid:
            point = start + Wide(bin) * size + (Wide(g) + 0.5) * size / Wide(grid)
            inside = all(point >= -1) and all(point <= Wide(Space))
            clamped = min(max(point, 0), Wide(Space - 1))
            low, y, x = i64(clamped), clamped[0] - floor(clamped[0]), clamped[1] - floor(clamped[1])
            weights = [(1 - y) * (1 - x), (1 - y) * x, y * (1 - x), y * x]
            image = Images[r]
            def value(c):
              corners = weights * [Wide(X.at([image, c, low + [k // 2, k % 2]])) for k in 4]
              return where(inside, sum(corners) * share if mode == "avg" else max(corners), 0)
            merge([r, bin], value)
          def zero(c): return 0
          if mode == "max" and min(grid) == 0: merge([r, bin], zero)
      how, blank = ["add", 0.0] if mode == "avg" else ["max", -inf]
      most = product(samples) if min(samples) > 0 else i64.highest
      Pooled = accumulate(expand(Wide(blank), [regions, bins, channels]), how, most, sample, depth=3)
      Y[r in regions, c in channels, bin in bins] = T(Pooled[r, bin, c])
      return Y
    examples:
      - roi_align(f32[[[[1, 2], [3, 4]]]], f32[[0, 0, 1, 1]], i64[0], bins=[1, 2], samples=[0, 0])
        -> f32[[[[2.25, 2.75]]]]

  - op: roi_pool
    doc: >
      Divides each region into `bins` (rows, columns), and gives the largest pixel of each, or 0 for a bin
      outside the image. A row of Regions is the image's index and then x1, y1, x2, y2, both ends included,
      which are multiplied by `scale` and rounded.
    sig: (T X, T Regions; ints bins, float scale=1.0) -> T
    types: {T: [float]}
    body: |
      check X.rank == 4 and len(bins) == 2, "the images need four axes and the bins two"
      check Regions.rank == 2 and Regions.shape[1] == 5, "each region needs an image and four coordinates"
      Space = X.shape[2:]
      def pixel(x): return i64(trunc(f32(x) * scale + (0.5 if x >= 0 else -0.5)))
      Y = buffer(T, [Regions.shape[0], X.shape[1], bins])
      kernel r in Regions.shape[0], bin in bins:
        start = [pixel(Regions[r, 2]), pixel(Regions[r, 1])]
        size = f32(max([pixel(Regions[r, 4]), pixel(Regions[r, 3])] - start + 1, 1)) / f32(bins)
        low = min(max(i64(floor(f32(bin) * size)) + start, 0), Space)
        high = min(max(i64(ceil(f32(bin + 1) * size)) + start, 0), Space)
        kernel c in X.shape[1]:
          var largest = T(-inf) if all(low < high) else T(0)
          for k in high - low: largest = max(largest, X[i64(Regions[r, 0]), c, low + k])
          Y[r, c, bin] = largest
      return Y
    examples:
      - roi_pool(f32[[[[1, 2, 3], [6, 5, 4]]]], f32[[0, 0, 0, 2, 1]], bins=[1, 2]) -> f32[[[[6, 5]]]]
