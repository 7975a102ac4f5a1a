# Core ML's weights that are stored as indices into a table, or without their zeros.
version: 1
dialect: mil
ops:
  - op: unpack_bits
    doc: The numbers of so many bits that bytes hold, lowest bit first.
    internal: true
    sig: (u8 Packed; int bits, ints shape) -> i32
    body: |
      check Packed.shape == [(product(shape) * bits + 7) // 8], Packed.size, " bytes do not fit ", bits, " bits for each of ", shape
      def pair(byte): return i32(Packed.at([byte])) | i32(Packed.at([byte + 1])) << 8
      Y[k in product(shape)] = pair(k * bits // 8) >> i32(k * bits % 8) & ((1 << bits) - 1)
      return reshape(Y, shape)
    examples:
      - unpack_bits(u8[0x41, 0x0f], bits=6, shape=[2]) -> i32[1, 61]

  - op: masked_elements
    doc: The `count` elements of X where the mask is set.
    internal: true
    sig: (T X, tensor Mask; int count) -> T
    body: |
      Values, Kept, Y = reshape(X, [X.size]), reshape(i32(Mask), [X.size]), buffer(T, [count], 0)
      kernel:
        var next = 0
        for i in X.size:
          if Kept[i] != 0:
            Y[next] = Values[i]
            next += 1
      return Y
    examples:
      - masked_elements(f32[1, 2, 3], u8[1, 0, 1], count=2) -> f32[1, 3]

  - op: constexpr_lut_to_dense
    doc: >-
      The entries of a table that the indices name. From iOS 18, `lut` is [blocks along each
      axis..., entries, width], and an entry's elements lie along `vector_axis`. Before, it is a
      vector, and the indices are packed into bytes and fill `shape`.
    sig: (tensor indices, T lut; ints? shape, int vector_axis=0) -> T
    body: |
      if shape != none:
        sizes = [2, 4, 8, 16, 32, 64, 128, 256]
        check lut.size in sizes, "a table cannot have ", lut.size, " entries"
        Codes = mil.unpack_bits(indices, find(sizes, lut.size) + 1, shape)
        Y[i in shape] = lut.at([Codes[i]])
        return Y
      Blocks, width = lut.shape[:-2], lut.shape[-1]
      check len(Blocks) == indices.rank and indices.shape % Blocks == zeros(indices.rank), "tables of shape ", lut.shape, " do not tile ", indices.shape
      a, Codes = resolve_axis(vector_axis, indices.rank), i32(indices)
      Widths = [width if d == a else 1 for d in indices.rank]
      Y[i in indices.shape * Widths] = lut[i // Widths // (indices.shape // Blocks), Codes[i // Widths], i[a] % width]
      return Y
    examples:
      - constexpr_lut_to_dense(u8[0x1b], f32[5, 6, 7, 8], shape=[3]) -> f32[8, 7, 6]
      - constexpr_lut_to_dense(u8[1, 0], f32[[[1, 2], [3, 4]]]) -> f32[3, 4, 1, 2]

  - op: constexpr_sparse_to_dense
    doc: >-
      The data, in order, where the mask is set, and 0 elsewhere. Before iOS 18 the mask is packed
      into bytes and fills `shape`.
    sig: (T nonzero_data, tensor mask; ints? shape) -> T
    body: |
      Mask = i32(mask) if shape == none else mil.unpack_bits(mask, 1, shape)
      Flat = reshape(Mask, [Mask.size])
      check i64(reduce_sum(Flat)) == nonzero_data.size, "the mask does not have a bit set for each of ", nonzero_data.size, " elements"
      Places = scan(Flat, 0, exclusive=true)
      Y[i in Mask.size] = where(Flat[i] != 0, nonzero_data.at([Places[i]], outside=T(0)), T(0))
      return reshape(Y, Mask.shape)
    examples:
      - constexpr_sparse_to_dense(f32[7, 8], u8[0, 1, 1]) -> f32[0, 7, 8]
      - constexpr_sparse_to_dense(f32[7, 8], u8[5], shape=[3]) -> f32[7, 0, 8]

  - op: constexpr_lut_to_sparse
    doc: Like `constexpr_lut_to_dense`, from a mask and its data to a mask and its data.
    sig: (M indices_mask, tensor indices_nonzero_data, T lut; int vector_axis=0) -> (M, T)
    body: |
      Indices = mil.constexpr_sparse_to_dense(indices_nonzero_data, indices_mask)
      Dense = mil.constexpr_lut_to_dense(Indices, lut, vector_axis=vector_axis)
      Mask = repeat_each(indices_mask, resolve_axis(vector_axis, Dense.rank), lut.shape[-1])
      return Mask, mil.masked_elements(Dense, Mask, indices_nonzero_data.size * lut.shape[-1])
    examples:
      - constexpr_lut_to_sparse(u8[0, 1], u8[1], f32[[[5], [6]]]) -> u8[0, 1], f32[6]

  - op: constexpr_sparse_blockwise_shift_scale
    doc: Like `constexpr_blockwise_shift_scale`, from a mask and its data to a mask and its data.
    sig: (M data_mask, tensor nonzero_data, T scale, tensor? offset) -> (M, T)
    types: {T: [float]}
    body: |
      Dense = mil.constexpr_blockwise_shift_scale(mil.constexpr_sparse_to_dense(nonzero_data, data_mask), scale, offset)
      return data_mask, mil.masked_elements(Dense, data_mask, nonzero_data.size)
    examples:
      - constexpr_sparse_blockwise_shift_scale(u8[0, 1], i8[3], f32[1, 2]) -> u8[0, 1], f32[6]
