# Sums over bags of table rows, as recommendation models use for embeddings.
version: 1
dialect: torch
opset: 1
ops:
  - op: sum_bags
    doc: >-
      Cuts Indices into consecutive bags of these Lengths, and sums `term(position, row, column)` over
      each, into a row of this shape. The indices must be below `rows`.
    internal: true
    sig: (I Indices, L Lengths; type Result, int rows, ints shape, any term) -> tensor
    body: |
      check Indices.rank == 1 and Lengths.rank == 1, "the indices and the lengths must have rank 1"
      count, bags = Indices.size, Lengths.size
      # With every check made first, the sums can run on threads.
      Sizes = i64(Lengths)
      check (Sizes >= 0) & (Sizes <= 1 << 32), "a length is out of range"
      check reduce_sum(Sizes) == count, "the lengths do not add up to the number of indices"
      check (i64(Indices) >= 0) & (i64(Indices) < rows), "an index is out of range"
      Starts = scan(Sizes, 0, exclusive=true)
      Y = buffer(Result, [bags, shape])
      kernel bag in bags, column in shape:
        first = Starts[bag]
        Y[bag, column] = Result(sum(j in Sizes[bag]: term(first + j, i64(Indices.at([first + j])), column)))
      return Y

  - op: SparseLengthsSum
    doc: >-
      LENGTHS cuts INDICES into consecutive bags, and each row of the result is the sum of the rows of
      DATA that a bag names. The lengths must add up to the number of indices, and no index may be
      negative. f16 is summed in f32.
    sig: (T DATA, I INDICES, L LENGTHS) -> T
    types: &types {T: [f16, f32, f64], I: [integer], L: [integer]}
    like: |
      Bags = onnx.Split(onnx.Gather(DATA, INDICES), LENGTHS)
      return onnx.Concat([onnx.ReduceSum(Bag, [0]) for Bag of Bags], axis=0)
    body: |
      check DATA.rank >= 1, "DATA has rank 0"
      def term(position, row, column): return T.arithmetic(DATA.at([row, column]))
      return torch.sum_bags(INDICES, LENGTHS, T, DATA.shape[0], DATA.shape[1:], term)
    examples:
      - SparseLengthsSum(f32[[1, 2], [3, 4]], i64[1, 1, 0], i32[2, 0, 1]) -> f32[[6, 8], [0, 0], [1, 2]]
      - SparseLengthsSum(f32[1, 2], i64[2], i32[1]) -> error "out of range"
      - SparseLengthsSum(f32[1, 2], i64[0, 1], i32[1]) -> error "do not add up"
      - SparseLengthsSum(f32[1, 2], i64[0], i32[]) -> error "do not add up"

  - op: SparseLengthsWeightedSum
    doc: Like `SparseLengthsSum`, with a weight for each index.
    sig: (T DATA, T WEIGHTS, I INDICES, L LENGTHS) -> T
    types: *types
    like: |
      Bags = onnx.Split(onnx.Gather(DATA, INDICES) * align(WEIGHTS, DATA.rank, 0), LENGTHS)
      return onnx.Concat([onnx.ReduceSum(Bag, [0]) for Bag of Bags], axis=0)
    body: |
      check DATA.rank >= 1, "DATA has rank 0"
      check WEIGHTS.shape == INDICES.shape, "the weights have shape ", WEIGHTS.shape, " and the indices ", INDICES.shape
      def term(position, row, column):
        return T.arithmetic(WEIGHTS.at([position])) * T.arithmetic(DATA.at([row, column]))
      return torch.sum_bags(INDICES, LENGTHS, T, DATA.shape[0], DATA.shape[1:], term)
    examples:
      - SparseLengthsWeightedSum(f32[[1, 2], [3, 4]], f32[2, -1], i64[1, 0], i32[2]) -> f32[[5, 6]]

  - op: SparseLengthsSumFused8BitRowwise
    doc: >-
      Like `SparseLengthsSum`, on quantised rows. The last eight bytes of a row are its scale and its
      bias, as little-endian f32, and each byte q before them stands for scale * q + bias.
    sig: (u8 DATA, I INDICES, L LENGTHS) -> f32
    types: {I: [integer], L: [integer]}
    like: |
      Codes, Scales, Biases = onnx.Split(onnx.Gather(DATA, INDICES), [DATA.shape[1] - 8, 4, 4], 1)
      def real(Bytes): return bitcast(onnx.ReduceSum(u32(Bytes) << u32[0, 8, 16, 24], [1]), f32)
      Bags = onnx.Split(f32(Codes) * real(Scales) + real(Biases), LENGTHS)
      return onnx.Concat([onnx.ReduceSum(Bag, [0]) for Bag of Bags], axis=0)
    body: |
      check DATA.rank == 2 and DATA.shape[1] > 8, "DATA must be a matrix of more than 8 columns"
      width = DATA.shape[1] - 8
      def float_at(row, start):
        b = [u32(DATA.at([row, start + k])) for k in 4]
        return bitcast(b[0] | b[1] << 8 | b[2] << 16 | b[3] << 24, f32)
      def term(position, row, column):
        return fma(float_at(row, width), f32(DATA.at([row, column])), float_at(row, width + 4))
      return torch.sum_bags(INDICES, LENGTHS, f32, DATA.shape[0], [width], term)
    examples:
      - SparseLengthsSumFused8BitRowwise(u8[[0, 10, 0, 0, 0, 63, 0, 0, 128, 191]], i64[0, 0], i32[2]) -> f32[[-2, 8]]
