# The operators that fusec leaves out, each with the reason that its user is given.
version: 1
dialect: com.microsoft
ops:
  - op: BeamSearch
    unsupported: &search it runs a whole search for text; export the decoder alone, and call it once for each token
  - op: GreedySearch
    unsupported: *search
  - op: Sampling
    unsupported: *search
  - op: WhisperBeamSearch
    unsupported: *search
  - op: DecoderMaskedMultiHeadAttention
    unsupported: &shared it writes into a cache that its input and output share; export with MultiHeadAttention or GroupQueryAttention
  - op: DecoderMaskedSelfAttention
    unsupported: *shared
  - op: SparseAttention
    unsupported: *shared
  - op: PagedAttention
    unsupported: &ragged it takes sequences of several lengths packed into one; export for a padded batch
  - op: PackedAttention
    unsupported: *ragged
  - op: PackedMultiHeadAttention
    unsupported: *ragged
  - op: RemovePadding
    unsupported: *ragged
  - op: RestorePadding
    unsupported: *ragged
  - op: VarlenCausalConvWithState
    unsupported: *ragged
  - op: VarlenNGramHashMapping
    unsupported: *ragged
  - op: QOrderedAttention
    unsupported: &gpu its tensors are laid out for a GPU; optimise the model for the CPU
  - op: QOrderedGelu
    unsupported: *gpu
  - op: QOrderedLayerNormalization
    unsupported: *gpu
  - op: QOrderedLongformerAttention
    unsupported: *gpu
  - op: QOrderedMatMul
    unsupported: *gpu
  - op: QuantizeWithOrder
    unsupported: *gpu
  - op: DequantizeWithOrder
    unsupported: *gpu
  - op: EPContext
    unsupported: it holds code that was compiled for another runtime; use the model that it was made from
  - op: MatMulFpQ4
    unsupported: its weights are in a layout private to ONNX Runtime; quantise to MatMulNBits
