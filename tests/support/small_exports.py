"""Small exports with random weights and open sizes. Each writes its model, and gives its feeds."""

import numpy as np
import onnx.parser

from bench.zoo.exported import IMAGES, calibrate, export, seed_weights
from bench.zoo.inputs import floats, ints

EXPORTS = {}
TOKENS = {0: "batch", 1: "tokens"}


def listed(write):
    EXPORTS[write.__name__] = write
    return write


def export_by_dynamo(module, path, feed, axes, outputs, call):
    import torch

    class Wrapper(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.module = module

        def forward(self, *inputs):
            return call(self.module, *inputs)

    torch.onnx.export(
        Wrapper().eval(),
        tuple(map(torch.from_numpy, feed.values())),
        path,
        input_names=list(feed),
        output_names=outputs,
        dynamic_shapes=(tuple(axes[name] for name in feed),),
        verbose=False,
    )


def on_images(module, path, sizes, call=lambda module, x: module(x), exporter=export):
    """The last feed has a pixel that is NaN."""
    feeds = [{"x": floats(batch, 3, height, width)} for batch, height, width in sizes]
    exporter(module.eval(), path, feeds[0], {"x": IMAGES}, ["y"], call)
    spoiled = feeds[0]["x"].copy()
    spoiled[0, 1, 5, 7] = np.nan
    return [*feeds, {"x": spoiled}]


def from_transformers(kind, **config):
    import transformers

    seed_weights()
    config = transformers.AutoConfig.for_model(kind, initializer_range=0.2, **config)
    return transformers.AutoModel.from_config(config).eval()


def padded_tokens(batch, length):
    mask = np.ones((batch, length), np.int64)
    mask[1:, length // 2 + 1 :] = 0
    return {"ids": ints(0, 50, batch, length), "mask": mask}


@listed
def convnext_v2(path):
    from timm.models.convnext import ConvNeXt

    seed_weights()
    module = ConvNeXt(depths=(1, 0, 0, 1), dims=(24, 24, 32, 40), use_grn=True, num_classes=7)
    return on_images(module, path, [(2, 64, 72), (1, 32, 32), (3, 97, 33), (0, 32, 32)])


@listed
def shufflenet(path):
    from torchvision.models import ShuffleNetV2

    seed_weights()
    module = ShuffleNetV2([2, 1, 1], [8, 20, 36, 52, 64], 7)
    calibrate(module, floats(4, 3, 64, 64))
    return on_images(module, path, [(2, 64, 48), (1, 1, 1), (3, 37, 9), (0, 32, 32), (1, 67, 131)])


@listed
def super_resolution(path):
    from torch import cat, nn

    seed_weights()
    layers = nn.ModuleList(
        [
            nn.Sequential(nn.Conv2d(3, 32, 3, padding=1, padding_mode="reflect"), nn.PReLU(32)),
            nn.Sequential(
                nn.AvgPool2d(2, ceil_mode=True),
                nn.Conv2d(32, 64, 3, padding=1),
                nn.SiLU(),
                nn.Conv2d(64, 64, 3, padding=1),
                nn.ConvTranspose2d(64, 16, 4, 2, 1),
            ),
            nn.Sequential(nn.Conv2d(48, 12, 3, padding=2, dilation=2), nn.PixelShuffle(2)),
        ]
    )

    def call(layers, x):
        near = layers[0](x)
        far = nn.functional.interpolate(layers[1](near), x.shape[2:], mode="bilinear")
        return layers[2](cat([near, far], 1))

    sizes = [(2, 40, 48), (1, 2, 2), (3, 37, 9), (0, 8, 8), (1, 3, 131)]
    return on_images(layers, path, sizes, call)


@listed
def segformer(path):
    module = from_transformers(
        "segformer",
        num_encoder_blocks=2,
        depths=[1, 1],
        sr_ratios=[2, 1],
        hidden_sizes=[16, 24],
        patch_sizes=[7, 3],
        strides=[4, 2],
        num_attention_heads=[1, 2],
        mlp_ratios=[2, 2],
    )
    sizes = [(2, 32, 40), (1, 5, 5), (3, 37, 9), (1, 67, 131)]
    return on_images(module, path, sizes, lambda module, x: module(x)[0])


SMALL = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 4}


@listed
def dinov2(path):
    module = from_transformers("dinov2", image_size=28, patch_size=7, **SMALL)
    sizes = [(2, 35, 42), (1, 7, 7), (3, 37, 9), (1, 67, 131)]
    return on_images(module, path, sizes, lambda module, x: module(x)[0])


@listed
def deberta(path):
    module = from_transformers(
        "deberta-v2",
        vocab_size=50,
        intermediate_size=48,
        relative_attention=True,
        position_buckets=8,
        pos_att_type=["p2c", "c2p"],
        **SMALL,
    )
    feeds = [padded_tokens(*sizes) for sizes in [(2, 9), (1, 1), (3, 37), (1, 130)]]
    axes = {"ids": TOKENS, "mask": TOKENS}
    export(module, path, feeds[0], axes, ["y"], lambda module, ids, mask: module(ids, mask)[0])
    return feeds


@listed
def qwen3_with_past(path):
    from transformers import DynamicCache

    module = from_transformers(
        "qwen3", vocab_size=50, intermediate_size=48, num_key_value_heads=2, head_dim=8, **SMALL
    )

    def feed(batch, tokens, past):
        mask = np.ones((batch, past + tokens), np.int64)
        mask[1:, :1] = 0
        keys, values = floats(2, batch, 2, past, 8)
        return {"ids": ints(0, 50, batch, tokens), "mask": mask, "past.k": keys, "past.v": values}

    def call(module, ids, mask, keys, values):
        cache = DynamicCache()
        cache.update(keys, values, 0)
        hidden = module(ids, mask, past_key_values=cache)[0]
        return hidden, cache.layers[0].keys, cache.layers[0].values

    feeds = [feed(*sizes) for sizes in [(2, 3, 5), (1, 1, 0), (3, 17, 0), (1, 1, 33), (0, 2, 2)]]
    past = {0: "batch", 2: "past"}
    axes = {"ids": TOKENS, "mask": {0: "batch", 1: "total"}, "past.k": past, "past.v": past}
    export_by_dynamo(module, path, feeds[0], axes, ["y", "present.k", "present.v"], call)
    return feeds


@listed
def packed_lstm(path):
    from torch import nn
    from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

    seed_weights()
    layers = nn.ModuleList([nn.Embedding(50, 12), nn.LSTM(12, 20, 2, bidirectional=True)])

    def call(layers, ids, mask):
        packed = pack_padded_sequence(layers[0](ids), mask.sum(1), True, enforce_sorted=False)
        return pad_packed_sequence(layers[1](packed)[0], True)[0].log_softmax(-1)

    feeds = [padded_tokens(*sizes) for sizes in [(2, 9), (1, 1), (5, 37), (1, 130)]]
    export(layers, path, feeds[0], {"ids": TOKENS, "mask": TOKENS}, ["y"], call)
    return feeds


@listed
def graph_attention(path):
    import torch

    seed_weights()
    layers = torch.nn.ModuleList([torch.nn.Linear(5, 18), torch.nn.Linear(36, 1)])

    def call(layers, x, edges):
        source, target = edges[:, edges[0] != edges[1]]
        h = layers[0](x)
        weights = layers[1](torch.cat([h[source], h[target]], 1)).exp()
        totals = torch.zeros_like(h[:, :1]).scatter_add(0, target[:, None], weights)
        messages = h[source] * weights / totals[target]
        y = h.scatter_add(0, target[:, None].expand_as(messages), messages)
        return y, y[y[:, 0] > 0].cumsum(0)

    sizes = [(9, 20), (1, 1), (37, 301), (4, 0), (0, 0)]
    feeds = [{"x": floats(n, 5), "edges": ints(0, n or 1, 2, count)} for n, count in sizes]
    axes = {"x": {0: "nodes"}, "edges": {1: "links"}}
    export(layers, path, feeds[0], axes, ["y", "running"], call)
    return feeds


@listed
def spectrogram(path):
    import torch

    seed_weights()
    layers = torch.nn.ModuleList([torch.nn.Conv1d(33, 20, 5, 2, 2), torch.nn.GRU(20, 9)])

    def call(layers, wave):
        parts = torch.stft(wave, 64, 16, window=torch.hann_window(64), return_complex=False)
        features = layers[0]((parts.square().sum(-1) + 1).log())
        return layers[1](torch.nn.functional.instance_norm(features).permute(2, 0, 1))[0]

    feeds = [{"wave": floats(*sizes)} for sizes in [(2, 400), (1, 65), (3, 1001), (1, 4000)]]
    axes = {"wave": {0: "batch", 1: "samples"}}
    export(layers, path, feeds[0], axes, ["y"], call)
    return feeds


@listed
def greedy_decoder(path):
    text = """<ir_version: 9, opset_import: ["": 18]>
    g (float[steps, 8] frames) => (int64[n] tokens, float[m, 8] states) {
        steps = Shape<end=1>(frames)  count = Squeeze(steps)  begun = SequenceConstruct(start)
        last, tokens, all = Loop(count, "", start, none, begun) <body = step (
            int64 i, bool go, float[8] state, int64[?] said, seq(float[8]) seen
        ) => (bool more, float[8] state2, int64[?] said2, seq(float[8]) seen2) {
            frame = Gather(frames, i)  sum = Add(frame, state)  scores = MatMul(table, sum)
            token = ArgMax(scores)  speaks = Greater(token, blank)  more = Identity(go)
            state2, said2, seen2 = If(speaks) <
                then_branch = yes () => (float[8] a, int64[?] b, seq(float[8]) c) {
                    id = Squeeze(token)  row = Gather(table, id)  moved = Sub(state, row)
                    a = Tanh(moved)  b = Concat<axis=0>(said, token)  c = SequenceInsert(seen, a) },
                else_branch = no () => (float[8] d, int64[?] e, seq(float[8]) f) {
                    d = Identity(state)  e = Identity(said)  f = Identity(seen) }> }>
        states = ConcatFromSequence<axis=0, new_axis=1>(all)
    }"""
    model = onnx.parser.parse_model(text)
    constants = {"table": floats(11, 8), "start": floats(8), "none": ints(0, 1, 0), "blank": 3}
    for name, value in constants.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(value), name))
    onnx.save(model, path)
    return [{"frames": floats(count, 8)} for count in (9, 1, 0, 131)]


@listed
def ragged_means(path):
    text = """<ir_version: 9, opset_import: ["": 18]>
    g (float[rows, width] x, int64[parts] lengths) => (float[parts, width] means, int64[2, n] at) {
        first = Constant<value_ints=[0]>()  zero = Constant<value_float=0.0>()
        pieces = SplitToSequence(x, lengths)
        each = SequenceMap(pieces) <body = one (float[?, ?] piece) => (float[1, ?] mean) {
            mean = ReduceMean(piece, first) }>
        means = ConcatFromSequence<axis=0>(each)
        positive = Greater(means, zero)  at = NonZero(positive)
    }"""
    onnx.save(onnx.parser.parse_model(text), path)
    cases = [([2, 3, 1], 4), ([1], 1), ([7] * 19, 33), ([2, 2], 0)]
    return [{"x": floats(sum(parts), width), "lengths": np.int64(parts)} for parts, width in cases]


@listed
def sk_mixed_columns(path):
    import pandas
    from skl2onnx import to_onnx
    from sklearn.compose import make_column_transformer
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder, OrdinalEncoder

    words = np.array(["Zürich", "", "東京", "a b"], object)
    columns = {"age": floats(200), "income": floats(200, 1)[:, 0]}
    columns |= {"city": words[ints(0, 4, 200)], "plan": words[ints(0, 3, 200, 1)[:, 0]]}
    frame = pandas.DataFrame(columns).astype({"city": object, "plan": object})
    frame.loc[::7, "age"] = np.nan
    steps = make_column_transformer(
        (SimpleImputer(), ["age"]),
        (KBinsDiscretizer(3, encode="onehot-dense"), ["income"]),
        (OneHotEncoder(handle_unknown="ignore"), ["city"]),
        (OrdinalEncoder(), ["plan"]),
    )
    fitted = make_pipeline(steps, ExtraTreesClassifier(7, max_depth=5, random_state=0))
    onnx.save(to_onnx(fitted.fit(frame, words[ints(0, 3, 200)]), frame[:1]), path)
    frame.loc[2, "city"] = "unseen"
    return [{name: frame[[name]][:n].to_numpy() for name in frame} for n in (37, 1, 0, 200)]


@listed
def sk_text(path):
    from skl2onnx import to_onnx
    from skl2onnx.common.data_types import StringTensorType
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    words = np.array(["the", "cat", "dog", "sat", "ran", "on", "under", "mat", "tree", "café"])
    texts = np.array([" ".join(words[ints(0, 10, n)]) for n in range(40)], object)
    vectoriser = TfidfVectorizer(lowercase=False, ngram_range=(1, 2))
    fitted = make_pipeline(vectoriser, MultinomialNB()).fit(texts, words[ints(0, 3, 40)])
    types, options = [("text", StringTensorType([None, 1]))], {"separators": [" "]}
    onnx.save(to_onnx(fitted, initial_types=types, options={TfidfVectorizer: options}), path)
    return [{"text": part[:, None]} for part in (texts[3:10], texts[1:2], texts[:1], texts)]
