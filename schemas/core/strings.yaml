# Packing, comparing and finding strings. Each is any bytes at all; none of these knows an encoding.
version: 1
dialect: core
ops:
  - op: unpack_strings
    doc: >-
      The strings of a block, which has a little-endian offset of 8 bytes for each and one for the end,
      and then their bytes.
    sig: (u8 Block, ints shape) -> string
    body: |
      n = product(shape)
      Offsets, Size = buffer(i64, [n + 1]), buffer(i64, [])
      kernel:
        var last = i64(0)
        for i in n + 1:
          offset = sum([i64(Block.at(8 * i + k)) << 8 * k for k of range(8)])
          check last <= offset and offset <= (Block.size - 8 * (n + 1) if i else 0), "the offsets of strings must start at 0, never fall, and lie within the bytes"
          Offsets[i] = offset
          last = offset
        Size[] = 8 * (n + 1) + last
      Starts[i in shape] = 8 * (n + 1) + Offsets.at(ravel(i, shape))
      Lengths[i in shape] = Offsets.at(ravel(i, shape) + 1) - Offsets.at(ravel(i, shape))
      return strings_at(Block, Starts, Lengths, none, Size)
    examples:
      - unpack_strings(u8[zeros(8), 2, zeros(7), 104, 105], [1]) -> string["hi"]
      - unpack_strings(u8[zeros(8), 3, zeros(7), 104, 105], [1]) -> error "offsets"

  - op: lay_out_strings
    internal: true
    doc: Where each string starts if they lie end to end, and the total of their lengths.
    sig: (i64 Lengths, int? longest) -> (i64, int)
    body: |
      Starts, Total = buffer(i64, Lengths.shape), buffer(i64, [])
      kernel:
        var total = i64(0)
        for i in Lengths.shape:
          Starts[i] = total
          total += max(Lengths[i], 0)
        Total[] = total
      return Starts, found_size(Total[], none if longest == none else Lengths.size * longest, "bytes")

  - op: pack_strings
    doc: The inverse of `unpack_strings`.
    sig: (string X) -> u8
    body: |
      Sources, Lengths, byte, longest = string_spans(X)
      Starts, total = lay_out_strings(Lengths, longest)
      header = 8 * (X.size + 1)
      Block = buffer(u8, [header + total])
      def put_offset(i, offset):
        for k of range(8): Block[8 * i + k] = u8(i64(offset) >> 8 * k)
      kernel:
        for i in X.shape:
          put_offset(ravel(i, X.shape), Starts[i])
          source, start = Sources[i], header + Starts[i]
          for k in Lengths[i]: Block[start + k] = byte(source + k)
        put_offset(X.size, total)
      return Block
    examples:
      - pack_strings(string["hi"]) -> u8[zeros(8), 2, zeros(7), 104, 105]

  - op: joined_bytes
    internal: true
    doc: >-
      Joins the strings of broadcast tensors, element by element. Gives what `strings_at` takes, with
      the results end to end and one byte to spare.
    sig: (string... Parts) -> (u8, i64, i64, any)
    body: |
      Shape, Lengths, most = [], i64(0), 0
      for Part of Parts:
        Sources, Own, byte, longest = string_spans(Part)
        Lengths = Lengths + Own
        most = none if most == none or longest == none else most + longest
      Starts, total = lay_out_strings(Lengths, most)
      Bytes = buffer(u8, [total + 1], u8(0))
      Next = Starts
      for Part of Parts:
        Sources, Own, byte = string_spans(Part)
        Sources, Own = expand(Sources, Starts.shape), expand(Own, Starts.shape)
        kernel:
          for i in Starts.shape:
            source, start = Sources[i], Next[i]
            for k in Own[i]: Bytes[start + k] = byte(source + k)
        Next = Next + Own
      return Bytes, Starts, Lengths, most

  - op: join_strings
    doc: Joins the strings of broadcast tensors, element by element.
    sig: (string... Parts) -> string
    body: |
      check len(Parts) > 0, "there is nothing to join"
      Bytes, Starts, Lengths, longest = joined_bytes(Parts)
      return strings_at(Bytes, Starts, Lengths, longest)
    examples:
      - join_strings(string["a", ""], string("-"), string[["x"], ["yz"]]) -> string[["a-x", "-x"], ["a-yz", "-yz"]]

  - op: equal_strings
    internal: true
    doc: What `==` means for strings.
    sig: (string A, string B) -> bool
    body: |
      Shape = broadcast(A.shape, B.shape)
      Lefts, LeftLengths, left = string_spans(A)
      Rights, RightLengths, right = string_spans(B)
      Lefts, Rights, Lengths = [expand(V, Shape) for V of [Lefts, Rights, LeftLengths]]
      AreAlike = LeftLengths == RightLengths
      Y = buffer(bool, Shape)
      kernel i in Shape:
        a, b, length = Lefts[i], Rights[i], Lengths[i]
        var is_same = AreAlike.at(i)
        var k = 0
        while is_same and k < length:
          is_same = left(a + k) == right(b + k)
          k += 1
        Y[i] = is_same
      return Y
    examples:
      - equal_strings(string["ab", "a", "", "ba"], string("ab")) -> bool[true, false, false, false]

  - op: hash_strings
    internal: true
    doc: The 32-bit FNV-1a hash of each string.
    sig: (string X) -> u32
    body: |
      Starts, Lengths, byte = string_spans(X)
      Y = buffer(u32, X.shape)
      kernel i in X.shape:
        start = Starts[i]
        var hash = u32(2166136261)
        for k in Lengths[i]: hash = (hash ^ u32(byte(start + k))) * 16777619
        Y[i] = hash
      return Y
    examples:
      - hash_strings(string["", "a", "foobar"]) -> u32[0x811c9dc5, 0xe40c292c, 0xbf9cf968]

  - op: lookup_strings
    internal: true
    doc: What `lookup` does for strings, by a hash table that constant keys fill at compile time.
    sig: (string Keys, string X) -> i64
    body: |
      slots = 2 * Keys.size + 1
      KeyStarts, KeyLengths, key_byte = string_spans(Keys)
      KeyHashes = hash_strings(Keys)
      Table = buffer(i64, [slots], -1)
      def probe(Strings, found):
        Starts, Lengths, byte = string_spans(Strings)
        Hashes = hash_strings(Strings)
        def differs(key, i):
          is_alike = (KeyHashes.at(key) == Hashes[i]) & (KeyLengths.at(key) == Lengths[i])
          return ~is_alike | (sum(k in Lengths[i] * is_alike: key_byte(KeyStarts.at(key) + k) != byte(Starts[i] + k)) > 0)
        kernel:
          for i in Strings.shape:
            var slot = i64(Hashes[i]) % slots
            while Table.at(slot) >= 0 and differs(Table.at(slot), i):
              slot = slot + 1 if slot + 1 < slots else 0
            found(i, slot)
      def enter(i, slot):
        if Table.at(slot) < 0: Table[slot] = i[0]
      probe(Keys, enter)
      Y = buffer(i64, X.shape)
      def answer(i, slot): Y[i] = Table.at(slot)
      probe(X, answer)
      return Y

  - op: rank_strings
    internal: true
    doc: Integers that are equal, and are ordered, as the strings are by their bytes.
    sig: (string X) -> i64
    body: |
      Flat = reshape(X, [X.size])
      Starts, Lengths, byte = string_spans(Flat)
      def precedes(row, i, j):
        a, b, shared = Starts.at(i), Starts.at(j), min(Lengths.at(i), Lengths.at(j))
        first = min(k in shared: k if byte(a + k) != byte(b + k) else shared)
        return where(first < shared, byte(a + first) < byte(b + first), Lengths.at(i) < Lengths.at(j))
      Order = merge_sort(1, X.size, precedes)
      Places = buffer(i64, [X.size])
      kernel:
        for k in X.size: Places[Order[0, k]] = k
      return gather(Places, lookup(Flat, X))
    examples:
      - rank_strings(string["b", "ab", "", "b", "a"]) -> i64[3, 2, 0, 3, 1]

  - op: occurrences
    internal: true
    doc: Whether a text starts at each of the bytes.
    sig: (u8 Bytes, string Text) -> (bool, i64)
    body: |
      Start, Length, byte = string_spans(reshape(Text, []))
      Y = buffer(bool, Bytes.shape)
      kernel i in Bytes.size:
        var k = 0
        while k < Length[] and Bytes.at(i + k) == byte(Start[] + k): k += 1
        Y[i] = k == Length[]
      return Y, Length

  - op: cut_strings
    internal: true
    doc: >-
      The pieces of each string along a new last axis, padded with empty strings, and their numbers.
      `cutter(Bytes)` gives a kernel's function `cut(start, end, emit)`, which calls `emit(start, end)`
      for each piece of one string: at most once more than it has bytes.
    sig: (string X, any cutter) -> (string, i64)
    body: |
      Bytes, Starts, Lengths, longest = joined_bytes(X)
      cut = cutter(Bytes)
      Pieces = buffer(i64, [Bytes.size + X.size, 2])
      Firsts, Counts, Width = buffer(i64, X.shape), buffer(i64, X.shape), buffer(i64, [])
      kernel:
        var count = 0
        var width = i64(0)
        def emit(start, end):
          Pieces[count, 0] = start
          Pieces[count, 1] = end - start
          count += 1
        for i in X.shape:
          Firsts[i] = count
          cut(Starts[i], Starts[i] + Lengths[i], emit)
          Counts[i] = count - Firsts[i]
          width = max(width, Counts[i])
        Width[] = width
      width = found_size(Width[], none if longest == none else longest + 1, "pieces")
      def column(c):
        Y[i in X.shape, k in width] = Pieces.at([Firsts[i] + k, c]) if k < Counts[i] else 0
        return Y
      return strings_at(Bytes, column(0), column(1), longest), Counts
