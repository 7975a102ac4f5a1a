"""ONNX files from the Hugging Face hub, and what ONNX Runtime's tools make of them."""

import shutil
from pathlib import Path

import numpy as np
import onnx

from bench.folders import Tensors
from bench.zoo.inputs import floats, ints

MINILM = "Xenova/all-MiniLM-L6-v2"
PIPER_JOHN = "rhasspy/piper-voices", "en/en_US/john/medium/en_US-john-medium.onnx"
# Its features and its pitch.
KOKORO_GENERATOR_INPUTS = (
    "/decoder/decoder/decode.3/Div_4_output_0",
    "/decoder/decoder/Unsqueeze_output_0",
)


def download(repository: str, file: str = "onnx/model.onnx") -> str:
    from huggingface_hub import hf_hub_download

    return str(hf_hub_download(repository, file))


def sentences() -> list[Tensors]:
    feeds = []
    for shape in [(1, 16), (2, 37), (1, 128)]:
        ids, mask = ints(1000, 20000, *shape), np.ones(shape, np.int64)
        mask[1:, -5:] = 0
        feeds.append({"input_ids": ids, "attention_mask": mask, "token_type_ids": mask * 0})
    return feeds


def minilm_quantized(path: Path) -> list[Tensors]:
    shutil.copyfile(download(MINILM, "onnx/model_quantized.onnx"), path)
    return sentences()


def minilm_fp16(path: Path) -> list[Tensors]:
    from onnxruntime.transformers.onnx_model import OnnxModel

    half = OnnxModel(onnx.load(download(MINILM)))
    half.convert_float_to_float16(keep_io_types=True, use_symbolic_shape_infer=False)
    half.save_model_to_file(str(path))
    return sentences()


def minilm_q4(path: Path) -> list[Tensors]:
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    model = onnx.load(download(MINILM))
    quantiser = MatMulNBitsQuantizer(model, block_size=32, is_symmetric=True, accuracy_level=4)
    quantiser.process()
    quantiser.model.save_model_to_file(str(path))
    return sentences()


def minilm_ortopt(path: Path) -> list[Tensors]:
    from onnxruntime.transformers.optimizer import optimize_model

    shutil.copyfile(download(MINILM), path)
    optimize_model(str(path), "bert", num_heads=12, hidden_size=384).save_model_to_file(str(path))
    return sentences()


def minilm_ortopt_int8(path: Path) -> list[Tensors]:
    from onnxruntime.quantization import quantize_dynamic

    feeds = minilm_ortopt(path)
    options = {"DefaultTensorType": onnx.TensorProto.FLOAT}
    quantize_dynamic(onnx.load(path), path, extra_options=options)
    return feeds


def kokoro(path: Path) -> list[Tensors]:
    """Its waveform is chaotic, so what the generator reads is made an output too."""
    model = onnx.load(download("onnx-community/Kokoro-82M-v1.0-ONNX"))
    for name in KOKORO_GENERATOR_INPUTS:
        model.graph.output.append(
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
        )
    onnx.save(model, path)
    voice = {"style": floats(1, 256, scale=0.1), "speed": np.ones(1, np.float32)}
    return [{"input_ids": ints(43, 70, 1, length), **voice} for length in (8, 14)]


def piper_john(path: Path) -> list[Tensors]:
    shutil.copyfile(download(*PIPER_JOHN), path)
    no_noise = np.array([0, 1, 0], np.float32)
    return [
        {"input": ints(14, 60, 1, length), "input_lengths": np.array([length]), "scales": no_noise}
        for length in (31, 67)
    ]
