"""Small, valid ONNX models, each built around a fault that users of compilers have reported.

Shapes are static, except in the cases named dyn_*, which have further data sets of other sizes.

Every expected output has two agreeing sources: onnxruntime with optimisations off, and
onnx.reference. Where one of them fails or departs from the ONNX specification, the case
says so and a NumPy formula takes its place.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from graphs import REFERENCE, RUNTIME, Graph, describe, f32, i64
from onnx import TensorProto, helper

INT64_MIN, INT64_MAX = -(2**63), 2**63 - 1

Builder = Callable[[Graph], None]
CASES: list[Builder] = []


def case(build: Builder) -> Builder:
    """Register a case under the name of its function."""
    CASES.append(build)
    return build


@case
def names_not_c_identifiers(g: Graph) -> None:
    """Tensor names that are not C identifiers, or that collide once cleaned up."""
    a = g.input(g.rand(2, 3), name="block/0:x")
    b = g.input(g.rand(2, 3), name="block.0.x")
    difference = g.op("Sub", a, b, out="block_0_x")
    scaled = g.op("Mul", difference, g.const(g.rand(3), "7"), out="float")
    g.output(g.op("Relu", scaled, out="out-1"), g.op("Neg", scaled, out="out 1"))


@case
def output_is_input_or_constant(g: Graph) -> None:
    """Outputs that no kernel computes (an input, an initializer, a shape) stay unwritten."""
    x, table = g.input(g.rand(2, 5)), g.const(g.rand(5))
    g.output(x, table, g.op("Shape", x), g.op("Identity", x), g.op("Add", x, table))


@case
def same_tensor_twice(g: Graph) -> None:
    """One tensor in several input slots of a node is scheduled or released twice."""
    h = g.op("Neg", g.input(g.rand(4, 4)))
    square = g.op("Mul", h, h)
    g.output(g.op("Concat", square, h, square, axis=1), g.op("Gemm", h, h, h, transB=1))


@case
def rank0_tensors(g: Graph) -> None:
    """Rank-0 inputs, constants, left operands, reductions and outputs are refused."""
    x, scalar = g.input(np.abs(g.rand(3, 4)) + 1), g.input(f32(2.5))
    total = g.op("ReduceSum", x, keepdims=0)
    g.output(g.op("Div", scalar, x), g.op("ReduceMax", g.op("Sub", total, scalar), keepdims=0))
    g.output(g.op("Gather", g.op("Flatten", x, axis=0), i64(5), axis=1), g.op("Shape", scalar))


@case
def zero_size_tensors(g: Graph) -> None:
    """Tensors without elements break concatenation, reduction and buffer declarations."""
    past, new = g.input(g.rand(2, 0, 4)), g.input(g.rand(2, 3, 4))
    nothing = g.op("Slice", new, i64([3]), i64([INT64_MAX]), i64([1]))
    g.output(g.op("Concat", past, new, nothing, axis=1), g.op("Relu", nothing))
    g.output(g.op("ReduceSum", past, i64([1]), keepdims=0))


@case
def omitted_optional_inputs(g: Graph) -> None:
    """An optional input or output left out as an empty name shifts the later ones."""
    x = g.input(g.rand(4, 2, 3))
    g.output(g.op("Clip", x, "", f32(0.5)))
    g.output(g.op("Slice", x, i64([0]), i64([4]), "", i64([2])))
    g.output(g.op("Pad", x, i64([1, 2]), "", i64([2])))
    weights = [g.rand(1, 20, 3) / 2, g.rand(1, 20, 5) / 2]
    state = [g.input(g.rand(1, 2, 5)), g.input(g.rand(1, 2, 5))]
    g.node("LSTM", [x, *weights, "", "", *state], ["", "last_h"], hidden_size=5)
    g.output("last_h")


@case
def initializers_listed_as_inputs(g: Graph) -> None:
    """Weights that an IR version 3 model also lists as inputs are demanded from the caller."""
    g.opset, g.ir_version = 8, 3
    values = {"w": g.rand(6, 4), "shape": i64([2, 6]), "b": g.rand(4)}
    g.inputs += [describe(g.const(value, name), value) for name, value in values.items()]
    x = g.input(g.rand(2, 3, 2))
    g.output(g.op("Gemm", g.op("Reshape", x, "shape"), "w", "b"))


@case
def old_opset_semantics(g: Graph) -> None:
    """Opset 9 is read as the newest: attributes became inputs, and Softmax used to flatten."""
    g.opset, g.ir_version = 9, 4
    data = g.rand(2, 3, 4)
    x = g.input(data)
    part = g.op("Slice", x, starts=[1], ends=[1000], axes=[2])
    padded = g.op("Pad", part, pads=[0, 1, 0, 0, 0, 1], value=0.25)
    g.output(g.op("Unsqueeze", g.op("Clip", padded, min=-1.0, max=1.5), axes=[1]))
    # onnx.reference applies the opset 13 rule to every Softmax.
    flat = np.exp(data) / np.exp(data).sum(axis=(1, 2), keepdims=True)
    g.output_by_formula(g.op("Softmax", x), flat, instead_of=REFERENCE)


@case
def negative_axes_and_indices(g: Graph) -> None:
    """Negative axes count from the wrong rank, and negative indices are not wrapped."""
    x = g.input(g.rand(3, 4, 5))
    g.output(g.op("Unsqueeze", x, i64([-1, 1])))
    g.output(g.op("ReduceSum", x, i64([-1, -3]), keepdims=0), g.op("Flatten", x, axis=-1))
    g.output(g.op("Gather", x, g.input(i64([[-1, 0], [2, -4]])), axis=-2))
    g.output(g.op("GatherND", x, g.input(i64([[-1, -2], [0, -4]]))))


@case
def slice_extreme_bounds(g: Graph) -> None:
    """Slice bounds at the int64 limits get truncated, and negative steps land one off."""
    x = g.input(f32(np.arange(44).reshape(4, 11)))
    for start, end, step in [(2, INT64_MAX, 3), (-1, INT64_MIN, -1), (9, 1, -3), (50, -50, -4)]:
        g.output(g.op("Slice", x, i64([start]), i64([end]), i64([1]), i64([step])))
    g.output(g.op("Slice", x, i64([1]), i64([INT64_MAX]), i64([0]), i64([2**40])))


@case
def auto_pad_with_stride(g: Graph) -> None:
    """SAME padding ignores the stride or puts the odd cell on the wrong side."""
    x, w = g.input(g.rand(1, 2, 7, 8)), g.const(g.rand(3, 2, 4, 3))
    for mode in ("SAME_UPPER", "SAME_LOWER"):
        g.output(g.op("Conv", x, w, auto_pad=mode, strides=[2, 2]))
    g.output(g.op("MaxPool", x, auto_pad="SAME_UPPER", kernel_shape=[2, 3], strides=[2, 2]))


@case
def pool_ceil_mode(g: Graph) -> None:
    """With ceil_mode, the last window gets the wrong divisor or starts in the padding."""
    g.opset, g.ir_version = 22, 10
    data = g.rand(1, 2, 6, 6)
    x = g.input(data)
    window: dict[str, Any] = {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1, 1, 1, 1]}
    g.output(g.op("AveragePool", x, ceil_mode=1, **window))
    # ONNX's reference also counts what the last window overhangs beyond the padding.
    padded, starts = np.pad(data, [(0, 0), (0, 0), (1, 1), (1, 1)]), range(0, 8, 2)
    means = [[padded[..., i : i + 3, j : j + 3].mean((2, 3)) for j in starts] for i in starts]
    y = g.op("AveragePool", x, ceil_mode=1, count_include_pad=1, **window)
    g.output_by_formula(y, f32(means).transpose(2, 3, 0, 1), instead_of=REFERENCE)
    window["kernel_shape"] = [2, 2]
    g.output(g.op("MaxPool", g.input(g.rand(1, 2, 5, 5)), ceil_mode=1, **window))


@case
def conv_transpose_grouped_dilated(g: Graph) -> None:
    """ConvTranspose mishandles groups, dilation with stride, and output_padding."""
    data, w = g.rand(1, 4, 3, 4), g.rand(4, 3, 3, 2)
    attrs: dict[str, Any] = {"strides": [2, 3], "dilations": [2, 1], "output_padding": [1, 2]}
    y = g.op("ConvTranspose", g.input(data), w, group=2, pads=[1, 0, 2, 1], **attrs)
    # onnx.reference fails on this grouped ConvTranspose.
    full = np.zeros((1, 6, 10, 13), np.float32)
    for c, m, i, j in np.ndindex(w.shape):
        full[0, c // 2 * 3 + m, 2 * i : 2 * i + 6 : 2, j : j + 12 : 3] += data[0, c] * w[c, m, i, j]
    g.output_by_formula(y, full[:, :, 1:-2, :-1], instead_of=REFERENCE)


@case
def conv_transpose_of_an_infinity(g: Graph) -> None:
    """With few features, taps of zero fill up the phases, and must not make NaN of an infinity."""
    data, w = g.rand(1, 16, 4, 5), g.rand(16, 3, 3, 3)
    data[0, 7, 1, 2] = np.inf
    full = np.zeros((1, 3, 9, 11), np.float32)
    for c, m, i, j in np.ndindex(w.shape):
        full[0, m, i : i + 8 : 2, j : j + 10 : 2] += data[0, c] * w[c, m, i, j]
    y = g.op("ConvTranspose", g.input(data), w, strides=[2, 2])
    g.output_by_formula(y, full, instead_of=REFERENCE)


@case
def resize_fractional_scales(g: Graph) -> None:
    """Resize recomputes a fractional scale from the rounded size, or mixes up its modes."""
    x, scales = g.input(g.rand(1, 2, 5, 7)), g.const(f32([1, 1, 1.75, 2.25]))
    for how in ("half_pixel", "asymmetric"):
        g.output(g.op("Resize", x, "", scales, mode="linear", coordinate_transformation_mode=how))
    for rounding in ("round_prefer_floor", "floor", "ceil"):
        g.output(g.op("Resize", x, "", scales, mode="nearest", nearest_mode=rounding))
    corners: dict[str, Any] = {"mode": "linear", "coordinate_transformation_mode": "align_corners"}
    g.output(g.op("Resize", x, "", "", i64([1, 2, 9, 4]), **corners))


@case
def constants_printed_exactly(g: Graph) -> None:
    """Infinities, NaN and hard-to-print constants turn into invalid or rounded C literals."""
    hard = f32([1 + 2**-23, 1 / 3, 16777215, 1.2e-38, np.finfo(np.float32).max])
    g.output(g.op("Equal", g.input(hard), hard))
    x = g.input(f32([1, 2, 3, 4]))
    g.output(g.op("Div", x, f32([np.inf, np.nan, -0.0, 0.0])), g.op("Add", x, f32(-np.inf)))
    g.output(g.op("Add", g.input(i64([1, -1])), i64([INT64_MIN, INT64_MAX])))


@case
def fusion_second_consumer(g: Graph) -> None:
    """A fusion swallows a tensor that is also an output or has a second reader."""
    conv = g.op("Conv", g.input(g.rand(1, 3, 5, 5)), g.rand(4, 3, 3, 3) / 4, g.rand(4))
    g.output(g.op("Sub", g.op("Relu", conv), conv))
    product = g.op("MatMul", g.input(g.rand(3, 6)), g.rand(6, 5) / 4)
    biased = g.op("Add", product, g.rand(5))
    gate = g.op("Sigmoid", biased)
    g.output(product, gate, g.op("Mul", biased, gate))


@case
def transpose_folding(g: Graph) -> None:
    """A Transpose is folded into a matrix product without a look at its permutation."""
    a, w = g.input(g.rand(5, 5)), g.const(g.rand(5, 5))
    g.output(g.op("Gemm", g.op("Transpose", a, perm=[0, 1]), w, g.rand(5)))
    g.output(g.op("Gemm", a, w, g.op("Transpose", g.input(g.rand(5, 5)))))
    cube = g.input(g.rand(5, 5, 5))
    g.output(g.op("MatMul", g.op("Transpose", cube, perm=[1, 0, 2]), w))
    g.output(g.op("MatMul", g.op("Transpose", cube), w))


@case
def integer_div_and_mod_signs(g: Graph) -> None:
    """Integer Div and Mod take the wrong sign, at run time or when folded as constants."""
    top, bottom = i64([11, -11, 11, -11, 0, -12]), i64([4, 4, -4, -4, -5, 4])
    for a, b in [(g.input(top), g.input(bottom)), (g.const(top), g.const(bottom))]:
        g.output(g.op("Div", a, b), g.op("Mod", a, b), g.op("Mod", a, b, fmod=1))


@case
def float16_in_typed_fields(g: Graph) -> None:
    """Half-precision weights stored as bit patterns in int32_data are read as numbers."""
    w = g.rand(6, 4).astype(np.float16)
    g.constants.append(helper.make_tensor("w", TensorProto.FLOAT16, w.shape, w.ravel()))
    product = g.op("MatMul", g.input(g.rand(3, 6).astype(np.float16)), "w")
    g.output(g.op("Relu", product), g.op("Cast", product, to=TensorProto.FLOAT))


@case
def external_data(g: Graph) -> None:
    """Weights kept at several offsets of a file beside the model are not found."""
    g.external_data = True
    hidden = g.op("Relu", g.op("Gemm", g.input(g.rand(2, 7)), g.rand(7, 5), g.rand(5)))
    g.output(g.op("Gemm", hidden, g.rand(3, 5), g.rand(3), transB=1))


@case
def subgraph_captures_outer_values(g: Graph) -> None:
    """Tensors read only from inside a branch are unresolved or already released."""
    data = g.rand(2, 3)
    x, flag, w = g.input(data), g.input(np.array(True)), g.const(g.rand(3))
    captured, later = g.op("Abs", x), g.op("Neg", x)
    for condition in (flag, g.op("Not", flag)):
        yes, no = g.nested(), g.nested()
        then_branch = yes.proto([describe(yes.op("Mul", captured, w), data)])
        else_branch = no.proto([describe(no.op("Sub", x, captured), data)])
        chosen = g.op("If", condition, then_branch=then_branch, else_branch=else_branch)
        g.output(g.op("Add", chosen, later))


@case
def local_functions(g: Graph) -> None:
    """Calls of a function defined in the model are refused as unknown operators."""
    slope = helper.make_node("Constant", [], ["k"])
    slope.attribute.add(name="value_float", type=onnx.AttributeProto.FLOAT, ref_attr_name="slope")
    product = helper.make_node("MatMul", ["x", "w"], ["product"])
    body = [slope, product, helper.make_node("PRelu", ["product", "k"], ["y"])]
    opsets = [helper.make_opsetid("", g.opset)]
    g.functions.append(
        helper.make_function("local", "Dense", ["x", "w"], ["y"], body, opsets, ["slope"])
    )
    x = g.input(g.rand(2, 4), name="x")
    first = g.op("Dense", x, g.rand(4, 6), out="product", domain="local", slope=0.5)
    g.output(g.op("Dense", first, g.rand(6, 3), domain="local", slope=0.125))


@case
def masked_softmax(g: Graph) -> None:
    """Attention under a mask of -inf gives NaN for rows that are mostly or wholly masked."""
    q, k, v = g.input(g.rand(4, 8)), g.input(g.rand(8, 70)), g.input(g.rand(70, 8))
    first_visible = i64([[0], [33], [69], [70]])
    mask = g.input(f32(np.where(np.arange(70) >= first_visible, 0, -np.inf)))
    weights = g.op("Softmax", g.op("Add", g.op("MatMul", q, k), mask))
    guarded = g.op("Where", g.op("IsNaN", weights), f32(0), weights)
    g.output(g.op("MatMul", guarded, v))


@case
def layer_norm_large_mean(g: Graph) -> None:
    """Variance taken as E[x*x] - E[x]*E[x] cancels when the mean dwarfs the spread."""
    data, scale, bias = g.rand(3, 16) + f32([[0], [2000], [-4000]]), g.rand(16), g.rand(16) + 8
    y = g.op("LayerNormalization", g.input(data), scale, bias)
    # onnxruntime 1.26 has this very fault.
    centred = data - data.mean(axis=1, keepdims=True, dtype=np.float64)
    normal = centred / np.sqrt(centred.var(axis=1, keepdims=True) + 1e-5)
    g.output_by_formula(y, f32(normal * scale + bias), instead_of=RUNTIME)


@case
def activations_at_large_inputs(g: Graph) -> None:
    """Activations built on exp overflow to infinity or NaN at large finite inputs."""
    sizes = f32([1, 7, 20, 45, 89, 104, 500, 30000])
    data = f32([*-sizes, 0, *sizes])
    x = g.input(data)
    for op in ("Sigmoid", "Tanh", "Elu", "Erf", "Softmax"):
        g.output(g.op(op, x))
    # onnx.reference has this very fault in Softplus.
    g.output_by_formula(g.op("Softplus", x), f32(np.logaddexp(0, data)), instead_of=REFERENCE)


@case
def every_other_element(g: Graph) -> None:
    """A step of two is read by shuffling whole vectors, which must work for each type."""
    x = g.input(g.rand(3, 45))
    for dtype in (bool, np.uint8, np.int16, np.int32, np.int64, np.float16, np.float64):
        data = g.input((np.abs(g.rand(3, 90)) * 2).astype(np.int32).astype(dtype))
        odd = g.op("Slice", data, i64([1]), i64([90]), i64([1]), i64([2]))
        g.output(odd, g.op("Add", x, g.op("Cast", odd, to=TensorProto.FLOAT)))


@case
def dyn_shape_arithmetic(g: Graph) -> None:
    """Shapes computed from a variable batch and length are frozen or cannot be inferred."""
    x = g.input(g.rand(2, 5, 6), g.rand(1, 1, 6), g.rand(3, 17, 6), dims=["batch", "length", 6])
    shape = g.op("Shape", x)
    leading = g.op("Slice", shape, i64([0]), i64([-1]))
    heads = g.op("Reshape", x, g.op("Concat", leading, i64([2, 3]), axis=0))
    positions = g.op("Range", i64(0), g.op("Gather", shape, i64(-2)), i64(1))
    offsets = g.op("Unsqueeze", g.op("Cast", positions, to=TensorProto.FLOAT), i64([1]))
    y = g.op("Add", g.op("Transpose", heads, perm=[0, 2, 1, 3]), offsets)
    g.output(y, dims=["batch", 2, "length", 3])
