# The ops on strings that need no regular expression and no locale.
version: 1
dialect: onnx
opset: 29
ops:
  - op: StringConcat
    since: 20
    doc: Each string of X followed by that of Y.
    sig: (string X, string Y) -> string
    body: return join_strings(X, Y)
    examples:
      - StringConcat(string["a", "b"], string[".c"]) -> string["a.c", "b.c"]

  - op: StringSplit
    since: 20
    doc: >-
      The pieces of each string along a new axis, and their numbers. It is cut at most `maxsplit` times, at
      the delimiter or else at runs of spaces. As in ONNX Runtime, an empty string has no piece.
    sig: (string X; string? delimiter, int? maxsplit) -> (string, i64)
    body: |
      most = i64.highest if maxsplit == none or maxsplit < 0 else maxsplit
      def at_spaces(Bytes):
        def cut(start, end, emit):
          var at = start
          var last = end
          var cuts = 0
          while last > start and Bytes.at(last - 1) == 32: last -= 1
          while at < last:
            while Bytes.at(at) == 32: at += 1
            first = at
            while at < last and (cuts == most or Bytes.at(at) != 32): at += 1
            emit(first, at)
            cuts += 1
        return cut
      def at_delimiters(Bytes):
        Occurs, Length = occurrences(Bytes, delimiter)
        def cut(start, end, emit):
          var first = start
          var at = start
          var cuts = 0
          while at + Length[] <= end and cuts < most:
            if Occurs.at(at):
              emit(first, at)
              at += Length[]
              first = at
              cuts += 1
            else:
              at += 1
          if end > start: emit(first, end)
        return cut
      return cut_strings(X, at_spaces if delimiter == none or delimiter == "" else at_delimiters)
    examples:
      - StringSplit(string[" a  b c ", ""], maxsplit=1) -> string[["a", "b c"], ["", ""]], i64[2, 0]
      - StringSplit(string["a--b--"], delimiter="--") -> string[["a", "b", ""]], i64[3]

  - op: StringNormalizer
    since: 10
    doc: >-
      Drops the stop words from [C] or [1, C] strings. If none is left, one empty string is. Whatever
      changes or ignores letter case needs a locale, and is refused.
    sig: (string X; str case_change_action="NONE", bool is_case_sensitive=false, str? locale,
          string? stopwords) -> string
    body: |
      has_stopwords = stopwords != none and stopwords.size > 0
      check case_change_action == "NONE" and (is_case_sensitive or not has_stopwords), "changing or ignoring letter case needs a locale, so is not supported; do it before the model"
      check X.rank == 1 or (X.rank == 2 and X.shape[0] == 1), "the input must have the shape [C] or [1, C]"
      if not has_stopwords: return X
      Words = reshape(X, [X.size])
      Kept = gather(Words, true_positions(lookup(stopwords, Words) < 0))
      Y[p in X.shape[:-1], i in max(Kept.size, 1)] = Kept.at(i, outside=string(""))
      return Y
    examples:
      - StringNormalizer(string["a", "A", "b"], is_case_sensitive=1, stopwords=["a"]) -> string["A", "b"]
      - StringNormalizer(string[["a"]], is_case_sensitive=1, stopwords=["a"]) -> string[[""]]
      - StringNormalizer(string["a"], case_change_action="UPPER") -> error "needs a locale"
