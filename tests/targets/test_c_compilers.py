"""Generated C that an optimising compiler has got wrong."""

import numpy as np
import onnx.parser
import pytest
from onnx.numpy_helper import from_array

from bench.contenders import GeneratedC
from bench.folders import ModelFolder


@pytest.mark.parametrize("target", ["native", "portable"])
def test_gcc_keeps_a_kernel_whose_addresses_it_counts_from_zero(shell, target):
    rng = np.random.default_rng(0)
    table = rng.integers(0, 256, (3000, 384), np.uint8)
    positions = rng.standard_normal((128, 384)).astype("f4")
    ids = rng.integers(-3000, 3000, 128)
    model = onnx.parser.parse_model(
        """<ir_version: 9, opset_import: ["": 19]> g (int64[128] ids) => (y)
        <float scale = {0.25}, uint8 zero = {128}> {
            rows = Gather(table, ids)  values = DequantizeLinear(rows, scale, zero)
            y = Add(values, positions) }"""
    )
    model.graph.initializer.extend([from_array(table, "table"), from_array(positions, "positions")])
    shell.save(model)
    wanted = (table[ids].astype("f4") - 128) / 4 + positions
    folder = ModelFolder(shell.folder / "model.onnx", {"ids": ids}, {"y": wanted}, {})
    built = GeneratedC(folder, 1, shell.fusec, "gcc", target, shell.folder)
    np.testing.assert_array_equal(built.run()[0], wanted)
