"""A tiny member of each of some families in torchvision and transformers, with random weights."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bench.folders import Array

WIDTH, WORDS = 128, 200


@dataclass(frozen=True)
class Member:
    build: Callable[[], Any]
    shape: tuple[int, ...] = (3, 64, 64)  # of one example; if it has one axis, it may be tokens
    takes_tokens: bool = False

    def examples(self, count: int, seed: int) -> Array:
        """Each channel has a mean of its own, since pooling makes all plain noise look alike."""
        generator = np.random.default_rng(seed)
        if self.takes_tokens:
            return generator.integers(3, WORDS, (count, *self.shape), np.int32)
        means = generator.standard_normal((count, self.shape[0], *[1] * (len(self.shape) - 1)))
        return (means + generator.standard_normal((count, *self.shape))).astype(np.float32)


def vision(build: Callable[[Any], Any], shape: tuple[int, ...] = (3, 64, 64)) -> Member:
    def from_models() -> Any:
        import torchvision

        return build(torchvision.models)

    return Member(from_models, shape)


def convnext(models: Any) -> Any:
    stage = models.convnext.CNBlockConfig
    return models.ConvNeXt([stage(32, 64, 1), stage(64, 128, 2), stage(128, None, 1)])


def regnet(models: Any) -> Any:
    return models.RegNet(models.regnet.BlockParams.from_init_params(5, 32, 32, 2, 8, se_ratio=0.25))


def transformer(kind: str, shape: tuple[int, ...] = (), **settings: Any) -> Member:
    """It takes tokens, unless it is given the shape of its floats."""

    def build() -> Any:
        import transformers

        model = getattr(transformers, kind)
        sizes = {"hidden_size": WIDTH, "num_hidden_layers": 2, "num_attention_heads": 4}
        sizes |= {"intermediate_size": 2 * WIDTH, "vocab_size": WORDS}
        return model(model.config_class(**sizes | settings, use_cache=False))

    return Member(build, shape or (32,), takes_tokens=not shape)


MEMBERS = {
    "convnext": vision(convnext),
    "densenet": vision(lambda models: models.DenseNet(16, (2, 3, 2), 32)),
    "efficientnet": vision(lambda models: models.efficientnet_b0()),
    "lraspp": vision(lambda m: m.segmentation.lraspp_mobilenet_v3_large(weights_backbone=None)),
    "mobilenet_v2": vision(lambda models: models.mobilenet_v2(width_mult=0.5)),
    "regnet": vision(regnet),
    "resnet": vision(lambda models: models.ResNet(models.resnet.BasicBlock, [1] * 4)),
    "shufflenet_v2": vision(lambda models: models.ShuffleNetV2([2] * 3, [24, 48, 96, 192, 256])),
    "squeezenet": vision(lambda models: models.squeezenet1_1()),
    "swin": vision(lambda models: models.SwinTransformer([4, 4], 32, [2, 2], [2, 4], [4, 4])),
    "vit": vision(lambda models: models.VisionTransformer(64, 16, 2, 4, WIDTH, 2 * WIDTH)),
    "bert": transformer("BertModel"),
    "clip": transformer("CLIPVisionModel", (3, 64, 64), image_size=64, patch_size=16),
    "distilbert": transformer("DistilBertModel", hidden_dim=2 * WIDTH),
    "gpt2": transformer("GPT2LMHeadModel", bos_token_id=1, eos_token_id=2),
    "gpt_neox": transformer("GPTNeoXForCausalLM"),
    "llama": transformer("LlamaForCausalLM", num_key_value_heads=2),
    "roberta": transformer("RobertaModel"),
    "t5": transformer("T5EncoderModel", d_kv=32, d_ff=2 * WIDTH),
    "wav2vec2": transformer("Wav2Vec2Model", (4000,), conv_dim=[32] * 7),
}


def draw_weights(module: Any) -> None:
    """The libraries' first weights would let the signal die out, make all attention even, and hide
    each bias and layer scale."""
    import torch

    for layer in module.modules():
        is_normalisation = isinstance(layer, torch.nn.BatchNorm2d)
        if is_normalisation:
            layer.momentum = 1.0
        for name, weight in layer.named_parameters(recurse=False):
            if is_normalisation:
                weight.uniform_(0.5, 1.5 if name == "bias" else 1)
            elif weight.squeeze().ndim <= 1:
                weight += 0.1 * torch.randn_like(weight)
            else:
                weight.normal_(0, ((2 if weight.ndim > 2 else 1) / weight[0].numel()) ** 0.5)


def random_module(family: str) -> Any:
    """It takes `x`, and gives the first of the network's outputs."""
    import torch

    class FirstOutput(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.network = MEMBERS[family].build()

        def forward(self, x: Any) -> Any:
            y = self.network(x)
            return next(iter(y.values())) if isinstance(y, dict) else y

    torch.manual_seed(0)
    module = FirstOutput().requires_grad_(False).eval()
    draw_weights(module)
    for layer in module.modules():
        layer.training = isinstance(layer, torch.nn.BatchNorm2d)
    module(torch.from_numpy(MEMBERS[family].examples(8, seed=2)))  # sets their statistics
    return module.eval()
