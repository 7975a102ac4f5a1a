"""Models of torchvision, timm, ultralytics and transformers, exported with open sizes."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from bench.folders import Array, Tensors
from bench.zoo.inputs import floats, ints, pixels

Axes = dict[int, str]
Call = Callable[..., Any]  # takes the module and the inputs, and gives tensors

BATCH = {0: "batch"}
IMAGES = {0: "batch", 2: "height", 3: "width"}


def export(
    module: Any,
    path: Path,
    feed: Tensors,
    axes: dict[str, Axes],
    outputs: list[str] | None,
    call: Call,
) -> None:
    import torch

    class Wrapper(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.m = module

        def forward(self, *inputs: Any) -> Any:
            return call(self.m, *inputs)

    with torch.no_grad():
        torch.onnx.export(
            Wrapper().eval(),
            tuple(map(torch.from_numpy, feed.values())),
            path,
            input_names=list(feed),
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )


def calibrate(module: Any, example: Array) -> None:
    """Set batch norm's statistics from one batch, so that random weights give sane outputs."""
    import torch

    for layer in module.modules():
        if isinstance(layer, torch.nn.modules.batchnorm._BatchNorm):
            layer.momentum = 1.0
    with torch.no_grad():
        module.train()(torch.from_numpy(example))
    module.eval()


def seed_weights() -> None:
    import torch

    torch.manual_seed(0)


def from_torchvision(name: str, **options: Any) -> Any:
    import torchvision

    seed_weights()
    return torchvision.models.get_model(name, weights=None, **options)


def classifier(
    module: Any, path: Path, axes: Axes, call: Call = lambda module, x: module(x)
) -> list[Tensors]:
    example = floats(2, 3, 224, 224)
    calibrate(module, example)
    export(module, path, {"x": example}, {"x": axes}, ["y"], call)
    shapes = [(1, 224, 224), (2, 160, 192), (1, 256, 288)]
    if axes == BATCH:
        shapes = [(batch, 224, 224) for batch in (1, 2, 3)]
    return [{"x": floats(batch, 3, height, width)} for batch, height, width in shapes]


def mobilenet_v3_qdq(path: Path) -> list[Tensors]:
    from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

    feeds = classifier(from_torchvision("mobilenet_v3_small"), path, BATCH)
    batches = iter(feeds)

    class Reader(CalibrationDataReader):  # type: ignore[misc]
        def get_next(self) -> Tensors | None:
            return next(batches, None)

    quantize_static(
        path, path, Reader(), per_channel=True, reduce_range=True, activation_type=QuantType.QUInt8
    )
    return feeds


def densenet121(path: Path) -> list[Tensors]:
    return classifier(from_torchvision("densenet121"), path, BATCH)


def swin_t(path: Path) -> list[Tensors]:
    import timm

    seed_weights()
    return classifier(timm.create_model("swin_tiny_patch4_window7_224"), path, BATCH)


def deeplab_v3(path: Path) -> list[Tensors]:
    module = from_torchvision("deeplabv3_mobilenet_v3_large", weights_backbone=None)
    return classifier(module, path, IMAGES, lambda module, x: module(x)["out"])


def detector(module: Any, path: Path, outputs: list[str]) -> list[Tensors]:
    calibrate(module.backbone, floats(2, 3, 320, 320))
    feeds = [{"image": pixels(3, height, width)} for height, width in [(320, 320), (240, 352)]]
    axes = {"image": {1: "height", 2: "width"}} | {name: {0: "found"} for name in outputs}
    export(module, path, feeds[0], axes, outputs, lambda m, x: tuple(map(m([x])[0].get, outputs)))
    return feeds


def faster_rcnn(path: Path) -> list[Tensors]:
    name = "fasterrcnn_mobilenet_v3_large_320_fpn"
    module = from_torchvision(name, weights_backbone=None, num_classes=5)
    return detector(module, path, ["boxes", "labels", "scores"])


def mask_rcnn(path: Path) -> list[Tensors]:
    from torchvision.models.detection import MaskRCNN
    from torchvision.models.detection.backbone_utils import resnet_fpn_backbone

    from_torchvision("squeezenet1_1")  # its draws come first in the seeded sequence
    backbone = resnet_fpn_backbone(backbone_name="resnet18", weights=None)
    module = MaskRCNN(backbone, 3, 224, 320, rpn_post_nms_top_n_test=20, box_detections_per_img=5)
    return detector(module, path, ["boxes", "labels", "scores", "masks"])


def yolo11n(path: Path) -> list[Tensors]:
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_CONFIG_DIR=scratch)
        from ultralytics import YOLO

        seed_weights()
        network = YOLO("yolo11n.yaml")
        calibrate(network.model, pixels(2, 3, 320, 320))
        shutil.move(network.export(format="onnx", imgsz=320, simplify=False, dynamic=True), path)
    shapes = [(1, 320, 320), (1, 384, 640), (2, 256, 320)]
    return [{"images": pixels(batch, 3, height, width)} for batch, height, width in shapes]


def detr(path: Path) -> list[Tensors]:
    from transformers import DetrForObjectDetection

    module = DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50")
    feeds = [{"x": floats(1, 3, height, width)} for height, width in [(256, 320), (300, 227)]]
    export(module, path, feeds[0], {"x": IMAGES}, ["logits", "boxes"], lambda m, x: m(x)[:2])
    return feeds


def wav2vec2(path: Path) -> list[Tensors]:
    from transformers import Wav2Vec2ForCTC

    module = Wav2Vec2ForCTC.from_pretrained("facebook/wav2vec2-base-960h")
    feeds = [{"audio": floats(1, samples)} for samples in (16000, 23456)]
    axes = {"audio": {0: "batch", 1: "sequence"}}
    export(module, path, feeds[0], axes, ["logits"], lambda m, x: m(x).logits)
    return feeds


T5_LAYERS = 6


def t5_feed(past: int, source: int) -> Tensors:
    feed = {"ids": ints(5, 999, 1, 1), "hidden": floats(1, source, 512, scale=0.1)}
    for kind, length in [("self", past), ("cross", source)]:
        feed |= {f"{kind}_{i}": np.roll(floats(1, 8, length, 64), i) for i in range(2 * T5_LAYERS)}
    return feed


def t5_step(module: Any, ids: Any, hidden: Any, *past: Any) -> tuple[Any, ...]:
    from transformers import DynamicCache, EncoderDecoderCache

    own, cross = DynamicCache(), DynamicCache()
    for layer in range(T5_LAYERS):
        own.update(*past[2 * layer :][:2], layer)
        cross.update(*past[2 * (T5_LAYERS + layer) :][:2], layer)
    cache = EncoderDecoderCache(own, cross)
    result = module(
        decoder_input_ids=ids, encoder_outputs=(hidden,), past_key_values=cache, use_cache=True
    )
    return result.logits, *(x for layer in own.layers for x in (layer.keys, layer.values))


def t5_decoder_with_past(path: Path) -> list[Tensors]:
    from transformers import T5ForConditionalGeneration

    feeds = [t5_feed(5, 20), t5_feed(6, 20), t5_feed(30, 47)]
    axes = {"hidden": {1: "source"}}
    for i in range(2 * T5_LAYERS):
        axes |= {f"self_{i}": {2: "past"}, f"cross_{i}": {2: "source"}}
    module = T5ForConditionalGeneration.from_pretrained("google-t5/t5-small")
    export(module, path, feeds[0], axes, None, t5_step)
    return feeds
