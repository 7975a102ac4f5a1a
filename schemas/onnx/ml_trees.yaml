# The tree ensembles of ai.onnx.ml.
version: 1
dialect: onnx
opset: 5 # of ai.onnx.ml, which counts apart from the default domain
ops:
  - op: walk_trees
    internal: true
    doc: >
      The leaf that each row of X reaches in each tree, [tree, row]. A root or a child (false, then true) is a
      node's position, or the complement of a leaf's. The modes are <=, <, >=, >, ==, != and `is_member(node, x)`.
      A NaN feature passes the test where NanPasses is not 0.
    sig: (T X, i32 Roots, i32 Children, i32 Features, i32 Modes, T Splits, i32? NanPasses; any? is_member) -> i32
    body: |
      nodes, trees = Splits.size, Roots.size
      check [Children.shape[0], Features.size, Modes.size] == ones(3) * nodes, "the lists of the nodes differ in length"
      check (Children < nodes) & (reduce_max(Roots) < nodes), "a node does not exist"
      check (Modes < 0) | (Features >= 0) & (Features < X.shape[1]), "a node tests a feature that the input does not have"
      used = [mode for mode in 7 if reduce_max(i32(Modes == mode))[] > 0]
      minds_nan = NanPasses != none and reduce_max(abs(NanPasses))[] > 0
      def passes(node, x):
        split = Splits.at([node])
        def test(mode):
          if mode == 6: return is_member(node, x)
          return [x <= split, x < split, x >= split, x > split, x == split, x != split][mode]
        passed = any([false, [test(mode) & (len(used) == 1 or Modes.at([node]) == mode) for mode of used]])
        return passed | (x != x) & (NanPasses.at([node]) != 0) if minds_nan else passed
      def below(node, n):
        return where(node < 0, node, Children.at([node, i32(passes(node, X.at([n, Features.at([node])])))]))
      # Several trees are walked side by side, with no branches, so that their loads overlap.
      abreast = min(trees, 8)
      Leaves = buffer(i32, [trees, X.shape[0]])
      kernel block in (trees + abreast - 1) // abreast, n in X.shape[0]:
        chosen = min(block * abreast + range(abreast), trees - 1)
        var places = [Roots[tree] for tree of chosen]
        var depth = 0
        while max(places) >= 0 and depth < nodes:  # a cycle ends in a leaf that does not exist
          places = [below(node, n) for node of places]
          depth += 1
        for k of range(abreast): Leaves[chosen[k], n] = ~places[k]
      return Leaves
    examples:
      - walk_trees(f32[[1], [3]], i32[0], i32[[-1, -2]], i32[0], i32[0], f32[2]) -> i32[[1, 0]]

  - op: tally_leaves
    internal: true
    doc: >
      The "SUM", "AVERAGE", "MIN" or "MAX" of the votes for each target, or 0 for none. A leaf is the position
      of its first vote, and Next that of the one after; a position past the end means no more.
    sig: (i32 Leaves, i32 Targets, T Weights, i32? Next; int targets, str aggregate) -> T
    body: |
      check aggregate in ["SUM", "AVERAGE", "MIN", "MAX"], "unknown aggregate function '", aggregate, "'"
      trees, rows = Leaves.shape
      how = "min" if aggregate == "MIN" else ("max" if aggregate == "MAX" else "add")
      start = inf if how == "min" else (-inf if how == "max" else 0.0)
      def votes(merge):
        kernel n in rows:
          for tree in trees:
            var vote = Leaves[tree, n]
            while vote < Weights.size:
              merge([n, Targets[vote]], Weights[vote])
              vote = i32(Weights.size) if Next == none else Next[vote]
      Scores = accumulate(expand(T(start), [rows, targets]), how, trees, votes)
      if aggregate == "AVERAGE": return Scores / trees
      return Scores if how == "add" else where(Scores == start, 0, Scores)
    examples:
      - tally_leaves(i32[[0], [1]], i32[1, 1], f32[2, 4], targets=2, aggregate="AVERAGE") -> f32[[0, 3]]

  - op: TreeEnsemble
    doc: For each target, an aggregate of the leaves that a row reaches in each tree.
    sig: (T X; i32 tree_roots, i32 nodes_featureids, Index nodes_modes, T nodes_splits, i32 nodes_truenodeids,
          i32 nodes_trueleafs, i32 nodes_falsenodeids, i32 nodes_falseleafs, i32? nodes_missing_value_tracks_true,
          tensor? nodes_hitrates, T? membership_values, i32 leaf_targetids, T leaf_weights, int n_targets,
          int aggregate_function=1, int post_transform=0) -> T
    types: {T: [float]}
    body: |
      def side(Nodes, IsLeaf): return where(IsLeaf != 0, ~Nodes, Nodes)
      Children = stack(side(nodes_falsenodeids, nodes_falseleafs), side(nodes_truenodeids, nodes_trueleafs), axis=1)
      # The sets stand in the order of their nodes, and each ends with a NaN.
      Members = T[nan] if membership_values == none else membership_values
      Ends = true_positions(Members != Members)
      Starts = narrow(concat(i64[0], Ends + 1), 0, 0, Ends.size)
      Set, largest = scan(i64(nodes_modes == 6), 0, exclusive=true), reduce_max(Ends - Starts)[]
      check reduce_sum(i64(nodes_modes == 6)) <= (0 if membership_values == none else Ends.size), "a node tests membership of a set that is not given"
      def is_member(node, x):
        set = Set.at([node])
        return max(k in largest: i32(Members.at([min(Starts.at([set]) + k, Ends.at([set]))]) == x)) > 0
      Leaves = onnx.walk_trees(onnx.as_rows(X), tree_roots, Children, nodes_featureids, i32(nodes_modes), nodes_splits,
          nodes_missing_value_tracks_true, is_member)
      Scores = onnx.tally_leaves(Leaves, leaf_targetids, T.arithmetic(leaf_weights), none, n_targets,
          ["AVERAGE", "SUM", "MIN", "MAX"][aggregate_function])
      return T(onnx.post_transform(Scores, ["NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"][post_transform]))
    examples:
      - TreeEnsemble(f32[[1], [3]], tree_roots=[0], nodes_featureids=[0], nodes_modes=u8[0], nodes_splits=f32[2],
          nodes_truenodeids=[0], nodes_trueleafs=[1], nodes_falsenodeids=[1], nodes_falseleafs=[1],
          leaf_targetids=[0, 0], leaf_weights=f32[10, 20], n_targets=1) -> f32[[10], [20]]

  - op: TreeEnsembleRegressor
    doc: >
      For each target, an aggregate of the leaves that a row reaches in each tree, plus a base value. A node is
      known by its tree's number and its own, and the first that is listed for a tree is its root.
    sig: (T X; i32 nodes_treeids, i32 nodes_nodeids, i32 nodes_featureids, strs nodes_modes, f32? nodes_values,
          tensor? nodes_values_as_tensor, i32 nodes_truenodeids, i32 nodes_falsenodeids,
          i32? nodes_missing_value_tracks_true, i32 target_treeids, i32 target_nodeids, i32 target_ids,
          f32? target_weights, tensor? target_weights_as_tensor, int n_targets=1, f32? base_values,
          tensor? base_values_as_tensor, str aggregate_function="SUM", str post_transform="NONE",
          f32? nodes_hitrates, tensor? nodes_hitrates_as_tensor) -> f32
    types: &numbers {T: [number]}
    body: |
      Real = f64 if T == f64 else f32
      def either(List, Tensor): return Real(List if Tensor == none else Tensor)
      names = ["LEAF", "BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ"]
      Modes, nodes, votes = i32[[find(names, name) for name of nodes_modes][:]] - 1, nodes_nodeids.size, target_ids.size
      check Modes >= -1, "a node has an unknown mode"
      trees, width = i64(reduce_max(nodes_treeids)[]) + 1, i64(reduce_max(nodes_nodeids)[]) + 1

      # These tables depend on the attributes alone, so they are made at compile time.
      Position, First = buffer(i32, [trees, width], -1), buffer(i32, [trees], -1)
      Head, Next = buffer(i32, [nodes], votes), buffer(i32, [votes])
      kernel:
        for i in nodes:
          Position[nodes_treeids[i], nodes_nodeids[i]] = i32(i)
          if First[nodes_treeids[i]] < 0: First[nodes_treeids[i]] = i32(i)
        for v in votes:
          leaf = Position[target_treeids[v], target_nodeids[v]]
          Next[v] = Head[leaf]
          Head[leaf] = i32(v)
      def link(i): return ~Head[i] if Modes[i] < 0 else i
      def child(i, side):
        return link(Position[nodes_treeids[i], nodes_truenodeids[i] if side == 1 else nodes_falsenodeids[i]])
      Children[i in nodes, side in 2] = i32(0) if Modes[i] < 0 else child(i, side)
      Roots = map(link, gather(First, true_positions(First >= 0)))

      Leaves = onnx.walk_trees(Real(onnx.as_rows(X)), Roots, Children, nodes_featureids, Modes,
          either(nodes_values, nodes_values_as_tensor), nodes_missing_value_tracks_true)
      Scores = onnx.tally_leaves(Leaves, target_ids, either(target_weights, target_weights_as_tensor), Next, n_targets,
          aggregate_function)
      if base_values != none or base_values_as_tensor != none:
        Scores = Scores + either(base_values, base_values_as_tensor)
      return f32(onnx.post_transform(Scores, post_transform))
    examples:
      - TreeEnsembleRegressor(f32[[1], [3]], nodes_treeids=[0, 0, 0], nodes_nodeids=[0, 1, 2],
          nodes_featureids=[0, 0, 0], nodes_modes=["BRANCH_LEQ", "LEAF", "LEAF"], nodes_values=[2.0, 0.0, 0.0],
          nodes_truenodeids=[1, 0, 0], nodes_falsenodeids=[2, 0, 0], target_treeids=[0, 0], target_nodeids=[1, 2], target_ids=[0, 0],
          target_weights=[10.0, 20.0], base_values=[0.5]) -> f32[[10.5], [20.5]]

  - op: TreeEnsembleClassifier
    doc: >
      The label with the highest sum over the trees, and those sums. If there are two labels and every leaf votes
      for the same one, the sum s is the second label's. The first then has 1 - s where s is a probability (no
      weight is negative and there is no transform), and otherwise -s.
    sig: (T X; i32 nodes_treeids, i32 nodes_nodeids, i32 nodes_featureids, strs nodes_modes, f32? nodes_values,
          tensor? nodes_values_as_tensor, i32 nodes_truenodeids, i32 nodes_falsenodeids,
          i32? nodes_missing_value_tracks_true, i32 class_treeids, i32 class_nodeids, i32 class_ids,
          f32? class_weights, tensor? class_weights_as_tensor, i64? classlabels_int64s, strs? classlabels_strings,
          f32? base_values, tensor? base_values_as_tensor, str post_transform="NONE", f32? nodes_hitrates,
          tensor? nodes_hitrates_as_tensor) -> (i64, f32)
    types: *numbers
    body: |
      classes = len(classlabels_strings) if classlabels_int64s == none else classlabels_int64s.size
      Weights = class_weights if class_weights_as_tensor == none else class_weights_as_tensor
      Base = base_values if base_values_as_tensor == none else base_values_as_tensor
      single = classes == 2 and reduce_min(class_ids)[] == reduce_max(class_ids)[]
      if single and Base != none: Base = slice(Base, 0, -1)
      Scores = onnx.TreeEnsembleRegressor(X, nodes_treeids, nodes_nodeids, nodes_featureids, nodes_modes, nodes_values,
          nodes_values_as_tensor, nodes_truenodeids, nodes_falsenodeids, nodes_missing_value_tracks_true, class_treeids,
          class_nodeids, class_ids * 0 if single else class_ids, none, Weights, 1 if single else classes, none, Base)
      if single: Scores = concat(f32(post_transform == "NONE" and reduce_min(Weights)[] >= 0) - Scores, Scores, axis=1)
      return onnx.class_labels(arg_max(Scores, 1), classlabels_int64s), onnx.post_transform(Scores, post_transform)
    examples:
      - TreeEnsembleClassifier(f32[[1], [3]], nodes_treeids=[0, 0, 0], nodes_nodeids=[0, 1, 2],
          nodes_featureids=[0, 0, 0], nodes_modes=["BRANCH_LEQ", "LEAF", "LEAF"], nodes_values=[2.0, 0.0, 0.0],
          nodes_truenodeids=[1, 0, 0], nodes_falsenodeids=[2, 0, 0], class_treeids=[0, 0], class_nodeids=[1, 2], class_ids=[0, 0],
          class_weights=[0.25, 1.0], classlabels_int64s=[5, 7]) -> i64[5, 7], f32[[0.75, 0.25], [0, 1]]
