# Caffe2's embedding bags: sums and means over runs of rows, whose lengths are an input.
version: 1
dialect: caffe2
ops:
  - op: SparseLengthsSum
    doc: >-
      `torch.SparseLengthsSum`, except that an f16 table gives f32.
    sig: (T DATA, tensor INDICES, tensor LENGTHS) -> tensor
    types: {T: [f16, f32, f64]}
    body: return torch.SparseLengthsSum(T.arithmetic(DATA), INDICES, LENGTHS)
    examples:
      - SparseLengthsSum(f16[[1], [2], [4]], i64[0, 2, 1], i32[2, 1]) -> f32[[5], [2]]

  - op: SparseLengthsWeightedSum
    doc: >-
      `torch.SparseLengthsWeightedSum`, except that an f16 table takes f32 weights and gives f32.
    sig: (T DATA, tensor WEIGHTS, tensor INDICES, tensor LENGTHS) -> tensor
    types: {T: [f16, f32, f64]}
    body: return torch.SparseLengthsWeightedSum(T.arithmetic(DATA), WEIGHTS, INDICES, LENGTHS)
    examples:
      - SparseLengthsWeightedSum(f16[[1], [2]], f32[10, 100], i64[0, 1], i32[2]) -> f32[[210]]

  - op: bag_means
    doc: Each sum over the length of its bag. An empty bag gives 0.
    internal: true
    sig: (T Sums, tensor Lengths) -> T
    body: return Sums / align(T(max(Lengths, 1)), Sums.rank, 0)

  - op: SparseLengthsMean
    doc: Like `SparseLengthsSum`, for the mean. An empty bag gives 0.
    sig: (T DATA, tensor INDICES, tensor LENGTHS) -> tensor
    types: {T: [f16, f32, f64]}
    body: return caffe2.bag_means(caffe2.SparseLengthsSum(DATA, INDICES, LENGTHS), LENGTHS)
    examples:
      - SparseLengthsMean(f32[[1], [4]], i64[0, 1], i32[2, 0]) -> f32[[2.5], [0]]

  - op: LengthsSum
    doc: The sum of each run of the rows of DATA.
    sig: &runs (T DATA, tensor LENGTHS) -> T
    types: &floats {T: [f32, f64]}
    body: |
      Rows[i in DATA.shape[0]] = i
      return torch.SparseLengthsSum(DATA, Rows, LENGTHS)
    examples:
      - LengthsSum(f32[1, 2, 4], i32[2, 1]) -> f32[3, 4]

  - op: LengthsMean
    doc: The mean of each run of the rows of DATA. An empty one gives 0.
    sig: *runs
    types: *floats
    body: return caffe2.bag_means(caffe2.LengthsSum(DATA, LENGTHS), LENGTHS)
    examples:
      - LengthsMean(f32[1, 2, 4], i32[2, 1]) -> f32[1.5, 4]

  - op: sum_quantised_bags
    doc: >-
      Sums over bags of rows of 8- or 4-bit codes, low bits first. A row ends with its scale and its bias, as
      little-endian f32, or for 4 bits as f16.
    internal: true
    sig: (u8 Table, f32? Weights, tensor Indices, tensor Lengths, int bits) -> f32
    body: |
      size, per_byte = bits // 2, 8 // bits
      check Table.rank == 2 and Table.shape[1] > 2 * size, "DATA must be a matrix of more than ", 2 * size, " columns"
      check Weights == none or Weights.shape == Indices.shape, "each index needs a weight"
      width = Table.shape[1] - 2 * size
      def number_at(row, start):
        word = sum([u32(Table.at([row, start + k])) << 8 * k for k in size])
        return bitcast(word, f32) if bits == 8 else from_half(u16(word))
      def term(position, row, column):
        code = Table.at([row, column // per_byte]) >> u8(column[0] % per_byte * bits) & (1 << bits) - 1
        value = fma(number_at(row, width), f32(code), number_at(row, width + size))
        return value if Weights == none else Weights.at([position]) * value
      return torch.sum_bags(Indices, Lengths, f32, Table.shape[0], [width * per_byte], term)

  - op: SparseLengthsSumFused8BitRowwise
    doc: "`torch.SparseLengthsSumFused8BitRowwise`."
    sig: &quantised (u8 DATA, tensor INDICES, tensor LENGTHS) -> f32
    body: return torch.SparseLengthsSumFused8BitRowwise(DATA, INDICES, LENGTHS)
    examples:
      - SparseLengthsSumFused8BitRowwise(u8[[10, 0, 0, 0, 63, 0, 0, 128, 191]], i64[0, 0], i32[2]) -> f32[[8]]

  - op: SparseLengthsMeanFused8BitRowwise
    doc: Like `SparseLengthsSumFused8BitRowwise`, for the mean.
    sig: *quantised
    body: return caffe2.bag_means(torch.SparseLengthsSumFused8BitRowwise(DATA, INDICES, LENGTHS), LENGTHS)
    examples:
      - SparseLengthsMeanFused8BitRowwise(u8[[10, 0, 0, 0, 63, 0, 0, 128, 191]], i64[0, 0], i32[2]) -> f32[[4]]

  - op: SparseLengthsWeightedSumFused8BitRowwise
    doc: Like `SparseLengthsSumFused8BitRowwise`, with a weight for each index.
    sig: &weighted (u8 DATA, f32 WEIGHTS, tensor INDICES, tensor LENGTHS) -> f32
    body: return caffe2.sum_quantised_bags(DATA, WEIGHTS, INDICES, LENGTHS, 8)
    examples:
      - SparseLengthsWeightedSumFused8BitRowwise(u8[[10, 0, 0, 0, 63, 0, 0, 128, 191]], f32[3], i64[0], i32[1]) -> f32[[12]]

  - op: SparseLengthsSumFused4BitRowwise
    doc: >-
      Like `SparseLengthsSum`, on rows of 4-bit codes, the low half of a byte first. The last four bytes of a row are its
      scale and its bias, as f16.
    sig: *quantised
    body: return caffe2.sum_quantised_bags(DATA, none, INDICES, LENGTHS, 4)
    examples:
      - SparseLengthsSumFused4BitRowwise(u8[[0x62, 0, 0x38, 0, 0x3c]], i64[0], i32[1]) -> f32[[2, 4]]

  - op: SparseLengthsWeightedSumFused4BitRowwise
    doc: Like `SparseLengthsSumFused4BitRowwise`, with a weight for each index.
    sig: *weighted
    body: return caffe2.sum_quantised_bags(DATA, WEIGHTS, INDICES, LENGTHS, 4)
    examples:
      - SparseLengthsWeightedSumFused4BitRowwise(u8[[0x62, 0, 0x38, 0, 0x3c]], f32[3], i64[0], i32[1]) -> f32[[6, 12]]
