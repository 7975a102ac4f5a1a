"""Makes the Core ML packages in this folder that try ops one by one, loops, states and classes.

Usage: python -m tests.formats.files.make_coreml_ops   (needs requirements-full.txt)

Core ML runs only on Apple's systems. So NAME.npz holds what coremltools infers for constant inputs
or, for an op where it infers nothing, what PyTorch or numpy gives.
"""

from pathlib import Path

import coremltools as ct
import numpy as np
import torch
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Function, types
from coremltools.converters.mil.mil.block import is_current_opset_version_compatible_with
from torch.nn import functional
from torchvision.ops import batched_nms, box_convert

FOLDER = Path(__file__).parent


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def codes(name, *shape):
    """Random integers of a type such as "uint3"."""
    kind = types.string_to_builtin(name)
    bits = int(name.lstrip("uint"))
    low = 0 if name.startswith("u") else -(2 ** (bits - 1))
    values = np.random.default_rng(bits).integers(low, low + 2**bits, shape)
    return values.astype(types.nptype_from_builtin(kind))


X, IDS = normal(2, 4, 4, 6), np.int32([[2, 0], [1, 3]])
TX = torch.from_numpy(X)


def inferred(x, ids):
    """Ops for which coremltools works out a value."""
    small = mb.slice_by_size(x=x, begin=[0, 0, 0, 0], size=[1, 2, 3, 4])
    unit = mb.mul(x=small, y=np.float32(0.3))
    matrix = mb.reshape(x=small, shape=[4, 6])
    circular = ("sin", "cos", "tan", "asin", "acos", "atan")
    for op in (*circular, "sinh", "cosh", "atanh", "exp2", "sign", "softsign", "flatten2d"):
        yield getattr(mb, op)(x=unit)
    for op in ("clamped_relu", "linear_activation", "scaled_tanh"):
        yield getattr(mb, op)(x=small, alpha=0.3, beta=0.7)
    for op in ("l1_norm", "l2_norm", "sum_square", "log_sum_exp"):
        yield getattr(mb, f"reduce_{op}")(x=x, axes=[1, -1], keep_dims=True)
    yield mb.reduce_log_sum(x=mb.abs(x=x), axes=[2, 3])
    yield mb.reduce_argmin(x=small, axis=2)
    yield mb.round(x=small)
    yield mb.threshold(x=small, alpha=0.2)
    yield mb.softplus_parametric(x=small, alpha=normal(2), beta=normal(2, seed=1))
    yield mb.l2_norm(x=x, epsilon=0.5)
    yield mb.cumsum(x=matrix, axis=1, reverse=True)
    yield mb.argsort(x=matrix, axis=0)
    yield from mb.topk(x=matrix, k=2, ascending=True)
    yield mb.band_part(x=matrix, lower=1, upper=2)
    yield mb.non_zero(x=mb.relu(x=matrix))
    yield mb.reverse(x=small, axes=[1, -1])
    yield mb.fill_like(ref_tensor=ids, value=2.5)
    yield mb.gather(x=small, indices=np.int32([[2, 0]]), axis=2, batch_dims=1)
    yield mb.gather_along_axis(x=matrix, indices=mb.tile(x=ids, reps=[2, 1]), axis=1)
    yield mb.einsum(values=(x, normal(2, 6, 4, 2)), equation="nchw,nwhu->nchu")
    yield mb.slice_update(x=matrix, update=normal(2, 3), begin=[1, 5], end=[3, 0], stride=[1, -2])
    yield mb.quantize(
        input=matrix,
        scale=abs(normal(4)) / 50,
        zero_point=codes("int8", 4),
        axis=0,
        output_dtype="int8",
    )


def inferred_cases(x, ids):
    with Function({}, ct.target.iOS18):
        values = [y.val for y in inferred(X, IDS)]
    return zip(inferred(x, ids), values, strict=True)


def indexing_cases(x, ids):
    flat, row, rows = mb.reshape(x=ids, shape=[4]), X[0, 0], IDS.ravel()
    matrix = mb.slice_by_index(
        x=x, begin=[0, 0, 0, 0], end=X.shape, squeeze_mask=[True, True, False, False]
    )
    new = normal(4, 6, seed=1)
    for mode, merge in {"update": lambda _, b: b, "sub": np.subtract, "max": np.maximum}.items():
        expected = row.copy()
        expected[rows] = merge(row[rows], new)
        yield mb.scatter(data=matrix, indices=flat, updates=new, mode=mode), expected
    expected = row.copy()
    expected[tuple(IDS.T)] += new[0, :2]
    yield mb.scatter_nd(data=matrix, indices=ids, updates=new[0, :2]), expected
    places = mb.tile(x=ids, reps=[2, 1])
    expected = TX[0, 0].scatter_add(
        1, torch.tensor(IDS).long().repeat(2, 1), torch.tensor(new[:, :2])
    )
    yield mb.scatter_along_axis(data=matrix, indices=places, updates=new[:, :2], axis=1), expected
    yield mb.gather_nd(x=matrix, indices=ids), row[tuple(IDS.T)]
    yield mb.one_hot(indices=flat, one_hot_vector_size=5, axis=0), np.eye(5)[rows].T
    expected = np.stack([[*r[:n][::-1], *r[n:]] for r, n in zip(row, rows, strict=True)])
    yield mb.reverse_sequence(x=matrix, lengths=flat, seq_axis=1), expected
    yield mb.sliding_windows(x=matrix, axis=1, size=3, stride=2), TX[0, 0].unfold(1, 3, 2)
    like = {"ref_tensors": (ids, x), "begins": (0, 3), "ends": (2, 0), "end_masks": (False, True)}
    yield mb.reshape_like(x=matrix, **like), row.reshape(2, 2, 6)
    data, scale = mb.cast(x=ids, dtype="uint8"), normal(2) ** 2
    yield (
        mb.dequantize(input=data, scale=scale, zero_point=np.uint8([1, 2]), axis=1),
        (IDS - [1, 2]) * scale,
    )


def layout_cases(x, _):
    yield mb.crop(x=x, crop_height=[1, 2], crop_width=[0, 3]), X[..., 1:2, :3]
    yield mb.pixel_unshuffle(x=x, downscale_factor=np.uint32(2)), functional.pixel_unshuffle(TX, 2)
    blocks = X.reshape(2, 4, 2, 2, 3, 2)
    deep = mb.space_to_depth(x=x, block_size=2)
    yield deep, blocks.transpose(0, 3, 5, 1, 2, 4).reshape(2, 16, 2, 3)
    yield mb.depth_to_space(x=deep, block_size=2), X
    batched = mb.space_to_batch(x=x, block_shape=[2, 2], paddings=[[0, 0], [0, 0]])
    yield batched, blocks.transpose(3, 5, 0, 1, 2, 4).reshape(8, 4, 2, 3)
    yield mb.batch_to_space(x=batched, block_shape=[2, 2], crops=[[1, 0], [0, 2]]), X[..., 1:, :4]
    yield (
        mb.l2_pool(x=x, kernel_sizes=[2, 2], strides=[2, 2], pad_type="valid"),
        functional.lp_pool2d(TX, 2, 2),
    )
    yield mb.local_response_norm(x=x, size=3, alpha=0.5), functional.local_response_norm(TX, 3, 0.5)


def image_cases(x, _):
    size = {"target_size_height": 3, "target_size_width": 7}
    for mode, align in (("UNALIGN_CORNERS", False), ("STRICT_ALIGN_CORNERS", True)):
        expected = functional.interpolate(TX, (3, 7), mode="bilinear", align_corners=align)
        yield mb.resize_bilinear(x=x, sampling_mode=mode, **size), expected
    yield (
        mb.resize_nearest_neighbor(x=x, **size),
        functional.interpolate(TX, (3, 7), mode="nearest-exact"),
    )
    yield (
        mb.upsample_nearest_neighbor(x=x, scale_factor_height=1.5, scale_factor_width=0.5),
        functional.interpolate(TX, (6, 3)),
    )
    grid = normal(2, 2, 3, 2, seed=2)
    common = {"padding_value": 0.0, "coordinates_mode": "normalized_minus_one_to_one"}
    for mode, padding, torch_padding, align in (
        ("bilinear", "constant", "zeros", False),
        ("nearest", "border", "border", True),
        ("bilinear", "reflection", "reflection", True),
        ("bilinear", "symmetric", "reflection", False),
    ):
        options = {"sampling_mode": mode, "padding_mode": padding, "align_corners": align, **common}
        expected = functional.grid_sample(TX, torch.tensor(grid), mode, torch_padding, align)
        yield mb.resample(x=x, coordinates=grid, **options), expected

    def transformed(images, matrices):
        grid = functional.affine_grid(torch.tensor(matrices), [2, 4, 2, 3], True)
        return functional.grid_sample(images, grid, align_corners=True)

    options = {
        "sampling_mode": "bilinear",
        "padding_mode": "constant",
        "align_corners": True,
        **common,
    }
    yield (
        mb.affine(x=x, transform_matrix=normal(2, 6), output_height=2, output_width=3, **options),
        transformed(TX, normal(2, 2, 3)),
    )
    boxes = np.float32([[0.1, 0.2, 0.9, 0.7], [0.5, 0.8, 0.25, 0.1]])
    matrices = [[[x1 - x0, 0, x0 + x1 - 1], [0, y1 - y0, y0 + y1 - 1]] for y0, x0, y1, x1 in boxes]
    options = {
        "target_height": 2,
        "target_width": 3,
        "normalized_coordinates": True,
        "sampling_mode": "ALIGN_CORNERS",
    }
    expected = transformed(TX[[1, 0]], np.float32(matrices))
    if is_current_opset_version_compatible_with(ct.target.iOS17):
        yield mb.crop_resize(x=x, boxes=boxes, box_indices=[1, 0], **options), expected
    else:
        roi = np.float32(np.c_[[1, 0], boxes]).reshape(2, 1, 5, 1, 1)
        yield mb.crop_resize(x=x, roi=roi, **options), expected[:, None]


def suppression_cases(x, _):
    rows = mb.abs(x=mb.reshape(x=x, shape=[1, 24, 8]))
    boxes, scores = mb.split(x=rows, num_splits=2, axis=2)
    given_boxes, given_scores = TX.abs().reshape(24, 8).split(4, 1)
    corners, (best, classes) = box_convert(given_boxes, "cxcywh", "xyxy"), given_scores.max(1)
    for per_class in (False, True):
        kept = batched_nms(corners, best, classes * per_class, 0.1)
        kept = kept[best[kept] >= 1]
        results = mb.non_maximum_suppression(
            boxes=boxes,
            scores=scores,
            iou_threshold=0.1,
            score_threshold=1.0,
            max_boxes=20,
            per_class_suppression=per_class,
        )
        spare = 20 - len(kept)
        padded = [
            functional.pad(v[kept], (0, 0, 0, spare))[None] for v in (given_boxes, given_scores)
        ]
        places = functional.pad(kept, (0, spare), value=-1)[None]
        yield from zip(results, [*padded, places, [len(kept)]], strict=True)


def recurrent_cases(x, _):
    steps, given = mb.reshape(x=x, shape=[16, 2, 6]), TX.reshape(16, 2, 6)
    torch.manual_seed(0)

    def weights(layer, order, suffix=""):
        """W, R and their biases, with PyTorch's gates in Core ML's order."""
        names = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        gates = [getattr(layer, f"{name}_l0{suffix}").chunk(len(order)) for name in names]
        return [torch.cat([parts[k] for k in order]).detach().numpy() for parts in gates]

    start = normal(1, 2, 3)
    layer = torch.nn.RNN(6, 3)
    w, r, b, rb = weights(layer, [0])
    y, h = layer(given.flip(0), torch.tensor(start))
    results = mb.rnn(
        x=steps,
        initial_h=start[0],
        weight_ih=w,
        weight_hh=r,
        bias=b + rb,
        direction="reverse",
        output_sequence=True,
    )
    yield from zip(results, [y, h[0]], strict=True)

    layer = torch.nn.GRU(6, 3)
    w, r, b, rb = weights(layer, [0, 2, 1])
    _, h = layer(given, torch.tensor(start))
    results = mb.gru(
        x=steps,
        initial_h=start[0],
        weight_ih=w,
        weight_hh=r,
        bias=rb,
        input_bias=b,
        reset_after=True,
    )
    yield from zip(results, [h, h[0]], strict=True)

    layer, both = torch.nn.LSTM(6, 3, bidirectional=True), {}
    for ours, theirs in (("", ""), ("_back", "_reverse")):
        w, r, b, rb = weights(layer, [0, 1, 3, 2], theirs)
        both |= {f"weight_ih{ours}": w, f"weight_hh{ours}": r, f"bias{ours}": b + rb}
    h, c = normal(2, 2, 3), normal(2, 2, 3, seed=1)
    y, last = layer(given, (torch.tensor(h), torch.tensor(c)))
    results = mb.lstm(
        x=steps,
        initial_h=np.hstack(h),
        initial_c=np.hstack(c),
        direction="bidirectional",
        output_sequence=True,
        **both,
    )
    yield from zip(results, [y, *(torch.hstack([*state]) for state in last)], strict=True)


def control_cases(x, _):
    rows, given = mb.reshape(x=x, shape=[4, 48]), X.reshape(4, 48)

    def step(i, items):
        row = mb.gather(x=rows, indices=i)
        is_early = mb.less(x=i, y=2)
        value = mb.cond(
            pred=is_early, _true_fn=lambda: mb.abs(x=row), _false_fn=lambda: mb.square(x=row)
        )
        return mb.add(x=i, y=1), mb.list_write(ls=items, index=i, value=value)

    empty = mb.make_list(init_length=4, elem_shape=(48,), dynamic_length=False)
    _, items = mb.while_loop(_cond=lambda i, _: mb.less(x=i, y=4), _body=step, loop_vars=(0, empty))
    yield mb.list_gather(ls=items, indices=[3, 0]), [given[3] ** 2, abs(given[0])]
    items = mb.list_scatter(ls=items, indices=[1], value=normal(1, 48))
    yield mb.list_read(ls=items, index=1), normal(48)
    yield mb.list_length(ls=items), 4


def decompressed(weights):
    """A case that reads the weights, with what coremltools makes of them."""
    value = weights.op.materialized_val_inference()
    return mb.identity(x=weights), value


def old_weight_cases(*_):
    for bits in (1, 2, 4, 6, 8):
        indices = codes("uint8", (15 * bits + 7) // 8)
        yield decompressed(
            mb.constexpr_lut_to_dense(indices=indices, lut=normal(2**bits), shape=np.uint32([3, 5]))
        )
    yield decompressed(
        mb.constexpr_affine_dequantize(
            quantized_data=codes("int8", 3, 5), zero_point=codes("int8", 5), scale=normal(5), axis=1
        )
    )
    yield decompressed(
        mb.constexpr_sparse_to_dense(
            nonzero_data=normal(6), mask=np.uint8([0xB1, 0x22]), shape=np.uint32([3, 5])
        )
    )
    yield decompressed(mb.constexpr_cast(source_val=np.float16(normal(12)), output_dtype="fp32"))


def weight_cases(*_):
    for name in ("int4", "uint4", "int8"):
        yield decompressed(
            mb.constexpr_blockwise_shift_scale(
                data=codes(name, 3, 8), scale=normal(3, 2), offset=codes(name, 3, 2)
            )
        )
    for bits in (1, 2, 3, 4, 6, 8):
        yield decompressed(
            mb.constexpr_lut_to_dense(
                indices=codes(f"uint{bits}", 4, 5), lut=normal(2, 1, 2**bits, 1)
            )
        )
    yield decompressed(
        mb.constexpr_lut_to_dense(
            indices=codes("uint2", 4, 6), lut=normal(1, 2, 4, 3), vector_axis=1
        )
    )
    mask = codes("uint1", 4, 6)
    count = int(mask.sum())
    for new_mask, data in (
        mb.constexpr_lut_to_sparse(
            indices_mask=mask,
            indices_nonzero_data=codes("uint2", count),
            lut=normal(2, 1, 4, 2),
            vector_axis=0,
        ),
        mb.constexpr_sparse_blockwise_shift_scale(
            data_mask=mask, nonzero_data=codes("int4", count), scale=normal(4, 2)
        ),
    ):
        mask_value, data_value = data.op.materialized_val_inference()
        expected = np.zeros(mask_value.shape)
        expected[mask_value != 0] = data_value
        yield (
            mb.identity(x=mb.constexpr_sparse_to_dense(nonzero_data=data, mask=new_mask)),
            expected,
        )


def save(name, program, target, inputs, outputs, **options):
    model = ct.convert(
        program,
        compute_precision=ct.precision.FLOAT32,
        minimum_deployment_target=target,
        pass_pipeline=ct.PassPipeline.EMPTY,  # which keeps each op as it is written
        skip_model_load=True,
        **options,
    )
    model.save(str(FOLDER / f"{name}.mlpackage"))
    numbered = {f"output_{index}": value for index, value in enumerate(outputs)}
    np.savez_compressed(FOLDER / f"{name}.npz", **inputs, **numbered)


def make_cases(name, target, *groups):
    outputs = []

    @mb.program(
        [mb.TensorSpec(X.shape), mb.TensorSpec(IDS.shape, types.int32)], opset_version=target
    )
    def program(x, ids):
        cases = [case for group in groups for case in group(x, ids)]
        results = [
            y if y.dtype in (types.fp32, types.int32) else mb.cast(x=y, dtype="int32")
            for y, _ in cases
        ]
        for y, (_, value) in zip(results, cases, strict=True):
            value = value.detach().numpy() if torch.is_tensor(value) else value
            outputs.append(np.asarray(value, types.nptype_from_builtin(y.dtype)))
        return results

    save(name, program, target, {"x": X, "ids": IDS}, outputs)


def make_classifier():
    @mb.program([mb.TensorSpec((1, 3))])
    def program(x):
        return mb.softmax(x=x)

    x, labels = np.float32([[1, 3, 2]]), ct.ClassifierConfig(["cat", "dog", "émeu"])
    outputs = [np.array("dog"), torch.tensor(x).softmax(1).numpy()]
    save("coreml_classifier", program, ct.target.iOS15, {"x": x}, outputs, classifier_config=labels)


def make_state():
    """Gives a total before and after it adds x."""

    @mb.program(
        [mb.TensorSpec((2,), types.fp16), mb.StateTensorSpec((2,), types.fp16)],
        opset_version=ct.target.iOS18,
    )
    def program(x, total):
        before = mb.read_state(input=total)
        after = mb.coreml_update_state(state=total, value=mb.add(x=before, y=x))
        return mb.identity(x=before), mb.identity(x=after)

    x = np.float16([1, 2])
    save("coreml_state", program, ct.target.iOS18, {"x": x}, [0 * x, x])


def main():
    new = (
        inferred_cases,
        indexing_cases,
        layout_cases,
        image_cases,
        recurrent_cases,
        control_cases,
    )
    make_cases("coreml_ops", ct.target.iOS18, *new, weight_cases)
    make_cases("coreml_old_ops", ct.target.iOS16, old_weight_cases, image_cases, suppression_cases)
    make_classifier()
    make_state()


if __name__ == "__main__":
    main()
