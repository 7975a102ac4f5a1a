# Reading a tensor between its elements. A coordinate of i is the centre of element i.
version: 1
dialect: core
ops:
  - op: tap_weight
    internal: true
    doc: The weight of an element at some distance, in "linear" or "cubic" interpolation.
    sig: (T distance; str mode, float cubic_a=-0.75) -> T
    elementwise: true
    body: |
      x = abs(distance)
      if mode == "linear": return max(1 - x, 0)
      check mode == "cubic", "unknown interpolation mode '", mode, "'"
      near = ((cubic_a + 2) * x - (cubic_a + 3)) * x * x + 1
      far = cubic_a * (x - 1) * (x - 2) * (x - 2)
      return near if x <= 1 else (0 if x >= 2 else far)
    examples:
      - tap_weight(f32[0, -0.5, 1.5, 3], "cubic") -> f32[1, 0.59375, -0.09375, 0]

  - op: interpolate
    doc: >
      Resamples one axis of X at Coordinates, in "linear" or "cubic" mode. The edges repeat, or with
      `exclude_outside` count for nothing. A `stretch` above 1 widens the filter, against aliasing.
    sig: (T X, C Coordinates; int axis, str mode="linear", float cubic_a=-0.75, float stretch=1.0,
          bool exclude_outside=false) -> T
    types: {T: [float], C: [f32, f64]}
    body: |
      a = resolve_axis(axis, X.rank)
      n, size = X.shape[a], Coordinates.size
      Wide = T.arithmetic
      radius = 1 if mode == "linear" else 2
      reach = i64(ceil(radius * stretch))
      if not known(reach): reach = dim(where(size > 0, reach, 1), 1, 2 * radius * max(n, 1))
      taps = 2 * reach
      def source(k, o): return i64(floor(Coordinates[o])) + 1 - reach + k
      def weight(k, o):
        w = tap_weight((C(source(k, o)) - Coordinates[o]) / stretch, mode, cubic_a)
        return C(0) if exclude_outside and (source(k, o) < 0 or source(k, o) >= n) else w
      Sources[k in taps, o in size] = i32(min(max(source(k, o), 0), n - 1))
      Weights[k in taps, o in size] = weight(k, o)
      if exclude_outside or not known(stretch) or stretch != 1:
        Totals[o in size] = sum(k in taps: Weights[k, o])
        Weights = Weights / Totals
      Weights = Wide(Weights)
      def term(p, k, o, s): return Wide(X.at([p, Sources[k, o], s])) * Weights[k, o]
      def total(p, o, s):
        if known(taps) and taps <= 4: return sum([term(p, k, o, s) for k in taps])
        return sum(k in taps: term(p, k, o, s))
      Y[p in X.shape[:a], o in size, s in X.shape[a+1:]] = T(total(p, o, s))
      return Y
    examples:
      - interpolate(f32[0, 10, 30], f32[-1, 0.25, 1.5, 2], 0) -> f32[0, 2.5, 20, 30]
      - interpolate(f32[0, 8, 16, 32], f32[1.5], 0, stretch=2.0) -> f32[13]

  - op: repeat_each
    doc: X with each element repeated along an axis.
    sig: (T X; int axis, int times) -> T
    body: |
      a = resolve_axis(axis, X.rank)
      Y[p in X.shape[:a], o in X.shape[a] * times, s in X.shape[a+1:]] = X[p, o // times, s]
      return Y
    examples:
      - repeat_each(i32[1, 2], 0, 2) -> i32[1, 1, 2, 2]

  - op: sample
    doc: >
      Reads the images X, [batch, channel, space...], at Points, [batch, places..., one coordinate for
      each axis of space], and gives [batch, channel, places...]. `mode` is "nearest" (halves go to
      even), "linear" or "cubic". Outside, `padding` gives "zeros", the "border", or a mirror image
      about the outermost elements ("reflect") or about their outer edges ("symmetric").
    sig: (T X, C Points; str mode="linear", str padding="zeros") -> T
    types: {C: [f32, f64]}
    body: |
      batch, channels, Space, Places = X.shape[0], X.shape[1], X.shape[2:], Points.shape[1:-1]
      rank = len(Space)
      check Points.shape[0] == batch and Points.shape[-1] == rank, "points of shape ", Points.shape, " do not fit images of shape ", X.shape
      check padding in ["zeros", "border", "reflect", "symmetric"], "unknown padding '", padding, "'"
      check product(Space) <= i32.highest, "an image has too many elements"
      width = 1 if mode == "nearest" else (2 if mode == "linear" else 4)
      Taps = ones(rank) * width
      def source(x, tap): return round(x) if mode == "nearest" else floor(x) + C(tap + 1 - width // 2)
      def folded(i, n):
        if padding == "zeros": return i
        if padding == "border": return min(max(i, 0), n - 1)
        period = max(2*n - 2, 1) if padding == "reflect" else 2*n
        return min(i % period, period - (padding == "symmetric") - i % period)
      # Unless it is mirrored, a place too far for 32 bits may as well be the farthest, and vectors have twice the lanes.
      Narrow = i32 if padding in ["zeros", "border"] else i64
      def offset(n, tap, o):
        place = [folded(Narrow(source(Points[n, o, d], tap[d])), Narrow(Space[d])) for d in rank]
        inside = min(max(place, 0), Narrow(Space - 1))
        position = sum([inside[d] * Narrow(product(Space[d+1:])) for d in rank])
        return i32(position if place == inside else -1)
      # What does not depend on the channel is worked out once.
      Offsets[n in batch, tap in Taps, o in Places] = offset(n, tap, o)
      Flat = reshape(X, [batch, channels, product(Space)])
      def element(n, c, tap, o):
        position = Offsets[n, tap, o]
        return where(position < 0, T(0), Flat.at([n, c, max(position, 0)]))
      if mode == "nearest":
        Y[n in batch, c in channels, o in Places] = element(n, c, zeros(rank), o)
        return Y
      Wide = T.arithmetic if T.is_float else f64
      def weight(x, tap): return tap_weight(C(tap + 1 - width // 2) - (x - floor(x)), mode)
      Weights[n in batch, tap in Taps, o in Places] = Wide(product([weight(Points[n, o, d], tap[d]) for d in rank]))
      def term(n, c, tap, o): return Wide(element(n, c, tap, o)) * Weights[n, tap, o]
      Y[n in batch, c in channels, o in Places] = T(sum(tap in Taps: term(n, c, tap, o)))
      return Y
    examples:
      - sample(f32[[[[1, 2], [3, 4]]]], f32[[[0.5, 0.5], [0, 1.5]]]) -> f32[[[2.5, 1]]]
      - sample(f32[[[[1, 2], [3, 4]]]], f32[[[0, 1e12], [3e9, -3e9]]], padding="border") -> f32[[[2, 3]]]
      - sample(f32[[[1, 2, 3]]], f32[[[-1], [4]]], "nearest", "reflect") -> f32[[[2, 1]]]
