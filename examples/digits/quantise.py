"""Writes digits_int8.onnx from digits.onnx, calibrated on the data that train.py credits."""

from pathlib import Path
from typing import Any

import numpy as np
from onnxruntime import quantization
from sklearn.datasets import load_digits

HERE = Path(__file__).parent


class Images(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self) -> None:
        self.remaining = iter(load_digits().images.astype(np.float32))

    def get_next(self) -> dict[str, Any] | None:
        image = next(self.remaining, None)
        return None if image is None else {"image": image[np.newaxis]}


if __name__ == "__main__":
    quantization.quantize_static(
        HERE / "digits.onnx",
        HERE / "digits_int8.onnx",
        Images(),
        per_channel=True,
        op_types_to_quantize=["Gemm", "Relu"],
    )
