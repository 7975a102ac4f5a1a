# The tree ensembles of ai.onnx.ml, in terms of core/trees.yaml.
version: 1
dialect: onnx
opset: 5 # of ai.onnx.ml, which counts apart from the default domain
ops:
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
        return max(k in largest: i32(x.type(Members.at([min(Starts.at([set]) + k, Ends.at([set]))])) == x)) > 0
      Rows = T.arithmetic(onnx.as_rows(X))
      Reached = find_leaves(Rows, tree_roots, Children, nodes_featureids, i32(nodes_modes), T.arithmetic(nodes_splits),
          nodes_missing_value_tracks_true, is_member)
      Owners[v in leaf_weights.size] = i32(v)
      Scores = tally_leaves(Owners, leaf_targetids, T.arithmetic(leaf_weights), Reached, rows=Rows.shape[0],
          leaves=leaf_weights.size, targets=n_targets, aggregate=["AVERAGE", "SUM", "MIN", "MAX"][aggregate_function])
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
      Modes, nodes = find_each(names, nodes_modes), nodes_nodeids.size
      Splits = either(nodes_values, nodes_values_as_tensor)
      check all([List == none or List.size == nodes for List of [Modes, Splits, nodes_treeids, nodes_featureids,
          nodes_truenodeids, nodes_falsenodeids, nodes_missing_value_tracks_true]]), "the lists of the nodes differ in length"
      check reduce_min(Modes)[] >= 0, "a node has an unknown mode"
      check min(reduce_min(nodes_treeids)[], reduce_min(nodes_nodeids)[]) >= 0, "a tree or a node has a negative number"
      trees, width = i64(reduce_max(nodes_treeids)[]) + 1, i64(reduce_max(nodes_nodeids)[]) + 1

      # These tables depend on the attributes alone, so they are made at compile time. Branches and leaves are
      # numbered apart, and the position `nodes` stands for one that is not listed.
      Passed = scan(i32(Modes > 0), 0)
      branches = dim(Passed[nodes - 1], 0, nodes)
      Links[i in nodes] = Passed[i] - 1 if Modes[i] > 0 else ~(i32(i) - Passed[i])
      Position, Branches = buffer(i32, [trees, width], nodes), buffer(i32, [branches + 1])
      kernel i in nodes:
        Position[min(max(i64([nodes_treeids[i], nodes_nodeids[i]]), 0), Position.shape - 1)] = i32(i)
        Branches[i64(min(u32(Links[i]), branches))] = i32(i)
      def link(tree, node): return Links.at([Position.at([tree, node], outside=nodes)], outside=i32.highest)
      def of_branches(List):
        if List == none: return none
        Picked[b in branches] = List.at([Branches[b]])
        return Picked
      Trees = of_branches(nodes_treeids)
      Children = stack([map(link, Trees, of_branches(Ids)) for Ids of [nodes_falsenodeids, nodes_truenodeids]], axis=1)
      First = reduce_min(Position, [1])
      Roots = gather(Links, gather(First, true_positions(First < nodes)))
      Owners = ~map(link, target_treeids, target_nodeids)
      check reduce_min(Owners)[] > i32.lowest, "a weight belongs to a node that does not exist"

      Rows = Real(onnx.as_rows(X))
      Reached = find_leaves(Rows, Roots, Children, of_branches(nodes_featureids), of_branches(Modes) - 1,
          of_branches(Splits), of_branches(nodes_missing_value_tracks_true))
      Scores = tally_leaves(Owners, target_ids, either(target_weights, target_weights_as_tensor), Reached,
          rows=Rows.shape[0], leaves=nodes - branches, targets=n_targets, aggregate=aggregate_function)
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
          f32? class_weights, tensor? class_weights_as_tensor, i64? classlabels_int64s, string? classlabels_strings,
          f32? base_values, tensor? base_values_as_tensor, str post_transform="NONE", f32? nodes_hitrates,
          tensor? nodes_hitrates_as_tensor) -> (tensor, f32)
    types: *numbers
    body: |
      classes = classlabels_strings.size if classlabels_int64s == none else classlabels_int64s.size
      Weights = class_weights if class_weights_as_tensor == none else class_weights_as_tensor
      Base = base_values if base_values_as_tensor == none else base_values_as_tensor
      single = classes == 2 and reduce_min(class_ids)[] == reduce_max(class_ids)[]
      if single and Base != none: Base = slice(Base, 0, -1)
      Scores = onnx.TreeEnsembleRegressor(X, nodes_treeids, nodes_nodeids, nodes_featureids, nodes_modes, nodes_values,
          nodes_values_as_tensor, nodes_truenodeids, nodes_falsenodeids, nodes_missing_value_tracks_true, class_treeids,
          class_nodeids, class_ids * 0 if single else class_ids, none, Weights, 1 if single else classes, none, Base)
      if single: Scores = concat(f32(post_transform == "NONE" and reduce_min(Weights)[] >= 0) - Scores, Scores, axis=1)
      return onnx.class_labels(arg_max(Scores, 1), classlabels_int64s, classlabels_strings), onnx.post_transform(Scores, post_transform)
    examples:
      - TreeEnsembleClassifier(f32[[1], [3]], nodes_treeids=[0, 0, 0], nodes_nodeids=[0, 1, 2],
          nodes_featureids=[0, 0, 0], nodes_modes=["BRANCH_LEQ", "LEAF", "LEAF"], nodes_values=[2.0, 0.0, 0.0],
          nodes_truenodeids=[1, 0, 0], nodes_falsenodeids=[2, 0, 0], class_treeids=[0, 0], class_nodeids=[1, 2], class_ids=[0, 0],
          class_weights=[0.25, 1.0], classlabels_int64s=[5, 7]) -> i64[5, 7], f32[[0.75, 0.25], [0, 1]]
