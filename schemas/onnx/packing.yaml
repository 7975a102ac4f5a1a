# Small codes packed into a stream of bits, the first in the lowest.
version: 1
dialect: onnx
opset: 29
ops:
  - op: packing
    internal: true
    doc: The radix of the codes, how many make a group, and the bits that a group takes.
    sig: (int? bits, int? radix, int? group_size) -> ints
    body: |
      check (bits == none) != (radix == none) and (radix == none) == (group_size == none), "give either bits, or radix and group_size"
      if bits != none:
        check 1 <= bits <= 8, "bits must be from 1 to 8"
        return [1 << bits, 1, bits]
      check 2 <= radix <= 256 and 0 < group_size < 63, "the radix must be from 2 to 256, and group_size from 1 to 62"
      groups = 1
      for digit in group_size:
        check groups <= 0x7fffffffffffffff // radix, "a group does not fit in 63 bits"
        groups *= radix
      return [radix, group_size, len([bit for bit in 63 if (groups - 1) >> bit > 0])]
    examples:
      - i64[packing(none, 3, 5)] -> i64[3, 5, 8]

  - op: regroup_bits
    internal: true
    doc: Joins the fields of `old` bits along an axis into a stream, and cuts `count` fields of `new` bits from it.
    sig: (u64 Fields; int axis, int old, int new, int count) -> u64
    body: |
      def cut(p, i, s):
        first, skipped = i * new // old, i * new % old
        def field(k): return Fields.at([p, first + k, s], outside=0)
        joined = field(0) >> u64(skipped)
        for k of range(1, (new + 2 * old - 2) // old): joined = joined | field(k) << u64(k * old - skipped)
        return joined & ((u64(1) << new) - 1)
      Y[p in Fields.shape[:axis], i in count, s in Fields.shape[axis+1:]] = cut(p, i, s)
      return Y
    examples:
      - regroup_bits(u64[1, 2, 3], 0, 5, 8, 2) -> u64[65, 12]

  - op: Pack
    since: 29
    doc: >
      Packs the codes along an axis into u8 or u32 words. Each takes so many `bits`, or else each `group_size`
      of them are the digits of one number in base `radix`.
    sig: (u8 X; int axis=-1, int? bits, int? radix, int? group_size, int output_type=2) -> tensor
    body: |
      a, Word = resolve_axis(axis, X.rank), onnx.element_type(output_type)
      check Word == u8 or Word == u32, "the words must be u8 or u32"
      base, size, width = onnx.packing(bits, radix, group_size)
      groups = (X.shape[a] + size - 1) // size
      def group(p, g, s): return sum([u64(X.at([p, g*size + d, s], outside=0)) * product(ones(d) * base) for d in size])
      Groups[p in X.shape[:a], g in groups, s in X.shape[a+1:]] = group(p, g, s)
      return Word(onnx.regroup_bits(Groups, a, width, Word.bits, (groups * width + Word.bits - 1) // Word.bits))
    examples:
      - Pack(u8[0, 1, 2, 3, 4, 5, 6, 7], bits=3) -> u8[136, 198, 250]
      - Pack(u8[0, 1, 2, 0, 1, 1, 2], radix=3, group_size=5) -> u8[102, 7]

  - op: Unpack
    since: 29
    doc: The inverse of Pack, for `count` codes along the axis.
    sig: (Word X, int count; int axis=-1, int? bits, int? radix, int? group_size) -> u8
    types: {Word: [u8, u32]}
    body: |
      a = resolve_axis(axis, X.rank)
      base, size, width = onnx.packing(bits, radix, group_size)
      groups = (count + size - 1) // size
      check count >= 0 and X.shape[a] == (groups * width + Word.bits - 1) // Word.bits, X.shape[a], " words do not hold ", count, " codes"
      Groups = onnx.regroup_bits(u64(X), a, Word.bits, width, groups)
      Places = [product(ones(d) * base) for d in size]
      Y[p in X.shape[:a], i in count, s in X.shape[a+1:]] = u8(Groups.at([p, i // size, s]) / u64(Places[i % size]) % base)
      return Y
    examples:
      - Unpack(u8[136, 198, 250], 8, bits=3) -> u8[0, 1, 2, 3, 4, 5, 6, 7]
      - Unpack(u8[102, 7], 7, radix=3, group_size=5) -> u8[0, 1, 2, 0, 1, 1, 2]
