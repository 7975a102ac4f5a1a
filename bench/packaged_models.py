"""Trained models that come in pip packages, and scikit-learn's as skl2onnx writes them."""

import importlib.metadata
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from bench.folders import Array, Tensors


def copy_from(package: str, file: str, path: Path) -> None:
    """Copy a package's file without importing the package, which may need PyTorch."""
    shutil.copyfile(str(importlib.metadata.distribution(package).locate_file(file)), path)


def vowel(samples: int) -> Array:
    """A buzz with two formants at 16 kHz, which is enough like a voice to move a detector."""
    seconds = np.arange(samples) / 16000
    harmonics = np.arange(130, 3000, 130)[:, None]
    levels = sum(np.exp(-(((harmonics - formant) / 200) ** 2)) for formant in (700, 1200))
    sound = (levels * np.sin(2 * np.pi * harmonics * seconds)).sum(0)
    return np.asarray(0.1 * sound, np.float32)


def silero(file: str, path: Path) -> Tensors:
    """One chunk of 512 samples, after the 64 before it."""
    copy_from("silero-vad", f"silero_vad/data/{file}", path)
    state = np.random.default_rng(0).uniform(-0.5, 0.5, (2, 1, 128)).astype(np.float32)
    return {"input": vowel(576)[None], "state": state, "sr": np.array(16000)}


def silero_sequence(path: Path) -> Tensors:
    copy_from("silero-vad", "silero_vad/data/silero_vad_16k_sequence.onnx", path)
    state = np.zeros((1, 1, 128), np.float32)
    return {"input": vowel(30 * 576).reshape(30, 576), "h": state, "c": state}


def magika(path: Path) -> Tensors:
    """The first and last 1,024 bytes of a Python file."""
    copy_from("magika", "magika/models/standard_v3_3/model.onnx", path)
    text = np.fromfile(onnx.__file__, np.uint8).astype(np.int32)
    return {"bytes": np.concatenate([text[:1024], text[-1024:]])[None]}


def fit_pipeline(classifier: Any, path: Path) -> Tensors:
    """Train on scikit-learn's digits with some pixels missing, and return other rows."""
    from skl2onnx import to_onnx
    from sklearn.datasets import load_digits
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    pixels, labels = load_digits(return_X_y=True)
    pixels = pixels.astype(np.float32)
    pixels[np.random.default_rng(0).random(pixels.shape) < 0.02] = np.nan
    pipeline = make_pipeline(SimpleImputer(), StandardScaler(), classifier)
    onnx.save(to_onnx(pipeline.fit(pixels[100:], labels[100:]), pixels[:1]), path)
    return {"X": pixels[:100]}


def random_forest(path: Path) -> Tensors:
    from sklearn.ensemble import RandomForestClassifier

    return fit_pipeline(RandomForestClassifier(random_state=0), path)


def gradient_boosting(path: Path) -> Tensors:
    from sklearn.ensemble import GradientBoostingClassifier

    return fit_pipeline(GradientBoostingClassifier(max_features="sqrt", random_state=0), path)


PACKAGED_MODELS: dict[str, Callable[[Path], Tensors]] = {
    "silero_vad": partial(silero, "silero_vad.onnx"),
    "silero_vad_16k": partial(silero, "silero_vad_16k_op15.onnx"),
    "silero_vad_sequence": silero_sequence,
    "magika": magika,
    "random_forest": random_forest,
    "gradient_boosting": gradient_boosting,
}
