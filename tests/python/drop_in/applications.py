"""Published applications that use ONNX Runtime. Nothing but the import is swapped.

Usage: python applications.py APPLICATION onnxruntime|replace|modules
The last line that it prints is the application's result, in JSON.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np


def rapidocr():
    import cv2
    from rapidocr_onnxruntime import RapidOCR

    reader, texts = RapidOCR(), []
    for height, width, lines in [(600, 800, 2), (700, 900, 3), (800, 760, 1)]:
        page = np.full((height, width, 3), 255, np.uint8)
        for i in range(lines):
            text = "Invoice 4711 total 12.50 EUR due today"[: 14 + 7 * i + lines]
            cv2.putText(page, text, (10, 50 + 60 * i), 0, 1.0, (0, 0, 0), 2)
        texts.append([found[1] for found in reader(page)[0]])
    return texts


def fastembed():
    from fastembed import TextEmbedding
    from huggingface_hub import hf_hub_download

    files = "config.json tokenizer.json tokenizer_config.json special_tokens_map.json"
    with tempfile.TemporaryDirectory() as folder:
        for file in [*files.split(), "onnx/model.onnx"]:
            shutil.copy(
                hf_hub_download("Xenova/all-MiniLM-L6-v2", file), Path(folder, Path(file).name)
            )
        name = "sentence-transformers/all-MiniLM-L6-v2"
        model = TextEmbedding(
            name, specific_model_path=folder, cache_dir=folder, local_files_only=True
        )
        batches = [["hello world"], ["a cat sat on the mat", "b"], ["word " * 60] * 3]
        return [np.round(next(iter(model.embed(batch)))[:4], 3).tolist() for batch in batches]


def magika():
    from magika import Magika

    detector = Magika()
    return [
        str(detector.identify_path(path).output.label)
        for path in (__file__, np.__file__, sys.executable)
    ]


def speak():
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice, SynthesisConfig

    file = "en/en_US/john/medium/en_US-john-medium.onnx"
    voice = PiperVoice.load(
        *(hf_hub_download("rhasspy/piper-voices", file + end) for end in ("", ".json"))
    )
    quiet = SynthesisConfig(noise_scale=0, noise_w_scale=0)
    return next(iter(voice.synthesize("Alexa, what time is it?", quiet))).audio_float_array


def piper():
    audio = speak()
    return [len(audio), round(float(audio.std()), 2)]


def hum():
    """Two seconds of a voiced sound that swells and fades, at 16 kHz."""
    t = np.arange(32000) / 16000
    voiced = sum(np.sin(2 * np.pi * 120 * k * (t + 0.02 * np.sin(6 * t))) / k for k in range(1, 25))
    return (0.2 * voiced * np.sin(4 * np.pi * t) ** 2).astype(np.float32)


def silero():
    import torch
    from silero_vad import load_silero_vad

    model = load_silero_vad(onnx=True)
    return [
        round(float(model(chunk, 16000)), 2) for chunk in torch.from_numpy(hum()[:10240]).split(512)
    ]


def openwakeword():
    from openwakeword.utils import AudioFeatures

    features = AudioFeatures()
    features((hum() * 20000).astype(np.int16))
    return np.round(features.get_features(1).ravel()[:8].astype(float), 1).tolist()


APPLICATIONS = {
    run.__name__: run for run in (rapidocr, fastembed, magika, piper, silero, openwakeword)
}

if __name__ == "__main__":
    application, way = sys.argv[1:]
    if way != "onnxruntime":
        import fusec

        if way == "replace":
            fusec.replace_onnxruntime()
        else:
            sys.modules["onnxruntime"] = fusec
    print(json.dumps(APPLICATIONS[application]()))
