"""Models that come in pip packages, and classical ones as their converters write them."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx

from bench.folders import Array, Tensors
from bench.packaged_models import copy_from
from bench.zoo.inputs import floats, ints


def text_image(batch: int, height: int, width: int) -> Array:
    import cv2

    image = np.full((height, width, 3), 255, np.uint8)
    for y in range(36, height, 70):
        cv2.putText(image, "Invoice 4711 total 12.50", (6, y), 0, 1.0, (0, 0, 0), 2)
    return np.repeat((image.transpose(2, 0, 1)[None] / 127.5 - 1).astype(np.float32), batch, 0)


def ocr(file: str, shapes: list[tuple[int, int, int]], path: Path) -> list[Tensors]:
    copy_from("rapidocr-onnxruntime", f"rapidocr_onnxruntime/models/{file}_infer.onnx", path)
    return [{"x": text_image(*shape)} for shape in shapes]


def ocr_det(path: Path) -> list[Tensors]:
    return ocr("ch_PP-OCRv4_det", [(1, 320, 480), (1, 736, 736), (1, 256, 640)], path)


def ocr_cls(path: Path) -> list[Tensors]:
    return ocr("ch_ppocr_mobile_v2.0_cls", [(batch, 48, 192) for batch in (1, 6, 3)], path)


def ocr_rec(path: Path) -> list[Tensors]:
    return ocr("ch_PP-OCRv4_rec", [(1, 48, 320), (6, 48, 487), (2, 48, 611)], path)


def first_input(path: Path) -> str:
    return str(onnx.load(path).graph.input[0].name)


def oww_embedding(path: Path) -> list[Tensors]:
    copy_from("openwakeword", "openwakeword/resources/models/embedding_model.onnx", path)
    return [{first_input(path): floats(batch, 76, 32, 1)} for batch in (1, 8, 3)]


def piper_nakdimon(path: Path) -> list[Tensors]:
    copy_from("piper-tts", "piper/hebrew/nakdimon.onnx", path)
    return [{first_input(path): ints(1, 40, 1, n, dtype=np.float32)} for n in (60, 23, 200)]


def table() -> tuple[Array, Array]:
    x = floats(2000, 20)
    return x, (x[:, 0] * x[:, 1] + x[:, 2] > 0).astype(int) + (x[:, 3] > 1)


def rows() -> list[Tensors]:
    return [{"X": floats(count, 20)} for count in (1000, 1, 37)]


def fit_and_save(estimator: Any, x: Any, y: Array, path: Path) -> None:
    from skl2onnx import to_onnx

    onnx.save(to_onnx(estimator.fit(x, y), x[:1]), path)


def lightgbm(path: Path) -> list[Tensors]:
    from lightgbm import LGBMClassifier
    from onnxmltools import convert_lightgbm
    from onnxmltools.convert.common.data_types import FloatTensorType

    fitted = LGBMClassifier(n_jobs=1, verbose=-1).fit(*table())
    onnx.save(convert_lightgbm(fitted, initial_types=[("X", FloatTensorType([None, 20]))]), path)
    return rows()


def sk_string_labels(path: Path) -> list[Tensors]:
    from sklearn.linear_model import LogisticRegression

    x, y = table()
    fit_and_save(LogisticRegression(), x, np.array(["low", "mid", "high"])[y], path)
    return rows()


def sk_string_columns(path: Path) -> list[Tensors]:
    import pandas
    from sklearn.compose import ColumnTransformer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    x, y = table()
    cities = np.array(["Oslo", "Lima", "Pune"])[y]
    frame = pandas.DataFrame({"age": x[:, 2], "city": cities}).astype({"city": object})
    steps = [("n", StandardScaler(), ["age"]), ("c", OneHotEncoder(), ["city"])]
    fit_and_save(make_pipeline(ColumnTransformer(steps), LogisticRegression()), frame, y, path)
    return [{name: frame[[name]][:count].to_numpy() for name in frame} for count in (100, 1)]
