"""Writes the first inputs of each fuzzer, from the project's own files.

Usage: fuzz_seeds.py BUILD_FOLDER OUTPUT_FOLDER
"""

import io
import json
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import yaml
from graphs import make_model, new_graph
from netdefs import operator, save_nets
from onnx import TensorProto, helper, numpy_helper
from regression_cases import CASES

ROOT = Path(__file__).parents[2]
FORMATS = ROOT / "tests/formats/files"
SEPARATOR = b"\n--next file--\n"
LONGEST = 40_000  # bytes; a larger seed is mostly weights


def joined(*paths):
    return SEPARATOR.join(path.read_bytes() for path in paths if path.exists())


def onnx_models():
    for build in CASES:
        graph = new_graph(build.__name__)
        build(graph)
        model = make_model(graph, [onnx.ValueInfoProto(name=name) for name in graph.outputs])
        if model.ByteSize() < LONGEST // 4:
            yield build.__name__, model, graph.external_data


def onnx_seeds(_, scratch):
    for name, model, is_external in onnx_models():
        (scratch / "weights.bin").unlink(missing_ok=True)
        external = {"save_as_external_data": is_external, "location": "weights.bin"}
        onnx.save_model(model, scratch / "model.onnx", size_threshold=0, **external)
        yield name, joined(scratch / "model.onnx", scratch / "weights.bin")
    values = numpy_helper.from_array(np.float32([1, 2]))
    for indices in np.int64([1, 4]), np.int64([[0, 1], [1, 1]]):
        sparse = helper.make_sparse_tensor(values, numpy_helper.from_array(indices), [2, 3])
        node = helper.make_node("Constant", [], ["y"], sparse_value=sparse)
        graph = helper.make_graph([node], "g", [], [onnx.ValueInfoProto(name="y")])
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)])
        yield f"sparse{indices.ndim}", model.SerializeToString()


def caffe2_seeds(_, scratch):
    """The harness gives each input the shape [1, 2, 4, 4]."""
    ones = {"w": np.ones((2, 2, 1, 1), "f4"), "b": np.ones(2, "f4"), "m": np.ones((2, 32), "f4")}
    fills = {name: np.ones(2, name) for name in ("f8", "i2", "i4", "i8", "bool", "u1")}
    nets = {
        "conv": [operator("Conv", "x w b", "y", kernel=1, pad=1), operator("Relu", "y", "y")],
        "int8": [
            operator("Int8GivenTensorFill", "", "q", shape=[2], values=b"ab", Y_scale=0.5),
            operator("Int8Dequantize", "q", "y"),
        ],
        "dense": [operator("FC", "x m b", "y"), operator("Softmax", "y", "x", order="NCHW")],
        "pool": [operator("MaxPool", "x", "y", kernels=[2, 2], strides=[1, 2], order="NCHW")],
        "norm": [operator("SpatialBN", "x b b b b", "y", is_test=1, epsilon=0.5)],
        "views": [
            operator("Concat", "x x", "y dims", axis=1),
            operator("Reshape", "y", "y old", shape=[0, -1]),
            operator("Transpose", "y", "z", axes=[1, 0]),
        ],
        "fills": [operator("BatchGather", "x i4", "y"), operator("Add", "f8 f8", "z")],
    }
    for name, operators in nets.items():
        ends = {"inputs": ["x"], "outputs": ["y"]} if name in ("conv", "views") else {}
        save_nets(scratch, operators, weights=fills if name == "fills" else ones, **ends)
        yield name, joined(scratch / "predict_net.pb", scratch / "init_net.pb")


def coreml_seeds(*_):
    for package in FORMATS.glob("*.mlpackage"):
        data = package / "Data/com.apple.CoreML"
        parts = package / "Manifest.json", data / "model.mlmodel", data / "weights/weight.bin"
        yield package.stem, joined(*parts)


def tensorflow_seeds(*_):
    for path in FORMATS.glob("*.pb"):
        yield path.stem, path.read_bytes()


def tflite_seeds(*_):
    for path in (ROOT / "tests/formats/tflite/files").glob("*.tflite"):
        yield path.stem, path.read_bytes()


def npz_seeds(*_):
    for save in (np.savez, np.savez_compressed):
        file = io.BytesIO()
        save(file, np.zeros((2, 3), ">f4"), mask=np.ones(70, bool))
        yield save.__name__, file.getvalue()


def tensor_seeds(*_):
    for number, dtype in enumerate(["?", "<i2", ">u8", "<f2", ">f4", "<c8", "V2"]):
        file, array = io.BytesIO(), np.zeros((2, 3), dtype, order="CF"[number % 2])
        np.lib.format.write_array(file, array, (1 + number % 3, 0))
        yield f"npy{number}", file.getvalue()
    for name, element in TensorProto.DataType.items():
        if name not in ("UNDEFINED", "STRING"):
            array = np.ones(3, helper.tensor_dtype_to_np_dtype(element))
            yield f"{name}_raw", b"t" + numpy_helper.from_array(array).SerializeToString()
            yield name, b"t" + helper.make_tensor("x", element, [3], array).SerializeToString()
    yield "STRING", b"t" + numpy_helper.from_array(np.array(["é", ""], object)).SerializeToString()
    for dtype in "S3", "<U3", ">U3":
        np.save(file := io.BytesIO(), np.array(["ab", ""], dtype))
        yield f"npy_{dtype.replace('<', '').replace('>', 'big_')}", file.getvalue()
    arrays = [np.float32([1, 2]), np.float32([[3]])]
    yield "sequence", b"s" + numpy_helper.from_list(arrays).SerializeToString()
    yield "optional", b"o" + numpy_helper.from_optional(arrays).SerializeToString()


def built_in_ops():
    for path in sorted(ROOT.glob("schemas/*/*.yaml")):
        file = yaml.load(path.read_text(), yaml.CBaseLoader)
        for op in file["ops"]:
            yield file, op


class BlockDumper(yaml.CSafeDumper):
    """Writes a body as people do, so that a mutation changes one line of it."""

    def represent_text(self, text):
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else "")


BlockDumper.add_representer(str, BlockDumper.represent_text)


def schema_seeds(*_):
    """A file for each built-in op, in a dialect of its own so that it replaces none."""
    for number, (file, op) in enumerate(built_in_ops()):
        if "examples" in op:
            op = {key: value for key, value in op.items() if key not in ("doc", "internal")}
            op["examples"] = op["examples"][:2]
            seed = {"version": 1, "dialect": "own", "ops": [op]}
            text = yaml.dump(seed, Dumper=BlockDumper, sort_keys=False, width=1000)
            yield f"{file['dialect']}.{op['op']}_{number}", text.encode()
    yield "aliases", (ROOT / "schemas/ai.onnx.preview.training/optimisers.yaml").read_bytes()


def fuse_seeds(build, scratch):
    for path in ROOT.glob("examples/*/*.fuse"):
        yield path.stem, path.read_bytes()
    for name, model, _ in onnx_models():
        onnx.save_model(model, scratch / "model.onnx")
        axes = [axis for value in model.graph.input for axis in value.type.tensor_type.shape.dim]
        dims = {f"--dim={axis.dim_param}=1..8" for axis in axes if axis.dim_param}
        for stage in "graph", "core":
            (scratch / "model.fuse.data").unlink(missing_ok=True)
            command = [build / "fusec", "dump", "model.onnx", "--stage", stage, *dims]
            subprocess.run([*command, "-o", "model.fuse"], cwd=scratch, check=True)
            yield f"{name}_{stage}", joined(scratch / "model.fuse", scratch / "model.fuse.data")


def weights_seeds(build, _):
    parts = b"fusec constants 1\n", struct.pack("<2q", 4, -1), struct.pack("<e", 1), b"\1\0\1"
    constants = b"".join(part.ljust(64, b"\0") for part in parts)
    yield "layer", (build / "generated/fuzz_layer.weights").read_bytes() + SEPARATOR + constants


SEEDS = {
    "onnx": onnx_seeds,
    "caffe2": caffe2_seeds,
    "coreml": coreml_seeds,
    "tensorflow": tensorflow_seeds,
    "tflite": tflite_seeds,
    "tensor": tensor_seeds,
    "npz": npz_seeds,
    "schema": schema_seeds,
    "fuse": fuse_seeds,
    "weights": weights_seeds,
}


def write_seeds(name, build, folder):
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for seed, contents in SEEDS[name](build.absolute(), Path(scratch)):
            if len(contents) < LONGEST:
                (folder / seed).write_bytes(contents)


def dictionary():
    """Names that are looked up by their hash, where a fuzzer cannot see what would match."""
    words = {"9223372036854775807", "4611686018427387904", "1073741823", "\n    ", " -> "}
    for file, op in built_in_ops():
        words |= {op["op"], f"{file['dialect']}.{op['op']}("}
        words |= set(re.findall(r"[a-z_]{2,}[(=:]?", op.get("sig", "") + op.get("body", "")))
    lines = (json.dumps(word).replace("\\n", "\\x0a") for word in sorted(words))
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    build_folder, output = map(Path, sys.argv[1:])
    for fuzzer in SEEDS:
        write_seeds(fuzzer, build_folder, output / fuzzer)
    (output / "words.txt").write_text(dictionary())
