"""Winograd's method mixes the pixels of a tile, yet none may reach beyond its own windows."""

import numpy as np
import onnx.parser
import pytest
from onnx.numpy_helper import from_array

OUTLIERS = [50.0, -9999.0, 1e6, 1e20, -3.4028235e38, np.inf, np.nan]


def convolve(x, w, pad, gap):
    """In float64, one tap at a time, so that only a window's own values reach its output."""
    x = np.pad(x.astype("f8"), [(0, 0), (0, 0), (pad, pad), (pad, pad)])
    height, width = x.shape[2] - 2 * gap, x.shape[3] - 2 * gap
    with np.errstate(invalid="ignore"):
        return sum(
            np.einsum(
                "nchw,mc->nmhw", x[:, :, i * gap :, j * gap :][..., :height, :width], w[:, :, i, j]
            )
            for i in range(3)
            for j in range(3)
        )


@pytest.fixture
def check(shell, native_engine):
    def compare(x, w, pad=1, batch=None, gap=1):
        shape = ",".join(map(str, [batch or len(x), *x.shape[1:]]))
        model = onnx.parser.parse_model(
            f'<ir_version: 9, opset_import: ["": 19]> g (float[{shape}] x) => (y)'
            f"{{ y = Conv<pads=[{pad},{pad},{pad},{pad}], dilations=[{gap},{gap}]>(x, w) }}"
        )
        model.graph.initializer.append(from_array(w, "w"))
        np.save(shell.folder / "x.npy", x)
        flags = [shell.save(model), *(["--dim", f"{batch}=1..16"] if batch else [])]
        has_tiles = "unsafe_tiles" in shell.run("dump", *flags, "--target=avx2").stdout
        assert has_tiles == np.isfinite(w).all()
        # Given a target, the evaluator runs that target's loops.
        flags += ["--target=avx2"] if native_engine.name == "eval" else []
        shell.run("run", *flags, "--engine", native_engine.name, "-i", "x.npy", "-o", "out")
        (written,) = (shell.folder / "out").iterdir()
        got, wanted = np.load(written), convolve(x, w.astype("f8"), pad, gap)

        usual = np.median(abs(wanted[np.isfinite(wanted) & (wanted != 0)]))
        scale = np.nan_to_num(convolve(abs(x), abs(w).astype("f8"), pad, gap), nan=0, posinf=0)
        is_finite = np.isfinite(wanted)
        np.testing.assert_array_equal(got[~is_finite], wanted[~is_finite])
        error = abs(got[is_finite] - wanted[is_finite])
        assert (error <= 1e-3 * usual + 1e-5 * scale[is_finite]).all()

    return compare


def draw(*shape):
    rng = np.random.default_rng(0)
    weights = rng.standard_normal((40, shape[1], 3, 3)) / 17
    return rng.standard_normal(shape).astype("f4"), weights.astype("f4")


@pytest.mark.parametrize("pad, batch, gap", [(1, None, 1), (0, "n", 1), (3, None, 3), (2, "n", 2)])
def test_an_outlier_stays_in_its_windows(check, pad, batch, gap):
    x, w = draw(len(OUTLIERS), 32, 23, 26)
    for image, value in zip(x, OUTLIERS, strict=True):
        image[3, 9, 13] = image[31, 0, 0] = image[0, 22, 25] = value
    check(x, w, pad, batch, gap)


def test_an_outlier_is_not_hidden_by_a_channel_on_another_scale(check):
    x, w = draw(1, 32, 24, 24)
    x[:, 0] *= 1e5
    w[:, 0] *= 1e-5
    x[0, 5, 13, 13] = 1e6
    check(x, w)


def test_a_blank_region_stays_exactly_blank_beside_a_bright_one(check):
    x, w = draw(1, 32, 24, 24)
    x[..., :9] = 0
    x[..., 9:11] *= 1e8
    check(x, w)


def test_values_near_the_largest_float_do_not_overflow(check):
    x, w = draw(1, 32, 24, 24)
    check(x * np.float32(2e37), w / 8)


def test_an_infinite_weight_gives_infinities(check):
    x, w = draw(1, 32, 24, 24)
    w[2, 3, 1, 1] = np.inf
    check(x, w)


def test_a_dilated_window_takes_the_method_at_open_sizes(shell):
    model = onnx.parser.parse_model(
        '<ir_version: 9, opset_import: ["": 19]> g (float[1,64,h,v] x) => (y)'
        "{ y = Conv<pads=[2,2,2,2], dilations=[2,2]>(x, w) }"
    )
    model.graph.initializer.append(from_array(draw(1, 64, 1, 1)[1], "w"))
    flags = ["--target=avx2", "--dim=h=1..256", "--dim=v=1..256"]
    assert "unsafe_tiles" in shell.run("dump", shell.save(model), *flags).stdout
