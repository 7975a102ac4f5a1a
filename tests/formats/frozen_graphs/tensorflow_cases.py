"""Uses of tf.math, tf.nn, tf.image and control flow, each a function of X.

To write the files that the light tests read (needs requirements-full.txt):
PYTHONPATH=.:build/python python tests/formats/frozen_graphs/tensorflow_cases.py
"""

import numpy as np
import tensorflow as tf
from frozen_files import FILES, save_case

from bench.converted_models import normal

X = normal(2, 6, 5, 3)
BOXES = np.float32([[0, 0, 1, 1], [0.1, 0.2, 0.9, 1.3], [0.8, 0.7, 0.1, 0.05], [0, 0.1, 1, 1]])
FILTERS = normal(2, 3, 2, 1, 2, seed=1)


def whole(x):
    return tf.cast(x * 9, tf.int32)


def nonzero(x):
    return whole(tf.reverse(x, [1])) * 2 + 1


def with_zeros(x):
    return tf.nn.relu(tf.reverse(x, [1]))


def each(module, names, *arguments):
    return [getattr(module, name)(*arguments) for name in names.split()]


def unary(x):
    names = "sin cos tan atan sinh cosh asinh expm1 sign round rint softsign is_inf log_sigmoid"
    return [
        *each(tf.math, names, x),
        *each(tf.math, "asin acos atanh log1p", tf.tanh(x) * 0.9),
        *each(tf.math, "acosh lgamma", tf.abs(x) + 1),
        *each(tf.math, "round rint", tf.floor(x * 4) / 2),
        tf.math.lgamma(x * 4),
        tf.math.is_inf(1 / with_zeros(x)),
        tf.sign(whole(x)),
        tf.nn.selu(x),
        tf.nn.l2_loss(x),
        tf.ones_like(x),
        tf.raw_ops.OnesLike(x=x),
        tf.raw_ops.Inv(x=x),
        tf.raw_ops.ClipByValue(t=x, clip_value_min=-0.5, clip_value_max=1.0),
        tf.ensure_shape(x, [2, None, 5, 3]),
        tf.math.reduce_euclidean_norm(x, [1, -1]),
    ]


def binary(x):
    return [
        *each(tf.math, "atan2 floormod floordiv", x, tf.reverse(x, [1])),
        *each(tf.math, "floormod floordiv", whole(x), nonzero(x)),
        *each(tf, "truncatediv truncatemod", whole(x), nonzero(x)),
        *each(tf.math, "xlogy xlog1py xdivy", with_zeros(x), with_zeros(x) * tf.abs(x)),
        *each(tf.bitwise, "bitwise_and bitwise_or bitwise_xor", whole(x), nonzero(x)),
        *each(tf.bitwise, "left_shift right_shift", whole(x), nonzero(x)),
        tf.bitwise.invert(whole(x)),
        tf.raw_ops.Div(x=whole(x), y=nonzero(x)),
        tf.raw_ops.Mod(x=whole(x), y=nonzero(x)),
        tf.math.divide_no_nan(x, with_zeros(x)),
        tf.math.multiply_no_nan(1 / with_zeros(x), with_zeros(x)),
        tf.pow(whole(x), 3),
        tf.truncatediv(x, 0.3),
    ]


def indexing(x):
    rows = tf.reshape(x, [12, 15])
    places, updates = [[1], [7], [3]], rows[:3] * 2
    scatters = " ".join(f"tensor_scatter_nd_{how}" for how in ("update", "sub", "min", "max"))
    return [
        *each(tf, scatters, rows, places, updates),
        *each(tf.math, "segment_sum segment_mean segment_min segment_prod", rows[:4], [0, 0, 2, 2]),
        *tf.math.top_k(rows, 2, index_type=tf.int64),
        tf.gather(x, [[1, 0], [4, 4]], axis=2, batch_dims=1),
        tf.gather(x, [[1, 0], [4, 4]], axis=1, batch_dims=-1),
        tf.where(x > 1),
        tf.boolean_mask(rows, rows[:, 0] > 0),
        tf.roll(x, [2, -7, 1], [1, 2, 1]),
        tf.linalg.band_part(rows, 2, -1),
        tf.linalg.band_part(x, -1, 0),
        tf.reverse_sequence(x, [4, 0], 2, 0),
        tf.sort(rows),
        tf.raw_ops.Bucketize(input=tf.round(x), boundaries=[-1, 0, 0.5]),
        *(tf.searchsorted([-1.0, 0.0, 0.0], tf.round(rows[0]), side) for side in ("left", "right")),
        tf.math.bincount(tf.abs(whole(rows[0])), minlength=4, maxlength=9),
        tf.math.bincount(tf.abs(whole(rows)), rows, minlength=9, maxlength=9, axis=-1),
        *tf.shape_n([x, rows]),
        tf.broadcast_dynamic_shape(tf.shape(x), [6, 1, 1]),
    ]


def windows(x):
    volumes = x[..., None]
    return [
        tf.nn.conv3d(volumes, FILTERS, [1, 2, 1, 2, 1], "SAME"),
        tf.nn.conv3d_transpose(tf.stack([x, -x], -1), FILTERS, [2, 12, 5, 3, 1], [2, 1, 1], "SAME"),
        *each(tf.nn, "max_pool3d avg_pool3d", volumes, [2, 3, 2], [2, 1, 2], "SAME"),
        tf.nn.local_response_normalization(x, 1, 2.0, 0.3, 0.75),
        tf.nn.space_to_depth(x[:, :, :4], 2),
        tf.nn.depth_to_space(tf.concat([x, -x, x * x, x + 1], 3), 2),
        *each(
            tf.nn, "dilation2d erosion2d", x, X[0, :2, :3], [1, 2, 1, 1], "SAME", "NHWC", [1] * 4
        ),
        tf.image.extract_patches(x, [1, 2, 3, 1], [1, 2, 1, 1], [1, 1, 2, 1], "SAME"),
        tf.nn.softmax_cross_entropy_with_logits(tf.nn.softmax(-x), x),
        tf.nn.sparse_softmax_cross_entropy_with_logits(tf.argmin(x, -1), x),
    ]


def moved(x, kernel):
    motion = {"scale": [0.7, 1.3], "translation": [1.2, -0.9]}
    return tf.raw_ops.ScaleAndTranslate(images=x, size=[6, 7], kernel_type=kernel, **motion)


def resizing(x):
    methods = ("nearest", "bicubic", "area", "lanczos3", "lanczos5", "gaussian", "mitchellcubic")
    old = "resize_nearest_neighbor resize_bicubic resize_area"
    return [
        *(tf.image.resize(x, [13, 3], method) for method in methods),
        *(tf.image.resize(x, [4, 7], method, antialias=True) for method in ("bilinear", "bicubic")),
        *(moved(x, kernel) for kernel in ("box", "lanczos1")),
        *each(tf.compat.v1.image, old, x, [11, 4], True),
        *each(tf.compat.v1.image, old, x, [4, 7], False),
    ]


def images(x):
    colours = tf.sigmoid(x)
    return [
        *each(tf.image, "rgb_to_hsv hsv_to_rgb rgb_to_grayscale rgb_to_yuv rot90", colours),
        *each(tf.image, "adjust_hue adjust_saturation adjust_contrast adjust_gamma", colours, 0.7),
        *each(tf.image, "per_image_standardization sobel_edges total_variation", x),
        tf.image.adjust_hue(x, -0.3),
        tf.image.rgb_to_hsv(tf.round(colours)),
        tf.image.resize_with_crop_or_pad(x, 4, 7),
        tf.image.crop_and_resize(x, BOXES, [0, 1, 1, 0], [3, 4], extrapolation_value=9),
        tf.image.crop_and_resize(x, BOXES, [0, 1, 1, 0], [1, 3], "nearest"),
        tf.image.non_max_suppression(BOXES, x[0, :4, 0, 0], 3, 0.6),
    ]


def spectra(x):
    spectrum = tf.signal.rfft(tf.reshape(x, [12, 15]), [16])
    return [
        *each(tf.math, "real imag abs angle", spectrum + 0.5j),
        tf.math.imag(tf.math.conj(tf.complex(x, 2 * x))),
        tf.abs(tf.signal.stft(tf.reshape(x, [2, 90]), 12, 4, 12)),
    ]


@tf.function(experimental_attributes={"_noinline": True})
def halves(x):
    return [*tf.split(tf.sin(x), 2), tf.math.top_k(x, 2).indices]


def control_flow(x):
    def halve(count, y):
        return count + 1, tf.cond(count % 2 == 0, lambda: y / 2, lambda: y * 0.75)

    def is_large(_, y):
        return tf.reduce_max(y) > 0.1

    def collect(i, squares):
        return i + 1, squares.write(i, x[0, i] ** 2)

    empty = tf.TensorArray(tf.float32, 4)
    tf.debugging.assert_less(x, 9.0)
    return [
        *halves(x),
        tf.cond(x[0, 0, 0, 0] > 0, lambda: x + 1, lambda: x[:1]),
        tf.cond(x[0, 0, 0, 0] < 0, lambda: x + 1, lambda: x[:1]),
        *tf.while_loop(is_large, halve, [0, x]),
        tf.while_loop(lambda i, _: i < 3, collect, [0, empty])[1].stack(),
        tf.map_fn(tf.reduce_max, x),
        tf.function(tf.map_fn, autograph=False)(tf.sin, x[:0]),
        tf.raw_ops.TensorListLength(
            input_handle=tf.raw_ops.TensorListFromTensor(tensor=x, element_shape=-1)
        ),
        tf.scan(lambda total, row: total * 0.5 + row, x[0]),
    ]


FUNCTIONS = [unary, binary, indexing, windows, resizing, images, spectra, control_flow]

if __name__ == "__main__":
    for function in FUNCTIONS:
        save_case(FILES / f"{function.__name__}.pb", function, {"x": X})
