"""The benchmark's models in int8, as ONNX Runtime's own quantiser makes them."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import onnx
from onnxruntime import quantization

from bench.folders import Tensors
from bench.models import MODELS


class Samples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, inputs: Tensors) -> None:
        self.remaining = iter([inputs])

    def get_next(self) -> Tensors | None:
        return next(self.remaining, None)


@dataclass(frozen=True)
class QuantisedModel:
    """A static one is calibrated on its sample input; a dynamic one has unsigned activations."""

    original: str
    is_static: bool
    is_signed: bool

    def write(self, path: Path) -> Tensors:
        case = MODELS[self.original]()
        with tempfile.TemporaryDirectory() as scratch:
            plain, prepared = Path(scratch, "plain.onnx"), Path(scratch, "prepared.onnx")
            onnx.save(case.model, plain)
            if self.is_static:
                quantization.quant_pre_process(plain, prepared)
                kinds = quantization.QuantType
                activations = kinds.QInt8 if self.is_signed else kinds.QUInt8
                quantization.quantize_static(
                    prepared,
                    path,
                    Samples(case.inputs),
                    per_channel=True,
                    activation_type=activations,
                )
            else:
                quantization.quantize_dynamic(plain, path)
        return case.inputs


QUANTISED_MODELS = {
    "kws_i8": QuantisedModel("kws", is_static=True, is_signed=True),
    "resnet18_i8": QuantisedModel("resnet18", is_static=True, is_signed=True),
    "resnet18_u8": QuantisedModel("resnet18", is_static=True, is_signed=False),
    "mobilenetv2_i8": QuantisedModel("mobilenetv2", is_static=True, is_signed=True),
    "mobilenetv2_u8": QuantisedModel("mobilenetv2", is_static=True, is_signed=False),
    "minilm_u8": QuantisedModel("minilm", is_static=False, is_signed=False),
}
