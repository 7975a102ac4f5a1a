"""An op gives one result, whether its sizes and numbers are known at compile time or not."""

import re
from pathlib import Path

import numpy as np
import pytest
import yaml

import fusec

SCHEMAS = Path(__file__).parents[3] / "schemas"
SMALL = [1, 2, 3, 4, 6, 9]
RESIZES = [
    f'onnx.Resize(x, none, {target}, mode="{mode}", coordinate_transformation_mode="{how}")'
    for target in ("none, [3, 6]", "[3.0 / n, n / 3.0]")
    for mode in ("nearest", "linear", "cubic")
    for how in ("half_pixel", "asymmetric", "align_corners")
]
WIDE_CONV = (
    "conv(expand(x, [1, 128, n, 3]), expand(f32[1, 2, 3] / 128, [1, 128, 3, 3]),"
    " dilations=[{gap}, 6], pads=[{gap}, 6, {gap}, 6])"
)
# One tree of four tests, which is walked for one row and swept for more.
TREE = (
    "onnx.TreeEnsemble(x, tree_roots=[0], n_targets=1, nodes_featureids=[0, 1, 2, 0],"
    " nodes_modes=u8[0, 1, 2, 3], nodes_splits=f32[0, 0.5, -0.5, 1],"
    " nodes_truenodeids=[1, 0, 3, 3], nodes_trueleafs=[0, 1, 0, 1],"
    " nodes_falsenodeids=[2, 1, 2, 4], nodes_falseleafs=[0, 1, 1, 1],"
    " leaf_targetids=[0, 0, 0, 0, 0], leaf_weights=f32[1, 2, 3, 4, 5])"
)
JOINED = "onnx.ConcatFromSequence(onnx.{}, axis=0)"

# For each op that asks `known` or `decide`: the values of n to try, and formulas of x: f32[n, 3].
CASES = {
    "caffe2.sum_to": (SMALL, ["caffe2.sum_to(x, [1, 3])"]),
    "core.one_hot": (SMALL, ["one_hot(i64[2, -1, 1 << 32, 5], n, f32(1), f32(0))"]),
    "core.reduce_windows": (
        [1, 2, 5, 6],
        [
            f'reduce_windows(pad(reshape(x, [1, 1, n, 3]), [0, 0, 2, 2], [0, 0, 2, 2]), "{how}",'
            " [5, 5], [1 + n % 2, 1], [1, 1], [1, 3])"
            for how in ("max", "sum")
        ],
    ),
    "core.accumulate": (
        [1, 3, 257, 600],
        ['onnx.ScatterElements(f32[[0, 1, 2]], expand(i64(0), [n, 3]), abs(x), reduction="add")'],
    ),
    "core.argsort": ([1, 255, 256, 300], ["argsort(round(x), 0)", "argsort(sqrt(x), 0, true)"]),
    "core.concat": ([0, *SMALL], ["concat(x, f32[[1, 2, 3]], x)"]),
    "core.conv": (SMALL, [WIDE_CONV.format(gap="n")]),
    "core.conv_by_taps": (SMALL, [WIDE_CONV.format(gap=6)]),
    "core.conv_transpose": (
        SMALL,
        ["onnx.ConvTranspose(f32[[[1, 2]]], reshape(x, [1, 1, 3 * n]), strides=[2])"],
    ),
    "core.find_leaves_by_order": ([1, 2, 32, 33, 34], [TREE]),
    "core.fourier": (SMALL, ["onnx.DFT(reshape(x, [1, 3 * n, 1]))"]),
    "core.infer_reshape": (
        [0, *SMALL],
        ["infer_reshape(x, [n, -1])", "infer_reshape(x, [-1, 3])", "mil.reshape(x, [0, -1])"],
    ),
    "core.interpolate": (
        SMALL,
        [
            f'onnx.Resize(x, none, none, [2, 3], mode="{m}", antialias=1)'
            for m in ("linear", "cubic")
        ],
    ),
    "core.is_single": (SMALL, ["squeeze(unsqueeze(x, [1]))", "mil.squeeze(x, [0, 1])"]),
    "core.matmul": (SMALL, ["matmul(reshape(x, [n, 1, 3]), expand(f32(2), [n + (n == 1), 3, 1]))"]),
    "core.may_be_ragged": (SMALL, [JOINED.format("SplitToSequence(x, i64(2))")]),
    "core.may_drift": (
        [1, 256, 257],
        ['onnx.ScatterElements(x, expand(i64(0), [n, 3]), x, reduction="add")'],
    ),
    "core.pad": (
        SMALL,
        [
            f'pad(x, [n - 1, 0], [n // 3, 0], mode="{m}")'
            for m in ("constant", "edge", "wrap", "reflect", "symmetric")
        ],
    ),
    "core.position_of": (SMALL, ["arg_max(round(x), 0)", "arg_min(sqrt(x), 0, last=true)"]),
    "core.pow": (
        SMALL,
        [
            "pow(x, f32(n) / 2)",
            "pow(x / 0, f32(n) / 2 - 2)",
            "pow(x / 0, f32(n) / 2)",
            "pow(i64[2097151], f32(n))",
        ],
    ),
    "core.sequence_item": (SMALL, ["onnx.SequenceAt(sequence([x, -x]), n % 2)"]),
    "core.stays_listed": ([1, 256, 257], [JOINED.format("SplitToSequence(x)")]),
    "core.top_k": ([1, 256, 300], ["onnx.TopK(sqrt(x), 1, axis=0)", "onnx.TopK(x, n, axis=0)"]),
    "onnx.Loop": (SMALL, ["onnx.Loop(n, none, x, body=twice)"]),
    "onnx.Resize": (SMALL, [*RESIZES, "onnx.Resize@10(x, [3.0 / n, n / 3.0])"]),
    "onnx.SequenceErase": (SMALL, [JOINED.format("SequenceErase(sequence([x, -x]), n % 2)")]),
    "onnx.SequenceInsert": (SMALL, [JOINED.format("SequenceInsert(sequence([x]), -x, n % 2)")]),
    "onnx.SplitToSequence": (SMALL, ["onnx.SequenceAt(onnx.SplitToSequence(x, axis=1), 1)"]),
    "onnx.per_line": (SMALL, ['x * onnx.per_line(reduce_sum(x, [1]), "scale", [n, 3], true)']),
    "onnx.spread": (SMALL, ['x * onnx.spread(reduce_sum(x, [1]), "scale", [n, 3], 0)']),
    "tflite.RESIZE_NEAREST_NEIGHBOR": (
        SMALL,
        [
            f"tflite.RESIZE_NEAREST_NEIGHBOR(reshape(x, [1, n, 3, 1]), [12, 2 * n]{option})"
            for option in ("", ", align_corners=true", ", half_pixel_centers=true")
        ],
    ),
    "tflite.shift_rounding": (
        [0, 1, 2, 9, 31, 32],
        ["tflite.shift_rounding(i32[5, -5, 6, -6, 256, -256, 2147483647, -2147483648], i32(n))"],
    ),
}


def test_every_op_that_asks_has_a_case():
    files = [yaml.safe_load(path.read_text()) for path in SCHEMAS.glob("*/*.yaml")]
    asking = {
        f"{file['dialect']}.{op['op']}"
        for file in files
        for op in file["ops"]
        if re.search(r"\b(known|decide)\(", op.get("body", ""))
    }
    assert asking - set(CASES) == set()


@pytest.mark.parametrize("op", CASES)
def test_fixed_and_open_sizes_agree(op, tmp_path):
    sizes, formulas = CASES[op]
    names = [f"y{number}" for number in range(len(formulas))]
    lines = ["fusec 1", f"graph g(f32[n, 3] x) -> ({', '.join(names)}):"]
    lines += ["  def twice(t, going, X): return [going, 2 * X]"]
    lines += [f"  {name} = {formula}" for name, formula in zip(names, formulas, strict=True)]
    (tmp_path / "g.fuse").write_text("\n".join(lines) + "\n")
    model = fusec.load(tmp_path / "g.fuse", engine="eval")
    general = model.with_options(dims={"n": (min(*sizes, 1), max(sizes) + 1)})
    for n in sizes:
        inputs = {"x": np.random.default_rng(n).standard_normal((n, 3), np.float32)}
        fixed, opened = model.with_options(dims={"n": n}).run(inputs), general.run(inputs)
        for name, formula in zip(names, formulas, strict=True):
            label = f"{formula} at n = {n}"
            if fixed[name].dtype.kind == "f":
                np.testing.assert_allclose(
                    opened[name], fixed[name], 1e-5, 1e-5, err_msg=label, strict=True
                )
            else:
                np.testing.assert_array_equal(opened[name], fixed[name], label, strict=True)
