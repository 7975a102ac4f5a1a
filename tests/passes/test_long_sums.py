"""The error of a long sum or product does not grow with its length.

The terms are equal or nearly so. A total that takes them in turn then rounds each the same way,
and is off by hundreds or thousands of roundings at these lengths.
"""

from dataclasses import dataclass

import numpy as np
import pytest

N = 100_003  # a prime, so that every run and vector has a tail
EXACT = np.longdouble
TYPES = {"float16": "f16", "float32": "f32", "float64": "f64", "int32": "i32", "int64": "i64"}


@dataclass
class Case:
    """Graph text that defines `y`, and numpy's value for it."""

    text: str
    wanted: np.ndarray
    inputs: dict
    roundings: int  # the error allowed, in epsilons of the result's largest finite value


def case(text, formula, roundings=32, **inputs):
    exact = [x.astype(EXACT) if x.dtype.kind == "f" else x for x in inputs.values()]
    with np.errstate(invalid="ignore"):
        return Case(text, np.asarray(formula(*exact)), inputs, roundings)


def tenths(*shape, dtype="f4"):
    """0.1, with enough larger values that a term which is lost or taken twice shows."""
    x = np.full(shape, 0.1, dtype)
    x.flat[::997] = x.flat[-1] = 1.7
    return x


def near_one(*shape):
    return np.full(shape, 1.00001, "f4")


def standardise(x, axes):
    centred = x - x.mean(axes, keepdims=True)
    return centred / np.sqrt((centred**2).mean(axes, keepdims=True) + 1e-5)


def softmax(x, axis):
    return np.exp(x) / np.exp(x).sum(axis, keepdims=True)


def merged(ufunc, start, places, updates):
    total = np.array(start, EXACT)
    ufunc.at(total, places, updates)
    return total


def reductions():
    def total(*shape, axes, dtype="f4"):
        text = f"y = onnx.ReduceSum(x, {list(axes)}, keepdims=0)"
        return case(text, lambda x: x.sum(axes), x=tenths(*shape, dtype=dtype))

    return {
        "last_axis": total(2, 4 * N, axes=(1,)),
        "first_axis": total(N, 3, axes=(0,)),
        "middle_axis": total(2, 8191, 17, axes=(1,)),
        "outer_axes": total(331, 2, 317, axes=(0, 2)),
        "short_axes": total(47, 2, 47, 2, 47, axes=(0, 2, 4)),
        "f64": total(N, 2, axes=(0,), dtype="f8"),
        "f16": case("y = onnx.ReduceMean(x)", np.mean, 1, x=tenths(N, dtype="f2")),
        "norm": case("y = onnx.ReduceL2(x)", lambda x: np.sqrt((x * x).sum()), 64, x=tenths(N)),
        "product": case("y = onnx.ReduceProd(x)", np.prod, 1, x=near_one(N)),
        "folded": case(
            f"y = x + reduce_sum(buffer(f32, [{N}, 2], f32(0.1)), [0])",
            lambda x: x + N * EXACT(np.float32(0.1)),
            x=tenths(2),
        ),
    }


def layers():
    image, ones = tenths(1, 2, 317, 331), "f32[1, 1], f32[0, 0]"
    # A contraction's runs are longer than those of other sums.
    return {
        "matmul": case("y = onnx.MatMul(a, b)", np.matmul, 128, a=tenths(2, N), b=tenths(N, 3)),
        "dot": case("y = onnx.MatMul(a, b)", np.matmul, 128, a=tenths(10 * N), b=tenths(10 * N)),
        "weights": case(
            "y = onnx.MatMul(a, scan(expand(f32(1), [a.shape[1], 5]), 1))",
            lambda a: a.sum(1, keepdims=True) * np.arange(1, 6),
            128,
            a=tenths(2, N),
        ),
        "conv": case(
            "y = onnx.Conv(x, w)",
            lambda x, w: np.einsum(
                "nchwij,mcij->nmhw", np.lib.stride_tricks.sliding_window_view(x, (3, 3), (2, 3)), w
            ),
            128,
            x=tenths(1, 8009, 3, 4),
            w=tenths(2, 8009, 3, 3),
        ),
        "instance_norm": case(
            f"y = onnx.InstanceNormalization(x, {ones})",
            lambda x: standardise(x, (2, 3)),
            x=image,
        ),
        "layer_norm": case(
            "y = onnx.LayerNormalization(x, f32[1])",
            lambda x: standardise(x, 1),
            x=tenths(1, N),
        ),
        "softmax": case("y = onnx.Softmax(x, axis=0)", lambda x: softmax(x, 0), x=tenths(N, 2)),
        "global_pool": case("y = onnx.GlobalAveragePool(x)", lambda x: x.mean((2, 3)), x=image),
        "pool": case(
            "y = onnx.AveragePool(x, kernel_shape=[317, 331])", lambda x: x.mean((2, 3)), x=image
        ),
    }


def kernels():
    def in_kernel(reduction, formula, x):
        text = f"y = buffer(x.type, [2])\nkernel c in 2: y[c] = {reduction}"
        return case(text, lambda x: formula(x.reshape(-1, 2), 0), x=x)

    rows = "(i in x.shape[:-1]: x[i, c])"
    infinite = tenths(1000, 2)
    infinite[300, 0] = np.inf
    return {
        "sum": in_kernel("sum" + rows, np.sum, tenths(N, 2)),
        "sum_f64": in_kernel("sum" + rows, np.sum, tenths(N, 2, dtype="f8")),
        "short_loops": in_kernel("sum" + rows, np.sum, tenths(10007, 3, 1, 2)),
        "infinite": in_kernel("sum" + rows, np.sum, infinite),
        "product": in_kernel("product" + rows, np.prod, near_one(N, 2)),
        "bags": case(
            f"y = torch.SparseLengthsSum(x, i, i32[{N - 128}, 0, 128])",
            lambda x, i: [x[i[:-128]].sum(0), 0 * x[0], x[i[-128:]].sum(0)],
            x=tenths(5, 3),
            i=np.arange(N) % 3 + 1,
        ),
        "fourier": case(
            "y = fourier(x)",
            lambda x: [part(np.fft.fft(x[0], axis=0)) for part in (np.real, np.imag)],
            x=tenths(1, 701, 1),
        ),
    }


def accumulators():
    places, factors = np.arange(N) % 2, near_one(N)
    infinite, trees = tenths(1000), 10007
    infinite[300] = np.inf

    def merge(text, ufunc, start, u):
        return case(text, lambda i, u: merged(ufunc, start, i, u), 2, i=places[: len(u)], u=u)

    scatter = 'y = onnx.ScatterElements(u.type[1, 2], i, u, reduction="{}")'
    return {
        "cumsum": case("y = onnx.CumSum(x, 0)", np.cumsum, 1, x=tenths(N)),
        "cumsum_infinite": case("y = onnx.CumSum(x, 0)", np.cumsum, 1, x=infinite.astype("f8")),
        "cumsum_f64": case(
            "y = onnx.CumSum(x, 0, exclusive=1, reverse=1)",
            lambda x: x[::-1].cumsum()[::-1] - x,
            x=tenths(N, dtype="f8"),
        ),
        "cumprod": case("y = onnx.CumProd(x, 0)", np.cumprod, 1, x=factors),
        "scatter": merge(scatter.format("add"), np.add, [1, 2], tenths(N)),
        "scatter_f16": merge(scatter.format("add"), np.add, [1, 2], tenths(N, dtype="f2")),
        "scatter_infinite": merge(scatter.format("add"), np.add, [1, 2], infinite),
        "scatter_product": merge(scatter.format("mul"), np.multiply, [1, 2], factors),
        "scatter_nd": merge(
            'y = onnx.ScatterND(f32[1, 2], reshape(i, [i.size, 1]), u, reduction="add")',
            np.add,
            [1, 2],
            tenths(N),
        ),
        "segments": merge("y = ge.UnsortedSegmentSum(u, i, i64(2))", np.add, [0, 0], tenths(N)),
        "rows": merge("y = ge.InplaceSub(f32[1, 2], i32(i), u)", np.subtract, [1, 2], tenths(N)),
        "wide_rows": case(
            "y = ge.UnsortedSegmentSum(u, i, i64(2))",
            lambda i, u: [u[i == segment].sum(0) for segment in (0, 1)],
            2,
            i=places[:5000],
            u=tenths(5000, 11),
        ),
        "trees": case(
            f"y = onnx.TreeEnsemble(x, tree_roots=expand(i32(0), [{trees}]), nodes_featureids=[0],"
            " nodes_modes=u8[0], nodes_splits=f32[1], nodes_truenodeids=[0], nodes_trueleafs=[1],"
            " nodes_falsenodeids=[1], nodes_falseleafs=[1], leaf_targetids=[0, 0],"
            " leaf_weights=f32[0.1, 0.3], n_targets=1)",
            lambda x: trees * np.where(x <= 1, np.float32(0.1), np.float32(0.3)).astype(EXACT),
            2,
            x=np.array([[0], [2]], "f4"),
        ),
        "region": case(
            "y = onnx.RoiAlign(x, f32[[1, 1, 201, 201]], i64[0])",
            np.mean,
            4,
            x=np.full((1, 1, 203, 203), 0.1, "f4"),
        ),
        "region_of_channels": case(
            "y = onnx.RoiAlign(x, f32[[1, 1, 51, 51]], i64[0])",
            lambda x: x.mean((2, 3)),
            4,
            x=np.full((1, 5, 53, 53), 0.1, "f4"),
        ),
    }


def write_graph(folder, cases, has_open_sizes):
    """One graph of all the cases, each a function. Returns the arguments that run it."""
    inputs, statements, files, bounds = [], [], [], []
    for name, each in cases.items():
        for parameter, x in each.inputs.items():
            shape, full_name = list(x.shape), f"{name}_{parameter}"
            if has_open_sizes and max(shape) >= N:
                length = max(shape)
                shape[shape.index(length)] = f"n{length}"
                bounds.append(f"--dim=n{length}=1..{4 * length}")
            inputs.append(f"{TYPES[x.dtype.name]}[{', '.join(map(str, shape))}] {full_name}")
            np.save(folder / f"{full_name}.npy", x)
            files.append(f"{full_name}.npy")
        statements.append(f"def case_{name}({', '.join(each.inputs)}):")
        statements += [f"  {line}" for line in [*each.text.splitlines(), "return y"]]
        arguments = ", ".join(f"{name}_{parameter}" for parameter in each.inputs)
        statements.append(f"y_{name} = case_{name}({arguments})")
    outputs = ", ".join(f"y_{name}" for name in cases)
    header = f"fusec 1\ngraph sums({', '.join(inputs)}) -> ({outputs}):"
    (folder / "sums.fuse").write_text("\n  ".join([header, *statements]) + "\n")
    return [folder / "sums.fuse", *sorted(set(bounds)), "-i", *(folder / name for name in files)]


def error_in_roundings(got, wanted):
    got = got.reshape(wanted.shape)
    is_finite = np.isfinite(wanted)
    np.testing.assert_array_equal(got[~is_finite], wanted[~is_finite])
    got, wanted = got[is_finite], wanted[is_finite]
    return float(abs(got - wanted).max() / abs(wanted).max() / np.finfo(got.dtype).eps)


def check(fusec, engine, folder, cases, has_open_sizes=False):
    process = engine.run(fusec, "run", *write_graph(folder, cases, has_open_sizes), "-o", folder)
    assert process.returncode == 0, process.stderr
    errors = {
        name: error_in_roundings(np.load(folder / f"output_{at}.npy"), each.wanted)
        for at, (name, each) in enumerate(cases.items())
    }
    assert not {name: error for name, error in errors.items() if not error <= cases[name].roundings}


GROUPS = [reductions, layers, kernels, accumulators]


@pytest.mark.parametrize("group", GROUPS)
def test_fixed_lengths(fusec, engine, tmp_path, group):
    check(fusec, engine, tmp_path, group())


@pytest.mark.parametrize("group", GROUPS)
def test_run_time_lengths(fusec, native_engine, tmp_path, group):
    check(fusec, native_engine, tmp_path, group(), has_open_sizes=True)
