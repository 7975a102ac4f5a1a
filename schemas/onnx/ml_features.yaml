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
    sig: (T X; i64? cats_int64s, strs? cats_strings, int zeros=1) -> f32
    types: *numbers
    body: |
      check cats_int64s != none, "string categories are not supported: there are no string tensors"
      Found = lookup(cats_int64s, i64(X))
      if not zeros: check Found >= 0, "an element is in no category"
      return one_hot(Found, cats_int64s.size, f32(1), f32(0))
    examples:
      - OneHotEncoder(i64[7, 3], cats_int64s=[5, 7]) -> f32[[0, 1], [0, 0]]

  - op: LabelEncoder
    doc: Replaces each key by its value, and any other element by the default.
    sig: (T X; i64? keys_int64s, f32? keys_floats, tensor? keys_tensor, i64? values_int64s, f32? values_floats,
          tensor? values_tensor, int default_int64=-1, float default_float=-0.0, tensor? default_tensor,
          strs? keys_strings, strs? values_strings, strs? classes_strings, str? default_string) -> tensor
    types: *numbers
    body: |
      Given = [V for V of [keys_int64s, keys_floats, keys_tensor, values_int64s, values_floats,
          values_tensor] if V != none]
      check len(Given) == 2, "the keys and the values must be numbers: there are no string tensors"
      Keys, Values = Given
      check Keys.shape == Values.shape, "there must be a value for each key"
      Default = Values.type(default_float if Values.type.is_float else default_int64) if default_tensor == none else default_tensor
      return gather(concat(Values, expand(Default, [1])), lookup(Keys, X))
    examples:
      - LabelEncoder(i64[7, 3, 5], keys_int64s=[5, 7], values_floats=[0.5, 1.5], default_float=9.0) -> f32[1.5, 9, 0.5]

  - op: ZipMap
    doc: There are no maps, so this gives its input, which has a column for each label.
    sig: (f32 X; ints? classlabels_int64s, strs? classlabels_strings) -> f32
    body: return X
    examples:
      - ZipMap(f32[[0.25, 0.75]], classlabels_int64s=[3, 5]) -> f32[[0.25, 0.75]]
