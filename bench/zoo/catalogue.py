"""Lists the zoo, and makes each model's folder on first use.

Usage: python -m bench.zoo.catalogue [NAME...]   prints the folder of each, or of all
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from bench.cache import digest_of, made_once
from bench.folders import Array, Tensors, as_tensor, read_tensors, write_data_set
from bench.zoo import exported, inputs, packaged, published

# The largest error, relative to an output's largest value. In the narrow types, ONNX Runtime
# differs from itself by about as much when its optimisations are turned off.
F32, F16, INT4, INT8 = 1e-3, 5e-3, 3e-2, 0.1


@dataclass(frozen=True)
class DataSet:
    inputs: Tensors
    outputs: Tensors


def relative_error(actual: Array, expected: Array) -> float:
    """Whatever is not a float, such as a label, is right or infinitely wrong."""
    if expected.dtype.kind != "f":
        return 0 if actual.tolist() == expected.tolist() else np.inf
    difference = np.abs(actual.astype(np.float64) - expected).max(initial=0)
    return float(difference / (np.abs(expected).max(initial=0) or 1))


@dataclass(frozen=True)
class ZooModel:
    write: Callable[[Path], list[Tensors]]  # writes the model there, and gives its feeds
    tolerance: float = F32
    chaotic: tuple[str, ...] = ()  # outputs that need only be finite and of the right shape

    @property
    def name(self) -> str:
        return self.write.__name__

    def recipe(self) -> str:
        return digest_of([inputs, sys.modules[self.write.__module__]])

    def file(self) -> Path:
        return made_once(f"zoo_{self.name}", self.recipe(), self._fill) / "model.onnx"

    def _fill(self, folder: Path) -> None:
        path = folder.absolute() / "model.onnx"
        feeds = self.write(path)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        session = onnxruntime.InferenceSession(path, options)
        for number, feed in enumerate(feeds):
            given = {port.name: feed[port.name] for port in session.get_inputs()}
            results = zip(session.get_outputs(), session.run(None, given), strict=True)
            write_data_set(folder, number, given, {port.name: as_tensor(x) for port, x in results})

    def data_sets(self) -> list[DataSet]:
        folders = sorted(self.file().parent.glob("test_data_set_*"))
        return [DataSet(read_tensors(f, "input"), read_tensors(f, "output")) for f in folders]

    def faults(self, results: Sequence[Any], expected: Tensors) -> list[str]:
        """Say what is wrong with each result that does not match."""
        found = []
        for actual, (name, wanted) in zip(map(as_tensor, results), expected.items(), strict=True):
            if actual.shape != wanted.shape:
                found.append(f"{name} has the shape {actual.shape}, not {wanted.shape}")
            elif name in self.chaotic:
                found += [] if np.isfinite(actual).all() else [f"{name} is not finite"]
            elif not (error := relative_error(actual, wanted)) <= self.tolerance:
                found.append(f"{name} has an error of {error:.1e}")
        return found


ZOO = {
    model.name: model
    for model in [
        ZooModel(packaged.ocr_det),
        ZooModel(packaged.ocr_cls),
        ZooModel(packaged.ocr_rec),
        ZooModel(packaged.oww_embedding),
        ZooModel(packaged.piper_nakdimon),
        ZooModel(packaged.lightgbm),
        ZooModel(packaged.sk_string_labels),
        ZooModel(packaged.sk_string_columns),
        ZooModel(published.minilm_quantized, INT8),
        ZooModel(published.minilm_fp16, F16),
        ZooModel(published.minilm_q4, INT4),
        ZooModel(published.minilm_ortopt),
        ZooModel(published.minilm_ortopt_int8, INT8),
        ZooModel(published.kokoro, chaotic=("waveform",)),
        ZooModel(published.piper_john),
        ZooModel(exported.mobilenet_v3_qdq, INT8),
        ZooModel(exported.densenet121),
        ZooModel(exported.swin_t),
        ZooModel(exported.deeplab_v3),
        ZooModel(exported.faster_rcnn),
        ZooModel(exported.mask_rcnn),
        ZooModel(exported.yolo11n),
        ZooModel(exported.detr),
        ZooModel(exported.wav2vec2),
        ZooModel(exported.t5_decoder_with_past),
    ]
}
CLASSICAL_MODELS = ["lightgbm", "sk_string_labels", "sk_string_columns"]
NETWORKS = [name for name in ZOO if name not in CLASSICAL_MODELS]

if __name__ == "__main__":
    for name in sys.argv[1:] or ZOO:
        print(ZOO[name].file().parent)
