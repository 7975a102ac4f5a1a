"""OpenVINO on an ONNX file whose shapes stay open, called from Python as an application would."""

import sys
from pathlib import Path
from typing import Any

from bench.folders import Tensors


class OpenVinoSession:
    """In f32 and latency mode. What OpenVINO cannot compile or run is a RuntimeError."""

    def __init__(self, path: Path, threads: int) -> None:
        # The package does without its converter, whose import would report to Intel.
        sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
        import openvino

        settings = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_PRECISION_HINT": "f32",
            "INFERENCE_NUM_THREADS": threads,
        }
        self.request = openvino.Core().compile_model(path, "CPU", settings).create_infer_request()

    def run(self, inputs: Tensors) -> list[Any]:
        return list(self.request.infer(inputs, share_inputs=True).to_tuple())
