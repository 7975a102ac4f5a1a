# The linear models and support vector machines of ai.onnx.ml.
version: 1
dialect: onnx
opset: 5 # of ai.onnx.ml, which counts apart from the default domain
ops:
  - op: post_transform
    internal: true
    doc: >
      Turns rows of scores into probabilities by "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO" (which keeps zeros) or
      "PROBIT", or leaves them as they are for "NONE".
    sig: (T Scores; str how) -> T
    body: |
      if how == "NONE": return Scores
      if how == "LOGISTIC": return sigmoid(Scores)
      if how == "SOFTMAX": return softmax(Scores, [-1])
      if how == "SOFTMAX_ZERO": return where(Scores == 0, 0, softmax(where(Scores == 0, -inf, Scores), [-1]))
      check how == "PROBIT", "unknown post_transform '", how, "'"
      # Winitzki's approximation of the inverse of erf, which is what ONNX Runtime computes.
      def probit(p):
        x, a = 2 * p - 1, 0.147
        scaled = log((1 - x) * (1 + x)) / a
        v = 2 / (3.14159 * a) + scaled * (a / 2)
        return sign(x) * sqrt(2 * (sqrt(v * v - scaled) - v))
      return map(probit, Scores)
    examples:
      - post_transform(f32[[0, 2, 2]], "SOFTMAX_ZERO") -> f32[[0, 0.5, 0.5]]

  - op: class_labels
    internal: true
    doc: The label of each class, which is an integer or else a string.
    sig: (i64 Classes, i64? Integers, string? Strings) -> tensor
    body: |
      check Integers != none or Strings != none, "there are no class labels"
      return gather(Strings if Integers == none else Integers, Classes)
    examples:
      - class_labels(i64[1], none, string["no", "yes"]) -> string["yes"]

  - op: LinearRegressor
    doc: A weighted sum of the features, plus an intercept, for each target.
    sig: (T X; f32 coefficients, f32? intercepts, int targets=1, str post_transform="NONE") -> f32
    types: &numbers {T: [number]}
    body: |
      Rows = f32(onnx.as_rows(X))
      return onnx.post_transform(project(Rows, infer_reshape(coefficients, [targets, -1]), intercepts), post_transform)
    examples:
      - LinearRegressor(f32[[1, 2]], coefficients=[3.0, 4.0], intercepts=[0.5]) -> f32[[11.5]]

  - op: LinearClassifier
    doc: The label with the highest linear score, and the scores. A single score s stands for the two, -s and s.
    sig: (T X; f32 coefficients, f32? intercepts, i64? classlabels_ints, string? classlabels_strings,
          int multi_class=0, str post_transform="NONE") -> (tensor, f32)
    types: *numbers
    body: |
      Scores = onnx.LinearRegressor(X, coefficients, intercepts,
          coefficients.size // X.shape[-1] if intercepts == none else intercepts.size)
      if Scores.shape[1] == 1: Scores = concat(-Scores, Scores, axis=1)
      return onnx.class_labels(arg_max(Scores, 1), classlabels_ints, classlabels_strings), onnx.post_transform(Scores, post_transform)
    examples:
      - LinearClassifier(f32[[1, 2]], coefficients=[1.0, 0.0, 0.0, 1.0], classlabels_ints=[5, 7]) -> i64[7], f32[[1, 2]]

  - op: svm_kernel
    internal: true
    doc: The kernel of each row of X with each of `count` vectors. The parameters are gamma, coef0 and the degree.
    sig: (T X, f32 Vectors; int count, str kernel_type, floats? parameters) -> f32
    body: |
      Rows, Vectors = f32(onnx.as_rows(X)), reshape(Vectors, [count, X.shape[-1]])
      gamma, coef0, degree = [0.0, 0.0, 0.0] if parameters == none else parameters
      if kernel_type == "RBF":
        def square(x): return x * x
        Distances[n in Rows.shape[0], v in count] = sum(k in Rows.shape[1]: square(Rows[n, k] - Vectors[v, k]))
        return exp(-gamma * Distances)
      Products = project(Rows, Vectors)
      if kernel_type == "POLY": return pow(gamma * Products + coef0, f32(degree))
      if kernel_type == "SIGMOID": return tanh(gamma * Products + coef0)
      check kernel_type == "LINEAR", "unknown kernel '", kernel_type, "'"
      return Products
    examples:
      - svm_kernel(f32[[1, 2]], f32[1, 0], 1, "RBF", [0.25, 0.0, 0.0]) -> f32[[0.367879]]

  - op: SVMRegressor
    doc: A weighted sum of kernels with the support vectors, plus rho. With `one_class`, its sign.
    sig: (T X; f32 coefficients, f32 rho, f32? support_vectors, int n_supports=0, str kernel_type="LINEAR",
          floats? kernel_params, int one_class=0, str post_transform="NONE") -> f32
    types: *numbers
    body: |
      Features = X if n_supports == 0 else onnx.svm_kernel(X, support_vectors, n_supports, kernel_type, kernel_params)
      Scores = onnx.LinearRegressor(Features, coefficients, rho)
      return onnx.post_transform(f32(Scores > 0) * 2 - 1 if one_class else Scores, post_transform)
    examples:
      - SVMRegressor(f32[[1, 2]], coefficients=[2.0], rho=[1.0], support_vectors=[3.0, 4.0], n_supports=1) -> f32[[23]]

  - op: couple_pairs
    internal: true
    doc: >
      The probabilities of classes, given R[n, i, j], that of class i against class j. This is the second
      method of Wu, Lin and Weng, stopped where LIBSVM stops it.
    sig: (f32 R) -> f32
    body: |
      N, classes = R.shape[:2]
      Against[n in N, i in classes] = sum(j in classes: 0 if j == i else R[n, j, i] * R[n, j, i])
      Q[n in N, i in classes, j in classes] = Against[n, i] if i == j else -R[n, j, i] * R[n, i, j]
      P, QP = buffer(f32, [N, classes], 1 / classes), buffer(f32, [N, classes])
      kernel n in N:
        var rounds = 0
        while rounds < 100:
          var mean = f32(0)
          for i in classes:
            QP[n, i] = sum(j in classes: Q[n, i, j] * P[n, j])
            mean += P[n, i] * QP[n, i]
          rounds += 1
          if max(i in classes: abs(QP[n, i] - mean)) < 0.005 / classes: rounds = 100
          else:
            for i in classes:
              change = (mean - QP[n, i]) / Q[n, i, i]
              P[n, i] += change
              mean = (mean + change * (change * Q[n, i, i] + 2 * QP[n, i])) / (1 + change) / (1 + change)
              for j in classes:
                QP[n, j] = (QP[n, j] + change * Q[n, i, j]) / (1 + change)
                P[n, j] = P[n, j] / (1 + change)
      return P
    examples:
      - couple_pairs(f32[[[0, 0.5], [0.5, 0]]]) -> f32[[0.5, 0.5]]

  - op: SVMClassifier
    doc: >
      The label that wins most contests between pairs of classes, and the score of each contest; with `prob_a`
      and `prob_b`, the probability of each class instead. With no support vectors it is a linear classifier.
    sig: (T X; f32 coefficients, f32 rho, f32? support_vectors, ints? vectors_per_class, str kernel_type="LINEAR",
          floats? kernel_params, f32? prob_a, f32? prob_b, i64? classlabels_ints, string? classlabels_strings,
          str post_transform="NONE") -> (tensor, f32)
    types: *numbers
    body: |
      if vectors_per_class == none or sum([0, vectors_per_class]) == 0:
        Scores = onnx.LinearRegressor(X, coefficients, rho[0], coefficients.size // X.shape[-1])
        return onnx.class_labels(arg_max(Scores, 1), classlabels_ints, classlabels_strings), onnx.post_transform(Scores, post_transform)
      classes, count = len(vectors_per_class), sum(vectors_per_class)
      Kernels = onnx.svm_kernel(X, support_vectors, count, kernel_type, kernel_params)
      N, Groups = Kernels.shape[0], split(Kernels, vectors_per_class, 1)
      Weights = split(reshape(coefficients, [classes - 1, count]), vectors_per_class, 1)
      # What the vectors of each class add to its contest with each of the others.
      Shares = stack([project(Groups[c], Weights[c]) for c in classes], axis=1)
      Low = i64[[[i for j of range(i + 1, classes)] for i in classes][:]]
      High = i64[[range(i + 1, classes) for i in classes][:]]
      Scores[n in N, p in Low.size] = Shares[n, Low[p], High[p] - 1] + Shares[n, High[p], Low[p]] + rho[p]
      def contest(V, n, i, j): return V.at([n, min(i, j) * (2*classes - min(i, j) - 1) // 2 + abs(i - j) - 1])
      Votes[n in N, i in classes] = sum(j in classes: i32(i != j and (contest(Scores, n, i, j) > 0) == (i < j)))
      if prob_a != none and prob_a.size > 0:
        Wins = min(max(sigmoid(-(Scores * prob_a + prob_b)), 1e-7), 1 - 1e-7)
        R[n in N, i in classes, j in classes] = contest(Wins, n, i, j) if i < j else 1 - contest(Wins, n, i, j)
        Scores = onnx.couple_pairs(R)
      elif classes == 2: Scores = concat(-Scores, Scores, axis=1)
      return onnx.class_labels(arg_max(Votes, 1), classlabels_ints, classlabels_strings), onnx.post_transform(Scores, post_transform)
    examples:
      - SVMClassifier(f32[[2]], coefficients=[1.0, -1.0], rho=[0.5], support_vectors=[1.0, 3.0],
          vectors_per_class=[1, 1],
          classlabels_ints=[5, 7]) -> i64[7], f32[[3.5, -3.5]]
