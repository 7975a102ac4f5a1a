# The ops of ai.onnx.ml that prepare features.
version: 1
dialect: onnx
opset: 5 # of ai.onnx.ml, which counts apart from the default domain
ops:
  - op: as_rows
    internal: true
    doc: X as a matrix with a row for each example. A vector is one example.
    sig: (T X) -> T
    body: |
      check X.rank == 1 or X.rank == 2, "the input needs one or two axes"
      return X if X.rank == 2 else unsqueeze(X, [0])
    examples:
      - as_rows(f32[1, 2]) -> f32[[1, 2]]

  - op: Scaler
    doc: X minus the offset, times the scale. Each has one value, or one for each feature.
    sig: (T X; f32? offset, f32? scale) -> f32
    types: &numbers {T: [number]}
    body: |
      Real = f64 if T == f64 else f32
      return f32((Real(X) - (0 if offset == none else Real(offset))) * (1 if scale == none else Real(scale)))
    examples:
      - Scaler(i64[[1, 5]], offset=[1.0, 2.0], scale=[0.5]) -> f32[[0, 1.5]]

  - op: Normalizer
    doc: Divides each row by its "MAX", or its "L1" or "L2" norm, unless that is 0.
    sig: (T X; str norm="MAX") -> f32
    types: *numbers
    body: |
      check norm in ["MAX", "L1", "L2"], "unknown norm '", norm, "'"
      V = f32(X)
      Norm = reduce_max(V, [-1], true) if norm == "MAX" else reduce_norm(V, [-1], true, 1.0 if norm == "L1" else 2.0)
      return V / where(Norm == 0, 1, Norm)
    examples:
      - Normalizer(f32[[3, -4], [0, 0]], norm="L2") -> f32[[0.6, -0.8], [0, 0]]

  - op: Binarizer
    doc: 1 where X exceeds the threshold, and otherwise 0.
    sig: (T X; float threshold=0.0) -> T
    types: *numbers
    body: return T(f64(X) > threshold)
    examples:
      - Binarizer(f32[1, 2], threshold=1.0) -> f32[0, 1]

  - op: Imputer
    doc: Replaces a value, which may be NaN, with another, or with one for each feature.
    sig: (T X; f32? imputed_value_floats, float replaced_value_float=0.0, i64? imputed_value_int64s,
          int replaced_value_int64=0) -> T
    types: *numbers
    body: |
      Imputed = imputed_value_floats if T.is_float else imputed_value_int64s
      check Imputed != none, "there are no imputed values of the input's type"
      missing = T(replaced_value_float if T.is_float else replaced_value_int64)
      return where(X == missing if missing == missing else X != X, T(Imputed), X)
    examples:
      - Imputer(f32[[nan, 1], [2, nan]], imputed_value_floats=[8.0, 9.0], replaced_value_float=nan)
        -> f32[[8, 1], [2, 9]]

  - op: ArrayFeatureExtractor
    doc: The elements at the given positions of the last axis. A vector gives a matrix of one row.
    sig: (T X, i64 Y) -> T
    body: return gather(unsqueeze(X, [0]) if X.rank == 1 else X, reshape(Y, [Y.size]), -1)
    examples:
      - ArrayFeatureExtractor(f32[5, 6, 7], i64[[2], [0]]) -> f32[[7, 5]]

  - op: FeatureVectorizer
    doc: Joins the features of the inputs, each cut or padded with zeros to its given number.
    sig: (tensor... X; ints inputdimensions) -> f32
    body: |
      check len(inputdimensions) == len(X), "there must be a number of features for each input"
      def fitted(Part, width):
        Rows = f32(flatten(Part, min(Part.rank - 1, 1)))
        return pad(Rows, [0, 0], [0, width - Rows.shape[1]])
      return concat([fitted(X[i], inputdimensions[i]) for i in len(X)], axis=1)
    examples:
      - FeatureVectorizer(f32[[1, 2]], i64[[3]], inputdimensions=[1, 2]) -> f32[[1, 3, 0]]

  - op: OneHotEncoder
    doc: Appends an axis with a 1 at each element's category. An unknown one gives zeros, or without `zeros` an error.
    sig: (T X; i64? cats_int64s, string? cats_strings, int zeros=1) -> f32
    types: &keys {T: [number, string]}
    body: |
      Categories = cats_strings if T == string else cats_int64s
      check Categories != none, "there are no categories of the input's type"
      Found = lookup_last(Categories, Categories.type(X))
      if not zeros: check Found >= 0, "an element is in no category"
      return one_hot(Found, Categories.size, f32(1), f32(0))
    examples:
      - OneHotEncoder(i64[7, 3], cats_int64s=[5, 7]) -> f32[[0, 1], [0, 0]]
      - OneHotEncoder(string["b"], cats_strings=["a", "b"]) -> f32[[0, 1]]

  - op: translate
    internal: true
    doc: The value at each position that a lookup has found, or else the default.
    sig: (i64 Found, T Values, T Default) -> T
    body: return gather(concat(Values, reshape(Default, [1])), Found)

  - op: CategoryMapper
    doc: Replaces each string by its integer, or each integer by its string, and any other by the default.
    sig: (T X; i64? cats_int64s, string? cats_strings, int default_int64=-1, string default_string="_Unused") -> tensor
    types: {T: [i64, string]}
    body: |
      check cats_int64s != none and cats_strings != none and cats_int64s.shape == cats_strings.shape, "there must be an integer for each string"
      if T == string: return onnx.translate(lookup_last(cats_strings, X), cats_int64s, default_int64)
      return onnx.translate(lookup_last(cats_int64s, X), cats_strings, default_string)
    examples:
      - CategoryMapper(string["b", "c"], cats_int64s=[5, 7], cats_strings=["a", "b"]) -> i64[7, -1]
      - CategoryMapper(i64[5, 6], cats_int64s=[5, 7], cats_strings=["a", "b"]) -> string["a", "_Unused"]

  - op: LabelEncoder
    doc: >-
      Replaces each key by its value, and any other element by the default. With `classes_strings`, as in
      version 1, it goes from a string to its position there, or back.
    sig: (T X; i64? keys_int64s, f32? keys_floats, tensor? keys_tensor, i64? values_int64s, f32? values_floats,
          tensor? values_tensor, int default_int64=-1, float default_float=-0.0, tensor? default_tensor,
          string? keys_strings, string? values_strings, string? classes_strings, string default_string="_Unused") -> tensor
    types: *keys
    body: |
      if classes_strings != none:
        Positions[i in classes_strings.size] = i
        return onnx.CategoryMapper(X, Positions, classes_strings, default_int64, default_string)
      Keys = [V for V of [keys_int64s, keys_floats, keys_strings, keys_tensor] if V != none]
      Values = [V for V of [values_int64s, values_floats, values_strings, values_tensor] if V != none]
      check len(Keys) == 1 and len(Values) == 1, "there must be one list of keys, and one of values"
      Keys, Values = Keys[0], Values[0]
      check Keys.shape == Values.shape, "there must be a value for each key"
      Default = default_string if Values.type == string else default_float if Values.type.is_float else default_int64
      return onnx.translate(lookup(Keys, X), Values, Values.type(Default) if default_tensor == none else default_tensor)
    examples:
      - LabelEncoder(i64[7, 3, 5], keys_int64s=[5, 7], values_floats=[0.5, 1.5], default_float=9.0) -> f32[1.5, 9, 0.5]
      - LabelEncoder(string["b", "c"], keys_strings=["a", "b"], values_strings=["x", "y"]) -> string["y", "_Unused"]

  - op: ZipMap
    doc: There are no maps, so this gives its input, which has a column for each label.
    sig: (f32 X; ints? classlabels_int64s, strs? classlabels_strings) -> f32
    body: return X
    examples:
      - ZipMap(f32[[0.25, 0.75]], classlabels_int64s=[3, 5]) -> f32[[0.25, 0.75]]
