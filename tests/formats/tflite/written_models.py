"""Models that are written op by op, with scales and options that the converter seldom gives."""

import numpy as np
from lite_models import LiteModel

RELU, RELU6, TANH = 1, 3, 4
STEPS = {"strideW": 1, "strideH": 2}


def dense_ties(model):
    """The sum is the input, so every half is met; a scale such as 0.7 falls just short of some."""
    ratios = [(1, 4), (1, 6), (7, 10), (1, 10), (3, 14), (5, 6), (1, 50), (23, 10)]
    x = model.input("i1", [64, 1], 1)
    for top, bottom in ratios:
        for w in np.int8([[1]]), np.int8([[3], [-5]]):
            scales = [top, 3 * top][: len(w)]
            y = model.tensor("i1", [64, len(w)], bottom, 3)
            model.op("FULLY_CONNECTED", [x, model.constant(w, scales), -1], y, "FullyConnected")
    wide = model.input("i2", [64, 1], 1)
    for top, bottom in ratios:
        inputs = [wide, model.constant(np.int8([[1]]), top), -1]
        model.op("FULLY_CONNECTED", inputs, model.tensor("i2", [64, 1], bottom), "FullyConnected")


def near_ties(model):
    """Each ratio of scales is 3/2 but for rounding, so it shows in which precision that is done."""
    for a, b in (0.3, 0.1), (0.09, 0.7), (0.021, 0.013), (0.51, 0.37), (0.033, 0.11):
        x, old = model.input("i1", [1, 40, 1], a), model.input("u1", [1, 40, 1, 1], a, 128)
        one, old_one = model.constant(np.int8([[1]]), b), np.uint8([[[[1]]]])
        for name in "RELU", "ABS", "QUANTIZE":
            model.op(name, [x], model.tensor("i1", [], a / 1.5))
        for name, options in ("MUL", "Mul"), ("BATCH_MATMUL", "BatchMatMul"), ("PRELU", None):
            model.op(name, [x, one], model.tensor("i1", [], a * b / 1.5), options)
        model.op("PRELU", [x, one], model.tensor("i1", [], a / 1.5))
        model.op("DIV", [x, one], model.tensor("i1", [], a / b / 1.5), "Div")
        for memory, time in (a * b / 1.5, 1), (a * b, 0.7):
            inputs = [model.input("i1", [40, 1], a), one, model.constant(np.int16([[1]]), time)]
            inputs += [
                model.constant(np.int32([0])),
                model.tensor("i2", [40, 1], memory, isVariable=True),
            ]
            y = model.tensor("i1", [], memory if time == 1 else memory * time / 1.5)
            model.op("SVDF", inputs, y, "SVDF", rank=1, fusedActivationFunction=RELU)
        for scale in a / 1.5, a * b / 1.5:
            model.op("LEAKY_RELU", [x], model.tensor("i1", [], scale), "LeakyRelu", alpha=b)
        for name in "SUM", "MEAN":
            inputs = [x, model.constant(np.int32([2]))]
            model.op(name, inputs, model.tensor("i1", [], a / 1.5), "Reducer")
        bias = model.constant(np.int32([0]), a * b)
        for name, options, w in (
            ("CONV_2D", "Conv2D", old_one),
            ("FULLY_CONNECTED", "FullyConnected", old_one[0, 0]),
        ):
            y, fields = model.tensor("u1", [], a * b / 1.5, 128), STEPS if w.ndim > 2 else {}
            model.op(name, [old, model.constant(w, b), bias], y, options, **fields)


def extreme_scales(model):
    x = model.input("i1", [1, 5, 5, 2], 0.5, -7)
    for scales in [1e-13, 1e-9, 1e-4, 0.01], [0.01, 0.5, 1, 3]:
        w = model.weights("i1", [4, 1, 1, 2], scales)
        bias = model.constant(
            np.int32([2**30, -(2**30), 9000, 0]) // (1 if scales[0] < 1e-9 else 2**20)
        )
        model.op("CONV_2D", [x, w, bias], model.tensor("i1", [], 0.5, 11), "Conv2D", **STEPS)


def unsigned_bytes(model):
    """As in files from before 2019."""
    x, other = model.input("u1", [1, 6, 5, 4], 0.05, 120), model.input("u1", [1, 6, 5, 4], 0.03, 9)

    def result(scale=0.11, zero=100):
        return model.tensor("u1", [], scale, zero)

    def layer(*shape, channels):
        return [x, model.weights("u1", shape, 0.004, 131), model.weights("i4", [channels], 0.0002)]

    model.op("CONV_2D", layer(3, 3, 3, 4, channels=3), result(), "Conv2D", **STEPS)
    fields = STEPS | {"depthMultiplier": 2, "fusedActivationFunction": RELU6}
    inputs = layer(1, 3, 3, 8, channels=8)
    model.op("DEPTHWISE_CONV_2D", inputs, result(), "DepthwiseConv2D", **fields)
    model.op("FULLY_CONNECTED", layer(7, 20, channels=7), result(), "FullyConnected")
    window = STEPS | {"filterWidth": 2, "filterHeight": 3}
    model.op("AVERAGE_POOL_2D", [x], result(0.05, 120), "Pool2D", **window)
    model.op("ADD", [x, other], result(), "Add")
    model.op("MUL", [x, other], result(), "Mul")
    model.op("CONCATENATION", [x, other], result(), "Concatenation", axis=3)
    model.op("MEAN", [x, model.constant(np.int32([1, 2]))], result(), "Reducer")
    model.op("SOFTMAX", [x], result(1 / 256, 0), "Softmax", beta=0.7)
    model.op("LOGISTIC", [x], result(1 / 256, 0))
    model.op("QUANTIZE", [x], model.tensor("i1", [], 0.07, -3))


def rarer_ops(model):
    real, byte = model.input("f4", [1, 4, 4, 3]), model.input("i1", [1, 4, 4, 3], 0.04, -9)
    short, other = model.input("i2", [40], 2**-12), model.input("i2", [40], 2**-14)
    window = STEPS | {"filterWidth": 2, "filterHeight": 3}
    model.op("L2_POOL_2D", [real], model.tensor("f4"), "Pool2D", **window)
    model.op("GELU", [real], model.tensor("f4"), "Gelu")
    model.op("GELU", [byte], model.tensor("i1", [], 0.02, -100), "Gelu")
    model.op("PRELU", [real, model.weights("f4", [3])], model.tensor("f4"))
    model.op("RELU_0_TO_1", [byte], model.tensor("i1", [], 0.005, -120))
    model.op("QUANTIZE", [real], model.tensor("i1", [], 0.03, 5))
    model.op("QUANTIZE", [byte], model.tensor("i2", [], 0.0003))
    model.op("QUANTIZE", [short], model.tensor("i1", [], 0.05, 2))
    model.op("SOFTMAX", [byte], model.tensor("i2", [], 2**-16, -32768), "Softmax", beta=1)
    model.op("ADD", [short, other], model.tensor("i2", [], 2**-12), "Add")
    model.op("SUB", [other, short], model.tensor("i2", [], 2**-12), "Sub")
    model.op("GELU", [short], model.tensor("i2", [], 0.0003), "Gelu")
    model.op("TANH", [short], model.tensor("i2", [], 2**-15))
    model.op("LOGISTIC", [short], model.tensor("i2", [], 2**-15))
    block = [real, model.weights("f4", [1, 2, 3, 1]), model.constant(np.int32([0, 1, 3, -1]))]
    model.op("DYNAMIC_UPDATE_SLICE", block, model.tensor("f4"))
    rows = [model.constant(np.int32([2, 0])), model.weights("i1", [3, 5], 0.1)]
    model.op("EMBEDDING_LOOKUP", rows, model.tensor("f4"))
    nibbles = model.constant(model.generator.integers(0, 256, 8, np.uint8), 0.1)
    model.graph.tensors[nibbles].type, model.graph.tensors[nibbles].shape = 17, [5, 3]
    model.op("FULLY_CONNECTED", [byte, nibbles, -1], model.tensor("i1", [], 0.05), "FullyConnected")


def svdf(model):
    for byte, short, bias in ("f4", "f4", "f4"), ("i1", "i2", "i4"):
        inputs = [
            model.input(byte, [2, 5], 0.02, 6),
            model.weights(byte, [6, 5], 0.01),
            model.weights(short, [6, 4], 0.001),
            model.weights(bias, [3], 3e-7),
            model.tensor(short, [2, 24], 0.0003, isVariable=True),
        ]
        y = model.tensor(byte, [], 0.1, -4)
        model.op("SVDF", inputs, y, "SVDF", rank=2, fusedActivationFunction=RELU)


def add_lstm(model, is_float, is_fancy):
    """A fancy one has peepholes, a projection and clipping, no input gate, and time first."""
    byte, short, bias = ("f4", "f4", "f4") if is_float else ("i1", "i2", "i4")
    # LiteRT's integer peepholes are right only where the two are equal.
    width, cells = 3 if is_fancy and is_float else 6, 6

    def gates(dtype, shape, scale):
        first = -1 if is_fancy else model.weights(dtype, shape, scale)
        return [first, *(model.weights(dtype, shape, scale * k) for k in (1.1, 0.9, 1.3))]

    def if_fancy(*arguments):
        return model.weights(*arguments) if is_fancy else -1

    inputs = [
        model.input(byte, [4, 2, 5] if is_fancy else [2, 4, 5], 0.02, 6),
        *gates(byte, [cells, 5], 0.004),
        *gates(byte, [cells, width], 0.007),
        *(-1, if_fancy(short, [cells], 0.001), if_fancy(short, [cells], 0.0007)),
        *gates(bias, [cells], 8e-5),
        *(if_fancy(byte, [width, cells], 0.006), if_fancy(bias, [width], 4e-5)),
        model.tensor(byte, [2, width], 0.007, -11, isVariable=True),
        model.tensor(short, [2, cells], 2**-10 if is_fancy else 2**-12, isVariable=True),
        *[-1] * 4,
    ]
    inner = [*(model.tensor("f4", [0]) for _ in range(4)), model.tensor(byte, [0], 0.007, -11)]
    fields = {"timeMajor": True, "cellClip": 1.5, "projClip": 0.6} if is_fancy else {}
    y, options = model.tensor(byte, [], 0.007, -11), "UnidirectionalSequenceLSTM"
    fields["fusedActivationFunction"] = TANH
    model.op(
        "UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, y, options, [] if is_float else inner, **fields
    )


def lstm_of_floats(model):
    add_lstm(model, is_float=True, is_fancy=False)
    add_lstm(model, is_float=True, is_fancy=True)


def lstm_of_bytes(model):
    add_lstm(model, is_float=False, is_fancy=False)
    add_lstm(model, is_float=False, is_fancy=True)


WRITTEN = [
    dense_ties,
    near_ties,
    extreme_scales,
    unsigned_bytes,
    rarer_ops,
    svdf,
    lstm_of_floats,
    lstm_of_bytes,
]


def written(build, folder):
    model = LiteModel()
    build(model)
    return model.save(folder / f"{build.__name__}.tflite")
