# The operators that fusec leaves out, each with the reason that its user is given.
version: 1
dialect: onnx
ops:
  - op: RegexFullMatch
    unsupported: it needs regular expressions; match the text before the model
  - op: CastMap
    unsupported: there are no maps
  - op: DictVectorizer
    unsupported: its map must be an input of the model, read in the main graph
  - op: ImageDecoder
    unsupported: decoding needs a codec library, and generated code links only libm
