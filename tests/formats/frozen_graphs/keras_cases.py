"""A use of each of Keras' built-in layers, for inference. A name's first word is the layer's."""

import keras
import numpy as np
from keras import layers

from bench.converted_models import normal

SEQUENCE = normal(2, 6, 4)
BY_RANK = {1: SEQUENCE, 2: normal(2, 6, 5, 4), 3: normal(2, 4, 5, 6, 2)}
PICTURES = np.random.default_rng(0).uniform(0, 255, (2, 8, 8, 3)).astype("f")
PADDED = SEQUENCE * (np.arange(6)[:, None] < np.array([4, 6])[:, None, None])
IDS = np.int32([[1, 3, 0], [2, 2, 4]])

# Base classes, wrappers of other frameworks' models, and layers for integers or text.
NOT_FOR_FLOATS = [
    "Layer",
    "InputLayer",
    "Wrapper",
    "TFSMLayer",
    "FlaxLayer",
    "JaxLayer",
    "TorchModuleWrapper",
    "CategoryEncoding",
    "HashedCrossing",
    "Hashing",
    "IntegerLookup",
    "StringLookup",
    "TextVectorization",
]

# These advance their seed even in inference, and TensorFlow cannot freeze a write to a variable.
SEED_WRITERS = [
    "MixUp",
    "RandomColorDegeneration",
    "RandomGrayscale",
    "RandomHue",
    "RandomPosterization",
    "RandomSaturation",
    "RandomSharpness",
]

AUGMENTATIONS = {
    "AugMix CutMix Equalization MixUp Mosaic RandAugment RandomColorJitter RandomElasticTransform "
    "RandomErasing RandomFlip RandomGaussianBlur RandomGrayscale RandomInvert RandomPerspective "
    "RandomShear Solarization AutoContrast": (),
    "RandomBrightness RandomColorDegeneration RandomContrast RandomHue RandomRotation "
    "RandomSaturation RandomSharpness RandomZoom": (0.3,),
    "RandomPosterization MaxNumBoundingBoxes": (4,),
    "RandomTranslation": (0.2, 0.2),
    "CenterCrop RandomCrop Resizing": (5, 6),
    "Rescaling": (1 / 127.5, -1),
}
ON_SEQUENCES = {
    "ELU LeakyReLU PReLU Softmax Identity Masking BatchNormalization LayerNormalization "
    "RMSNormalization UnitNormalization ActivityRegularization Flatten": (),
    "AlphaDropout Dropout GaussianDropout GaussianNoise ReLU": (0.5,),
    "Dense TernaryDense GroupNormalization GRU LSTM SimpleRNN": (2,),
    "Permute": ((2, 1),),
    "Reshape": ((3, -1),),
    "Lambda": (keras.ops.square,),
    "EinsumDense": ("abc,cd->abd", (6, 3)),
    "Discretization": ([-1.0, 0.0, 0.5],),
}
OF_EACH_RANK = {
    "Conv{}D Conv{}DTranspose": (3, 3, 2, "same"),
    "AveragePooling{}D MaxPooling{}D": (3, 2, "same"),
    "AdaptiveAveragePooling{}D AdaptiveMaxPooling{}D": (3,),
    "GlobalAveragePooling{}D GlobalMaxPooling{}D UpSampling{}D ZeroPadding{}D": (),
    "Cropping{}D": (1,),
    "SpatialDropout{}D": (0.5,),
}
ACTIVATIONS = [
    "celu",
    "elu",
    "exponential",
    "gelu",
    "glu",
    "hard_shrink",
    "hard_sigmoid",
    "hard_silu",
    "hard_tanh",
    "leaky_relu",
    "log_sigmoid",
    "log_softmax",
    "mish",
    "relu6",
    "selu",
    "silu",
    "soft_shrink",
    "softplus",
    "softsign",
    "sparse_plus",
    "sparse_sigmoid",
    "sparsemax",
    "squareplus",
    "tanh_shrink",
]


def made_from(table):
    for names, arguments in table.items():
        for name in names.split():
            yield name, arguments


def masked(layer):
    return keras.Sequential([layers.Masking(), layer])


def recurrent_cases():
    for kind in ("GRUCell", "LSTMCell", "SimpleRNNCell"):
        yield kind, layers.RNN(getattr(layers, kind)(3), return_sequences=True), SEQUENCE
    cells = layers.StackedRNNCells([layers.GRUCell(3), layers.LSTMCell(2)])
    yield "StackedRNNCells", layers.RNN(cells), SEQUENCE
    yield "RNN", layers.RNN(layers.GRUCell(3), go_backwards=True, return_state=True), SEQUENCE
    yield "LSTM masked", masked(layers.LSTM(3, return_sequences=True)), PADDED
    both_ways = layers.Bidirectional(layers.GRU(3, return_sequences=True))
    yield "Bidirectional", masked(both_ways), PADDED
    yield "TimeDistributed", layers.TimeDistributed(layers.Dense(3)), SEQUENCE
    for rank in BY_RANK:
        layer = getattr(layers, f"ConvLSTM{rank}D")(2, 2, padding="same")
        yield f"ConvLSTM{rank}D", layer, normal(1, 3, *[3] * rank, 2)


def other_cases():
    images, other = BY_RANK[2], normal(2, 6, 4, seed=1)
    for name in ["Add", "Average", "Concatenate", "Maximum", "Minimum", "Multiply", "Subtract"]:
        yield name, getattr(layers, name)(), [SEQUENCE, other]
    yield "Dot", layers.Dot(2, normalize=True), [SEQUENCE, other]
    yield "Attention", layers.Attention(use_scale=True), [SEQUENCE, other]
    yield "AdditiveAttention", layers.AdditiveAttention(), [SEQUENCE, other]
    yield "MultiHeadAttention", layers.MultiHeadAttention(2, 3), SEQUENCE, other
    yield "GroupedQueryAttention", layers.GroupQueryAttention(3, 4, 2), SEQUENCE, other
    for rank in (1, 2):
        for name, arguments in (("Depthwise", (3,)), ("Separable", (2, 3))):
            name += f"Conv{rank}D"
            yield name, getattr(layers, name)(*arguments, depth_multiplier=2), BY_RANK[rank]
    yield "Conv1D causal", layers.Conv1D(2, 3, padding="causal", dilation_rate=2), SEQUENCE
    yield "Conv2D grouped", layers.Conv2D(4, 3, groups=2), images
    yield "Embedding", layers.Embedding(5, 3), IDS
    yield "ReversibleEmbedding", layers.ReversibleEmbedding(5, 3), IDS
    yield "RepeatVector", layers.RepeatVector(3), SEQUENCE[0]
    yield "Normalization", layers.Normalization(mean=1.0, variance=4.0), SEQUENCE
    yield "SpectralNormalization", layers.SpectralNormalization(layers.Dense(3)), SEQUENCE
    yield "Pipeline", layers.Pipeline([layers.Rescaling(0.5), layers.CenterCrop(4, 4)]), PICTURES
    equalise = layers.ContrastLimitedAdaptiveHistogramEqualization(tile_grid_size=(2, 2))
    yield "ContrastLimitedAdaptiveHistogramEqualization", equalise, PICTURES
    yield "MelSpectrogram", layers.MelSpectrogram(32, 8, num_mel_bins=6), normal(2, 96)
    yield "STFTSpectrogram", layers.STFTSpectrogram("log", 16, 8), normal(2, 64, 1)
    for method in ("nearest", "bicubic", "lanczos3"):
        yield f"Resizing {method}", layers.Resizing(11, 5, method), PICTURES


def layer_cases():
    """Yield a name, a layer and its arguments."""
    for table, x in ((AUGMENTATIONS, PICTURES), (ON_SEQUENCES, SEQUENCE)):
        for name, arguments in made_from(table):
            yield name, getattr(layers, name)(*arguments), x
    for pattern, arguments in made_from(OF_EACH_RANK):
        for rank, x in BY_RANK.items():
            yield pattern.format(rank), getattr(layers, pattern.format(rank))(*arguments), x
    for name in ACTIVATIONS:
        yield f"Activation {name}", layers.Activation(name), SEQUENCE
    yield from recurrent_cases()
    yield from other_cases()


def built_in_layers():
    kinds = (kind for kind in vars(layers).values() if isinstance(kind, type))
    return {kind.__name__ for kind in kinds if issubclass(kind, layers.Layer)}


def as_function(layer, arguments):
    """Return the layer, its weights disturbed, as a function of tensors, and those by name."""

    def function(*tensors):
        return layer(*keras.tree.pack_sequence_as(arguments, tensors), training=False)

    arrays = keras.tree.flatten(arguments)
    layer(*arguments, training=False)
    for weight in layer.weights:
        if "float" in weight.dtype:
            weight.assign_add(keras.random.uniform(weight.shape, 0, 0.3, seed=0))
    return function, {f"x{number}": array for number, array in enumerate(arrays)}


def without_writes(function):
    def stateless(*tensors):
        with keras.StatelessScope():
            return function(*tensors)

    return stateless
