"""Helpers for tests that use the command line as a user does."""

import os
import subprocess

import onnx
from onnx import TensorProto, helper, numpy_helper


def succeed(*command, env=None, text=True, timeout=1500, **options):
    """Return what another program prints. `env` is added to the environment."""
    process = subprocess.run(
        list(map(str, command)),
        env=os.environ | (env or {}),
        capture_output=True,
        timeout=timeout,
        **options,
    )
    assert process.returncode == 0, (process.stdout + process.stderr).decode(errors="replace")
    return process.stdout.decode() if text else process.stdout


class Shell:
    """Runs fusec in a folder of the test's own."""

    def __init__(self, fusec, folder):
        self.fusec, self.folder = fusec, folder

    def run(self, *arguments, status=0, env=None, **options):
        process = subprocess.run(
            [self.fusec, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=120,
            **options,
        )
        assert process.returncode == status, process.stdout + process.stderr
        return process

    def fails(self, *arguments, status=1, **options):
        """Return the message of a command that must fail and leave the folder as it was."""
        before = self.contents()
        process = self.run(*arguments, status=status, **options)
        assert self.contents() == before
        assert not process.stdout
        return process.stderr

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def save(self, model, name="model.onnx"):
        onnx.save(model, self.folder / name)
        return name


def value(name, shape, element=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, element, shape)


def model_of(nodes, inputs, outputs=("y",), constants=None, opset=21):
    """Make a model that declares nothing of its outputs but their names."""
    tensors = [
        array if isinstance(array, TensorProto) else numpy_helper.from_array(array, name)
        for name, array in (constants or {}).items()
    ]
    results = [onnx.ValueInfoProto(name=name) for name in outputs]
    graph = helper.make_graph(nodes, "model", inputs, results, tensors)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)])


def one_node(op, inputs, constants=None, opset=21, **attributes):
    names = [*(given.name for given in inputs), *(constants or {})]
    node = helper.make_node(op, names, ["y"], name="only", **attributes)
    return model_of([node], inputs, constants=constants, opset=opset)
