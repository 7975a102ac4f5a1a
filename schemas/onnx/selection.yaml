# Ops that pick elements by their values.
version: 1
dialect: onnx
opset: 29
ops:
  - op: TopK
    doc: >
      The k largest or smallest elements along an axis, in order, and their positions. Of equal ones the
      earlier wins.
    sig: (T X, int k; int axis=-1, int largest=1, int sorted=1) -> (T, i64)
    types: {T: [number]}
    body: return top_k(X, k, axis, largest != 0)
    examples:
      - TopK(f32[1, 3, 2], 2) -> f32[3, 2], i64[1, 2]
      - TopK(i64[[2, 1, 1]], 2, largest=0) -> i64[[1, 1]], i64[[1, 2]]

  - op: NonZero
    doc: The coordinates of the elements that are not zero, one row for each axis.
    sig: (T X) -> i64
    body: |
      Offsets = true_positions(X != T(0))
      if X.rank == 0: return expand(i64(0), [0, Offsets.size])
      Y[d in X.rank, j in Offsets.size] = unravel(Offsets[j], X.shape)[d]
      return Y
    examples:
      - NonZero(f32[[0, 5], [nan, 0]]) -> i64[[0, 1], [1, 0]]

  - op: Compress
    doc: The slices along an axis whose condition is true; with no axis, such elements of the flattened input.
    sig: (T input, B condition; int? axis) -> T
    types: {B: [bool]}
    body: |
      check condition.rank == 1, "the condition must have one axis"
      if axis == none: input, axis = reshape(input, [input.size]), 0
      return gather(input, true_positions(slice(condition, 0, 0, input.shape[resolve_axis(axis, input.rank)])), axis)
    examples:
      - Compress(f32[[1, 2], [3, 4], [5, 6]], bool[false, true], axis=0) -> f32[[3, 4]]

  - op: Unique
    doc: >
      The distinct slices along an axis, or with no axis the distinct elements; where each first occurs;
      which of them each input slice is; and how often each occurs.
    sig: (T X; int? axis, int sorted=1) -> (T, i64, i64, i64)
    types: {T: [number, bool, string]}
    body: |
      if axis == none: X, axis = reshape(X, [X.size]), 0
      return unique(X, axis, sorted != 0)
    examples:
      - Unique(f32[2, 1, 1, 3], sorted=0) -> f32[2, 1, 3], i64[0, 1, 3], i64[0, 1, 1, 2], i64[1, 2, 1]

  - op: ReverseSequence
    doc: Reverses the first steps of each row of the batch, as many as its length.
    sig: (T input, i64 sequence_lens; int batch_axis=1, int time_axis=0) -> T
    body: |
      check input.rank >= 2 and batch_axis + time_axis == 1 and batch_axis * time_axis == 0, "the batch and time axes must be 0 and 1"
      check sequence_lens.shape == [input.shape[batch_axis]], "there must be one length for each row of the batch"
      check (sequence_lens >= 0) & (sequence_lens <= input.shape[time_axis]), "a sequence length is out of range"
      def source(i):
        t, length = i[time_axis], sequence_lens[i[batch_axis]]
        i[time_axis] = length - 1 - t if t < length else t
        return i
      Y[i in input.shape] = input.at(source(i))
      return Y
    examples:
      - ReverseSequence(f32[[1, 2, 3], [4, 5, 6]], i64[2, 3], batch_axis=0, time_axis=1) -> f32[[2, 1, 3], [6, 5, 4]]

  - op: TfIdfVectorizer
    doc: >
      Counts the n-grams of a pool in each row of integers or strings, with up to `max_skip_count` items skipped
      between their parts. Mode "IDF" gives the weight of each n-gram that occurs, and "TFIDF" its count
      times its weight.
    sig: (T X; str mode, int min_gram_length, int max_gram_length, int max_skip_count, ints ngram_counts,
          ints ngram_indexes, i64? pool_int64s, string? pool_strings, f32? weights) -> f32
    types: {T: [i32, i64, string]}
    body: |
      check (pool_strings if T == string else pool_int64s) != none, "there is no pool of the input's type"
      if T == string: pool_int64s, X = lookup(pool_strings, pool_strings), lookup(pool_strings, X)
      check mode in ["TF", "IDF", "TFIDF"], "unknown mode '", mode, "'"
      check X.rank == 1 or X.rank == 2, "the input needs one or two axes"
      Rows, length, width = X.shape[:-1], X.shape[-1], max(ngram_indexes) + 1
      Columns, Ends = i64[ngram_indexes], [ngram_counts[1:], pool_int64s.size]
      Counts, first = buffer(i64, [Rows, width], 0), 0
      for n of range(1, len(ngram_counts) + 1):
        grams = (Ends[n - 1] - ngram_counts[n - 1]) // n
        if grams > 0 and min_gram_length <= n and n <= max_gram_length:
          Pool = reshape(narrow(pool_int64s, 0, ngram_counts[n - 1], grams * n), [grams, n])
          # An n-gram is known by the first entry of the pool that shares its prefix, a part at a time.
          Entry = expand(i64(0), [grams])
          Found = expand(i64(0), [Rows, 1 if n == 1 else max_skip_count + 1, length])
          for part in n:
            Items = gather(Pool, i64(part), 1)
            Keys = Entry * grams + lookup(Items, Items)
            Item = lookup(Items, i64(X))
            def key(prefix, item): return -1 if prefix < 0 or item < 0 else prefix * grams + item
            Wanted[r in Rows, skip in Found.shape[-2], i in length] = key(Found[r, skip, i],
                Item.at([r, i + part * (skip + 1)], outside=-1))
            Entry, Found = lookup(Keys, Keys), lookup(Keys, Wanted)
          kernel r in Rows:
            for e in Found.shape[-2:]:
              if Found[r, e] >= 0: Counts[r, Columns[first + Found[r, e]]] += 1
        first += grams
      if mode == "TF": return f32(Counts)
      Seen = f32(min(Counts, 1) if mode == "IDF" else Counts)
      return Seen if weights == none else Seen * weights
    examples:
      - TfIdfVectorizer(i64[1, 2, 1, 2, 3], mode="TF", min_gram_length=1, max_gram_length=2, max_skip_count=1,
          ngram_counts=[0, 1], ngram_indexes=[0, 1, 2], pool_int64s=[2, 1, 2, 1, 3]) -> f32[2, 2, 1]
