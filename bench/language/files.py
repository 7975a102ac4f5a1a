"""Makes SmolLM2-135M on first use: as ONNX Runtime GenAI's builder writes it, and as GGUF."""

import json
import os
import shutil
import sys
from functools import partial
from pathlib import Path

from bench import generated
from bench.cache import digest_of, made_once
from bench.folders import Array

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
PRECISIONS = {"smollm2_int4": "int4", "smollm2_int8": "int8", "smollm2_f32": "fp32"}


def build(flags: list[str], folder: Path) -> None:
    builder = [sys.executable, "-m", "onnxruntime_genai.models.builder"]
    generated.measure([*builder, "-o", folder, "-c", folder / "downloads", *flags])
    shutil.rmtree(folder / "downloads", ignore_errors=True)


def genai_folder(name: str) -> Path:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    # A pruned head gives only the last token's logits.
    extras = ["hf_token=false", *["prune_lm_head=true"] * (PRECISIONS[name] != "fp32")]
    flags = ["-m", REPOSITORY, "-p", PRECISIONS[name], "-e", "cpu", "--extra_options", *extras]
    return made_once(name, " ".join(flags), partial(build, flags))


def with_halves_interleaved(weights: Array, head_size: int) -> Array:
    """The hub's model rotates each half of a head against the other, and llama.cpp neighbours."""
    halves = weights.reshape(-1, 2, head_size // 2, weights.shape[1])
    return halves.transpose(0, 2, 1, 3).reshape(weights.shape)


def write_gguf(folder: Path) -> None:
    """Every matrix is in Q4_0, the embedding too, which is llama.cpp's fastest form of it."""
    import gguf
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    config = json.loads(Path(hf_hub_download(REPOSITORY, "config.json")).read_text())
    writer = gguf.GGUFWriter(folder / "model.gguf", "llama")
    writer.add_tokenizer_model("none")
    for add, key in [
        (writer.add_vocab_size, "vocab_size"),
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
        (writer.add_rope_freq_base, "rope_theta"),
    ]:
        add(config[key])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    kinds = {1: gguf.GGMLQuantizationType.F32, 2: gguf.GGMLQuantizationType.Q4_0}
    for name, tensor in load_file(hf_hub_download(REPOSITORY, "model.safetensors")).items():
        weights, kind = tensor.float().numpy(), kinds[tensor.ndim]
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = with_halves_interleaved(weights, head_size)
        own_name = names.get_name(name, try_suffixes=[".weight"])
        writer.add_tensor(own_name, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def gguf_file() -> Path:
    return made_once("smollm2_q4_0", digest_of([sys.modules[__name__]]), write_gguf) / "model.gguf"
