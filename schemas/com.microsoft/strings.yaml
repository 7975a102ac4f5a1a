# The ops on text that scikit-learn's converter writes.
version: 1
dialect: com.microsoft
ops:
  - op: Tokenizer
    doc: >-
      The tokens of each string along a new axis, between the marks STX and ETX if `mark` is set, and then
      `pad_value`. Strings are cut at each separator in turn, or into UTF-8 characters if the only one is
      empty, and tokens of fewer than `mincharnum` characters are dropped. If none is left at all, there
      are no marks either. Regular expressions are refused.
    sig: (string X; bool mark, int mincharnum, string pad_value, strs? separators, str? tokenexp) -> string
    body: |
      refusal = "regular expressions are not supported; split the text before the model"
      check tokenexp == none and separators != none, refusal
      def plain(pattern):
        text, is_escaped = "", false
        for c of elements(pattern):
          check c in "\\^$.|?*+()[]{} !\"#%&',-/:;<=>@_`~" if is_escaped else c not in "^$.|?*+()[]{}", refusal
          is_escaped = c == "\\" and not is_escaped
          if not is_escaped: text += c
        check text != "" and not is_escaped, refusal
        return text
      check mincharnum > 0, "mincharnum must be positive"
      check X.rank == 1 or X.rank == 2, "the input needs one or two axes"
      def starts_character(Bytes, at): return Bytes.at(at) & 0xc0 != 0x80
      def into_characters(Bytes):
        check mincharnum == 1, "mincharnum must be 1 to cut strings into characters"
        def cut(start, end, emit):
          var first = start
          for k in end - start:
            if start + k + 1 == end or starts_character(Bytes, start + k + 1):
              emit(first, start + k + 1)
              first = start + k + 1
        return cut
      def at_separators(Bytes):
        Found, Lengths = [], []
        for separator of separators:
          Occurs, Length = occurrences(Bytes, plain(separator))
          Found, Lengths = [Found, Occurs], [Lengths, Length]
        IsCut = buffer(bool, Bytes.shape, false)
        def cut(start, end, emit):
          for s of range(len(Found)):
            length = Lengths[s][]
            for k in end - start - length + 1:
              if Found[s].at(start + k):
                if sum(j in length: IsCut.at(start + k + j)) == 0:
                  for j in length: IsCut[start + k + j] = true
          var first = start
          var characters = 0
          for k in end - start + 1:
            if start + k == end or IsCut.at(start + k):
              if characters >= mincharnum: emit(first, start + k)
              first = start + k + 1
              characters = 0
            else:
              characters += starts_character(Bytes, start + k)
        return cut
      Tokens, Counts = cut_strings(X, into_characters if separators == [""] else at_separators)
      Extras = concat(reshape(pad_value, [1]), string["\u0002", "\u0003"])
      def token(i, k): return Tokens.at([i, k]) if 0 <= k and k < Counts[i] else Extras[
          1 if k < 0 else 2 if mark and k == Counts[i] else 0]
      width = Tokens.shape[-1]
      Y[i in X.shape, k in width + 2 * mark * min(width, 1)] = token(i, k - mark)
      return Y
    examples:
      - Tokenizer(string["a bc.de", "fg"], mark=0, mincharnum=2, pad_value="#", separators=[" ", "\\."])
        -> string[["bc", "de"], ["fg", "#"]]
      - Tokenizer(string["hé"], mark=1, mincharnum=1, pad_value="", separators=[""])
        -> string[["\u0002", "h", "é", "\u0003"]]
      - Tokenizer(string["a"], mark=0, mincharnum=1, pad_value="", tokenexp="[a-z]+") -> error "regular expressions"

  - op: MurmurHash3
    doc: The 32-bit MurmurHash3 of each string, or of each number's little-endian bytes; a u32 if `positive`.
    sig: (T X; int seed=0, bool positive=true) -> tensor
    types: {T: [string, i32, u32, i64, u64, f32, f64]}
    body: |
      if T == string:
        Starts, Lengths, string_byte = string_spans(X)
        def byte(i, k): return u32(string_byte(Starts[i] + k))
      else:
        Lengths = expand(i64(T.bits // 8), X.shape)
        def byte(i, k): return u32(bitcast(X[i], u32 if T.bits == 32 else u64) >> 8 * k) & 255
      def rotated(x, by): return x << by | x >> 32 - by
      def folded(x, by): return x ^ x >> by
      Y = buffer(u32, X.shape)
      kernel i in X.shape:
        length = Lengths[i]
        var hash = u32(seed)
        for block in (length + 3) // 4:
          word = sum([where(4 * block + k < length, byte(i, 4 * block + k), 0) << 8 * k for k of range(4)])
          hash = hash ^ rotated(word * 0xcc9e2d51, 15) * 0x1b873593
          if 4 * block + 4 <= length: hash = rotated(hash, 13) * 5 + 0xe6546b64
        Y[i] = folded(folded(folded(hash ^ u32(length), 16) * 0x85ebca6b, 13) * 0xc2b2ae35, 16)
      return Y if positive else i32(Y)
    examples:
      - MurmurHash3(string["", "foo"], positive=0) -> i32[0, -156908512]
