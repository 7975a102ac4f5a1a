"""The ops that ONNX Runtime's quantisers and optimiser write, against ONNX Runtime."""

import numpy as np
import onnx
import pytest
from graphs import f32, i64, new_graph, save_model, write_case
from onnxruntime import quantization
from quantised_cases import draw
from test_op_corners import pick

from bench.folders import run_unoptimised, write_data_set

INT4 = onnx.helper.tensor_dtype_to_np_dtype(onnx.TensorProto.INT4)


def emit(g, op, *inputs, **attributes):
    """Integers leave as floats, so that they may be a step apart."""
    g.output(g.op("Cast", g.op(op, *inputs, domain="com.microsoft", **attributes), to=1))


def parameters(g, element, scale=0.05):
    zero = g.rng.integers(-9, 10) + 128 * (element == np.uint8)
    return [f32(scale * g.rng.uniform(0.5, 1)), np.array(zero, element)]


def operand(g, element, *shape):
    return [g.input(draw(g, element, shape)), *parameters(g, element)]


def elementwise(g, element):
    a, b = operand(g, element, 2, 3, 19), operand(g, element, 3, 1)
    result = parameters(g, element, 0.1)
    emit(g, "QLinearAdd", *a, *b, *result)
    emit(g, "QLinearMul", *b, *a, *result)
    emit(g, "QLinearWhere", g.input(g.rand(2, 3, 19) > 0), *a, *b, *result)
    emit(g, "QLinearConcat", *result, *a, *operand(g, element, 2, 5, 19), axis=-2)
    emit(g, "QLinearLeakyRelu", *a, *result, alpha=0.3)
    unit = [f32(1 / 256), np.array(np.iinfo(element).min, element)]
    emit(g, "QLinearSigmoid", *a, *unit)
    mild = [a[0], f32(0.015), a[2]]  # ONNX Runtime wraps a probability of 1 in i8
    for opset in (11, 13):
        emit(g, "QLinearSoftmax", *mild, *unit, axis=1, opset=opset)


def pools(g, element):
    x = [*operand(g, element, 2, 7, 8, 9), *parameters(g, element)]
    for last in (0, 1):
        emit(g, "QLinearGlobalAveragePool", *x, channels_last=last)
        for counted in (0, 1):
            window = {"kernel_shape": [3, 2], "strides": [2, 1], "pads": [1, 0, 1, 1]}
            emit(
                g, "QLinearAveragePool", *x, **window, channels_last=last, count_include_pad=counted
            )


def products(g, element):
    # ONNX Runtime's sums of u8 times i8 can saturate, so both operands have one type.
    a, bias = operand(g, element, 21, 21), g.rng.integers(-9000, 9000, 21, np.int32)
    by_column = [f32(g.rng.uniform(0.005, 0.01, 21)), np.full(21, a[2])]
    for swapped, rest in ((0, parameters(g, element, 0.01)), (1, by_column)):
        inputs = [*a, draw(g, element, (21, 21)), *rest, bias, *parameters(g, element, 0.5)]
        emit(g, "QGemm", *inputs, transA=1 - swapped, transB=swapped, alpha=0.5)


def integer_products(g):
    a, weights = operand(g, np.uint8, 5, 21), draw(g, np.uint8, (21, 7))
    scale, zero = f32(g.rng.uniform(0.005, 0.01, 7)), g.rng.integers(99, 150, 7, np.uint8)
    emit(g, "QGemm", *a, weights, scale, zero)
    emit(g, "MatMulIntegerToFloat", a[0], weights, a[1], scale, a[2], zero, g.rand(7))
    x = g.input(f32(g.rng.normal(size=(2, 3, 21))))
    emit(g, "DynamicQuantizeMatMul", x, weights, scale, zero, g.rand(7))


def packed_products(g):
    columns, depth, blocks = 29, 70, 3
    x, scales = g.input(g.rand(pick(g, [1, 11]), depth)), g.rand(columns, blocks) / 8
    for bits in (2, 4, 8):
        weights = g.rng.integers(0, 256, (columns, blocks, 32 * bits // 8), np.uint8)
        packed = g.rng.integers(0, 256, (columns, -(-blocks * bits // 8)), np.uint8)
        for zeros in ["", packed] + [g.rand(columns, blocks)] * (bits == 4):
            sizes = {"K": depth, "N": columns, "bits": bits, "block_size": 32}
            emit(g, "MatMulNBits", x, weights, scales, zeros, "", g.rand(columns), **sizes)


def packed_tables(g):
    g.ir_version = 10  # for int4
    ids, scales = g.input(i64([[4, 0], [-1, 2]])), g.rand(5, 4)
    signed = [g.rng.integers(-8, 8, shape).astype(INT4) for shape in ((5, 50), (5, 4))]
    emit(g, "GatherBlockQuantized", signed[0], ids, scales, signed[1], block_size=16)
    for bits in (4, 8):
        table, zeros = (draw(g, np.uint8, (5, -(-size * bits // 8))) for size in (64, 4))
        for rest in ([], [zeros]):
            emit(g, "GatherBlockQuantized", table, ids, scales, *rest, block_size=16, bits=bits)


def recurrent_layers(g):
    x = g.input(f32(g.rng.normal(size=(4, 1, 5))))
    for direction, shape in (("bidirectional", (2, 12)), ("reverse", (1,))):
        weights = [draw(g, np.uint8, (shape[0], size, 12)) for size in (5, 3)]
        rest = [f32(g.rng.uniform(0.002, 0.004, shape)), np.full(shape, 120, np.uint8)]
        inputs = [x, *weights, g.rand(shape[0], 24), "", "", "", "", *rest, *rest]
        emit(g, "DynamicQuantizeLSTM", *inputs, direction=direction, hidden_size=3)


def fused_ops(g):
    x, a = g.input(g.rand(1, 3, 5, 4)), g.input(g.rand(3, 5))
    for name, values in (("Relu", None), ("Clip", [-1.0, 2.0]), ("HardSigmoid", [0.1, 0.4])):
        flags = {"activation": name, "activation_params": values, "pads": [1, 0, 1, 0]}
        emit(g, "FusedConv", x, g.rand(2, 3, 3, 1), g.rand(2), g.input(g.rand(1, 2, 5, 4)), **flags)
    selu = {"activation_alpha": 1.5, "activation_gamma": 2.0}
    for name, flags in (("Tanh", {}), ("LeakyRelu", {"activation_alpha": 0.3}), ("Selu", selu)):
        emit(g, "FusedGemm", a, g.rand(4, 5), g.rand(4), transB=1, activation=name, **flags)
    cubes = [g.input(g.rand(3, 3, 3, 3)) for _ in range(2)]
    for flag in ("transA", "transB", "transBatchA", "transBatchB"):
        emit(g, "FusedMatMul", *cubes, alpha=0.5, **{"transA": 1, flag: 1})


def write(folder, build, *arguments):
    graph = new_graph(folder.name)
    build(graph, *arguments)
    return write_case(graph, folder)


@pytest.mark.parametrize("element", [np.int8, np.uint8])
def test_quantised_results_are_within_a_step(verify, native_engine, tmp_path, element):
    folders = [write(tmp_path / f.__name__, f, element) for f in (elementwise, pools, products)]
    verify(native_engine, folders, "--atol", "1", "--rtol", "0")


def test_float_results(verify, native_engine, tmp_path):
    builds = (integer_products, packed_products, packed_tables, recurrent_layers, fused_ops)
    verify(native_engine, [write(tmp_path / f.__name__, f) for f in builds], "--atol", "1e-4")


def gated_network(g, x):
    """A squeeze-and-excite block and a classifier."""
    y = g.op("Conv", g.input(x, name="x"), g.rand(16, 3, 1, 1), g.rand(16))
    gate = g.op("Conv", g.op("GlobalAveragePool", y), g.rand(16, 16, 1, 1) / 8)
    y = g.op("Add", g.op("Mul", y, g.op("Sigmoid", gate)), y)
    y = g.op("Flatten", g.op("AveragePool", y, kernel_shape=[10, 10], strides=[10, 10]))
    g.output(g.op("Softmax", g.op("Gemm", y, g.rand(64, 5) / 8, g.rand(5)), out="y"))


@pytest.fixture(params=list(quantization.QuantFormat), ids=str)
def quantised_network(request, tmp_path):
    g, folder = new_graph("gated"), tmp_path / "case"
    feeds = {"x": g.rand(1, 3, 20, 20)}
    gated_network(g, feeds["x"])
    save_model(g, tmp_path / "floats.onnx", feeds)

    class Samples(quantization.CalibrationDataReader):
        remaining = iter([feeds])

        def get_next(self):
            return next(self.remaining, None)

    folder.mkdir()
    model = folder / "model.onnx"
    quantization.quantize_static(tmp_path / "floats.onnx", model, Samples(), request.param)
    write_data_set(folder, 0, feeds, run_unoptimised(model, feeds))
    return folder


def test_what_the_quantiser_writes(verify, native_engine, quantised_network):
    verify(native_engine, [quantised_network], "--atol", str(1 / 255))


def test_bytes_with_several_readers_are_stored_as_bytes(shell, quantised_network):
    limit = str(3 * 16 * 20 * 20)  # less than one tensor of floats
    model = quantised_network / "model.onnx"
    shell.run("compile", model, "--target", "portable", "--max-workspace", limit, "-o", "m")
