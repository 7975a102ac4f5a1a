"""Models as exporters write them, against ONNX Runtime. One loaded model takes every size."""

import numpy as np
import onnx.parser
import onnxruntime
import pytest

import fusec

CASES = {}


def case(name, opset, nodes, *shapes, **constants):
    """`nodes` make y from x, whose sizes are open."""
    CASES[name] = (opset, nodes, shapes, constants)


def draw(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def model_of(opset, nodes, rank, **constants):
    sizes = ",".join(f"n{axis}" for axis in range(rank))
    header = f'<ir_version: 8, opset_import: ["": {opset}]>'
    model = onnx.parser.parse_model(f"{header} g (float[{sizes}] x) => (y) {{ {nodes} }}")
    for name, value in constants.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(value), name))
    return model


IMAGES = (1, 3, 5, 5), (2, 3, 6, 4), (1, 3, 9, 20)
ROWS = (1, 1, 2, 20), (1, 1, 3, 4), (1, 1, 2, 6), (1, 1, 2, 3), (1, 1, 4, 12), (1, 1, 2, 20)

case(
    "unpool_into_output_shape",
    17,
    """peaks, at = MaxPool<kernel_shape=[2,2], strides=[2,2]>(x)  shape = Shape(x)
    y = MaxUnpool<kernel_shape=[2,2], strides=[2,2]>(peaks, at, shape)""",
    *IMAGES,
)
for rounding in ("round_prefer_ceil", "round_prefer_floor"):
    nodes = f'y = Resize<nearest_mode="{rounding}">(x, "", "", sizes)'
    case(f"resize_{rounding}", 17, nodes, *ROWS, sizes=[1, 1, 2, 6])
for mode in ("nearest", "linear"):
    nodes = f"""shape = Shape(x)  old = Cast<to=1>(shape)  scales = Div(new, old)
        y = Resize<mode="{mode}">(x, scales)"""
    case(f"resize_10_{mode}", 10, nodes, *ROWS, new=np.float32([1, 1, 2, 3]))
case(
    "loop_counter_of_rank_1",
    17,
    """y = Loop(steps, go) <body = step (int64[1] i, bool[1] c) => (bool[1] more, row) {
        row = Gather(x, i)  more = Identity(c) }>""",
    (3, 2),
    (4, 5),
    steps=[3],
    go=[True],
)
for opset in (11, 19):
    for name, op in [
        ("max", "MaxPool<"),
        ("norm", "LpPool<"),
        ("average", "AveragePool<"),
        ("average_with_pads", "AveragePool<count_include_pad=1, "),
    ]:
        nodes = f"y = {op}kernel_shape=[7,7], strides=[7,7]>(x)"
        case(f"{name}_beyond_input_{opset}", opset, nodes, *IMAGES, IMAGES[0])
case(
    "dilated_beyond_input",
    19,
    "y = MaxPool<kernel_shape=[3,3], strides=[4,4], dilations=[3,3]>(x)",
    *IMAGES,
)
case(
    "unbind_as_split_of_1",
    17,
    """rows = SplitToSequence<axis=0, keepdims=0>(x, one)
    y = ConcatFromSequence<axis=1, new_axis=1>(rows)""",
    (4, 3),
    (2, 5),
    one=1,
)
case(
    "activations_in_lower_case",
    11,
    'all, y = GRU<hidden_size=2, activations=["sigmoid","TANH"]>(x, w, r)',
    (3, 1, 4),
    w=draw(1, 6, 4),
    r=draw(1, 6, 2),
)
case(
    "old_batch_norm_in_training",
    11,
    "y, a, b, c, d = BatchNormalization(x, scale, bias, mean, variance)",
    *IMAGES,
    scale=draw(3),
    bias=draw(3) + 1,
    mean=-draw(3),
    variance=abs(draw(3)),
)
for op in (
    "ImageScaler<scale=0.5, bias=[1.0,2.0,3.0]>",
    "Affine<alpha=2.0, beta=0.5>",
    "Crop<border=[1,0,2,1]>",
    "Scale<scale=3.0>",
    "ScaledTanh<alpha=2.0, beta=0.5>",
    "ParametricSoftplus<alpha=2.0, beta=0.5>",
    "ThresholdedRelu<alpha=0.5>",
    "MeanVarianceNormalization<across_channels=1>",
):
    case(op.partition("<")[0], 7, f"y = {op}(x)", *IMAGES)
case("attribute_of_a_tool", 21, "y = Relu<__note=1>(x)", (2,))
case("unread_strings", 21, 'c = Constant<value = string[1] {"a"}>()  y = Relu(x)', (2,), s=["b"])


@pytest.mark.parametrize("name", CASES)
def test_as_onnx_runtime(name):
    opset, nodes, shapes, constants = CASES[name]
    proto = model_of(opset, nodes, len(shapes[0]), **constants)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    peer = onnxruntime.InferenceSession(proto.SerializeToString(), options)
    model = fusec.load(proto, cache=False)
    for shape in shapes:
        x = draw(*shape)
        np.testing.assert_allclose(model(x), peer.run(None, {"x": x})[0], 1e-4, 1e-5, strict=True)
