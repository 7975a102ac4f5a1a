"""MNN as a contender, on what its own converter makes of an ONNX file."""

import sys
from pathlib import Path

import numpy as np

from bench.contenders import Contender
from bench.folders import Array, ModelFolder
from bench.generated import measure

# The command mnnconvert installs a package and reports its use; the module under it only converts.
CONVERT = "import sys, _tools; _tools.mnnconvert(sys.argv)"


def convert(model: Path, directory: Path) -> None:
    flags: list[str | Path] = ["--modelFile", model, "--MNNModel", directory / "model.mnn"]
    measure([sys.executable, "-c", CONVERT, "-f", "ONNX", *flags])


class Mnn(Contender):
    """A session in f32, called from Python."""

    name = "MNN"
    allowance = 10  # It is off by 2e-4 on MiniLM, even with the precision "high".

    def __init__(self, folder: ModelFolder, threads: int, converted: Path) -> None:
        import MNN

        super().__init__(folder)
        self.output_names = list(folder.outputs)
        self.interpreter = MNN.Interpreter(str(converted / "model.mnn"))
        self.session = self.interpreter.createSession({"numThread": threads, "precision": "high"})
        self.feeds = []
        for name, array in folder.inputs.items():
            is_float = array.dtype.kind == "f"
            kind = MNN.Halide_Type_Float if is_float else MNN.Halide_Type_Int
            data = array.astype(np.float32 if is_float else np.int32)
            tensor = MNN.Tensor(array.shape, kind, data, MNN.Tensor_DimensionType_Caffe)
            self.feeds.append((self.interpreter.getSessionInput(self.session, name), tensor))

    def repeat(self, count: int) -> None:
        for _ in range(count):
            for port, tensor in self.feeds:  # A run overwrites its inputs.
                port.copyFrom(tensor)
            self.interpreter.runSession(self.session)

    def run(self) -> list[Array]:
        import MNN

        self.repeat(1)
        for name, array in zip(self.output_names, self.outputs, strict=True):
            layout = MNN.Tensor_DimensionType_Caffe
            tensor = MNN.Tensor(array.shape, MNN.Halide_Type_Float, array, layout)
            self.interpreter.getSessionOutput(self.session, name).copyToHostTensor(tensor)
            array[...] = tensor.getNumpyData()
        return self.outputs
