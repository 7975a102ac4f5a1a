"""lleaves as a contender, and the LightGBM forest that it and the others score."""

from ctypes import c_void_p
from pathlib import Path

import numpy as np
import onnx

from bench.contenders import Contender, address
from bench.folders import Array, ModelFolder, write_data_set

FORESTS = {"lightgbm_2000_rows": 2000, "lightgbm_1_row": 1}
TREES, LEAVES, FEATURES = 200, 31, 20


def write_forest(rows: int, folder: Path) -> None:
    """A regressor, both as ONNX and in LightGBM's own form, with LightGBM's predictions."""
    from lightgbm import LGBMRegressor
    from onnxmltools import convert_lightgbm
    from onnxmltools.convert.common.data_types import FloatTensorType

    random = np.random.default_rng(0)
    x, unseen = (random.standard_normal((count, FEATURES), np.float32) for count in (5000, rows))
    y = x[:, 0] * x[:, 1] + np.sin(x[:, 2:]).sum(axis=1)
    forest = LGBMRegressor(n_estimators=TREES, num_leaves=LEAVES, n_jobs=1, verbose=-1).fit(x, y)
    forest.booster_.save_model(folder / "booster.txt")
    model = convert_lightgbm(forest, initial_types=[("X", FloatTensorType([None, FEATURES]))])
    onnx.save(model, folder / "model.onnx")
    predictions = np.asarray(forest.predict(unseen), np.float32)[:, None]
    write_data_set(folder, 0, {"X": unseen}, {model.graph.output[0].name: predictions})


class Lleaves(Contender):
    """Its compiled function in f32, without the Python around it."""

    name = "lleaves"

    def __init__(self, folder: ModelFolder, forest: Path) -> None:
        import lleaves

        super().__init__(folder)
        self.model = lleaves.Model(str(forest / "booster.txt"))
        self.model.compile(cache=str(forest / "lleaves.o"), use_fp64=False)
        self.function = self.model._c_entry_func
        (rows,), (scores,) = self.inputs, self.outputs
        self.arguments = [address(rows), address(scores), c_void_p(0), c_void_p(len(rows))]

    def run(self) -> list[Array]:
        self.repeat(1)
        return self.outputs
