"""Models and inputs as users give them: through pipes, in archives, or the wrong file."""

import bz2
import gzip
import io
import lzma
import os
import pickle
import re
import socket
import subprocess
import zipfile
from pathlib import Path
from threading import Thread

import numpy as np
import onnx
import onnxruntime
import pytest
from commands import model_of, one_node, value
from netdefs import operator, save_nets
from onnx import TensorProto, helper

FORMATS = Path(__file__).parent / "files"
A, B = np.float32([[9, 8, 7], [6, 5, 4]]), np.float32([[1, 2, 3], [0, 1, 2]])
SUBTRACT = one_node("Sub", [value("a", [2, 3]), value("in/b:0", [2, 3])])
BINARY = SUBTRACT.SerializeToString()


def written(save, *arguments, **options):
    file = io.BytesIO()
    save(file, *arguments, **options)
    return file.getvalue()


def write_member(file, name, content):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, content)


def result(shell):
    return np.load(shell.folder / "output_0.npy")


WRONG_FILES = {
    "empty": (b"", "empty"),
    "gzip": (gzip.compress(BINARY), "gunzip"),
    "bzip2": (bz2.compress(BINARY), "bunzip2"),
    "xz": (lzma.compress(BINARY), "unxz"),
    "page": (b"\n\n\n<!DOCTYPE html>\n<html lang='en'>", "HTML"),
    "saved page": (b"\xef\xbb\xbf\r\n<HTML><BODY>", "HTML"),
    "pointer": (b"version https://git-lfs.github.com/spec/v1\r\n", "git lfs pull"),
    "zip": (written(write_member, "model.onnx", BINARY), "zip archive"),
    "cut zip": (written(write_member, "net/data/weights", BINARY)[:-30], "cut short"),
    "keras": (written(write_member, "metadata.json", '{"keras_version": "3"}'), "load_model"),
    "checkpoint": (written(write_member, "net/data.pkl", ""), "torch.export.save"),
    "old checkpoint": (pickle.dumps(0x1950A86A20F9469CFC6C, 2), "torch.export.save"),
    "npz": (written(np.savez_compressed, a=A), ".npz archive"),
    "npy": (written(np.save, A), "after -i"),
    "settings": (b'{"hidden_size": 768}', "JSON, and not a model"),
}


@pytest.mark.parametrize("kind", WRONG_FILES)
def test_a_wrong_file_is_named_whatever_its_extension(shell, kind):
    content, words = WRONG_FILES[kind]
    for name in ("m.onnx", "m.pb", "m.mlmodel", "m"):
        (shell.folder / name).write_bytes(content)
        message = shell.fails("compile", name, "-o", "net")
        assert f"{name}: " in message and words in message


def test_a_saved_model_is_named(shell):
    (shell.folder / "net").mkdir()
    (shell.folder / "net/saved_model.pb").write_bytes(b"\x08\x01\x12\x00")
    for path in ("net", "net/", "net/saved_model.pb"):
        assert "tf.saved_model.load" in shell.fails("dump", path)


@pytest.mark.parametrize("kind", ["empty", "gzip", "page", "pointer"])
def test_a_wrong_input_is_named(shell, kind):
    content, words = WRONG_FILES[kind]
    (shell.folder / "a.npy").write_bytes(content)
    assert words in shell.fails("run", shell.save(SUBTRACT), "-i", "a.npy")


def test_the_format_of_onnx_runtime_is_named(shell):
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = str(shell.folder / "m.ort")
    model = onnx.load_from_string(BINARY)
    model.ir_version = 10
    onnxruntime.InferenceSession(model.SerializeToString(), options)
    assert "ONNX Runtime's .ort format" in shell.fails("compile", "m.ort", "-o", "net")


@pytest.mark.filterwarnings("ignore:The onnxtxt format")
@pytest.mark.parametrize("form", ["textproto", "json", "onnxtxt"])
@pytest.mark.parametrize("name", ["m.onnx", "m.pbtxt"])
def test_the_command_given_for_onnx_as_text_works(shell, form, name):
    onnx.save(SUBTRACT, shell.folder / name, form)
    command = shell.fails("compile", name, "-o", "net").splitlines()[-1]
    code = command.split('"')[1].replace("IN", str(shell.folder / name))
    exec(code.replace("OUT", str(shell.folder / "converted")))
    assert "a" in shell.run("dump", "converted.onnx", "--stage", "graph").stdout


def feed(shell, content, *arguments):
    command = [shell.fusec, *arguments]
    return subprocess.run(command, input=content, cwd=shell.folder, capture_output=True, timeout=60)


@pytest.mark.parametrize("name", ["-", "/dev/stdin", "/dev/fd/0"])
def test_each_piped_model_has_its_own_cache_entry(shell, name):
    x = np.ones(50000, np.float32)  # so that the model is more than a pipe holds
    np.save(shell.folder / "x.npy", x)
    for last in (2, 3):
        weights = np.append(x[1:], np.float32(last))
        model = one_node("Mul", [value("x", x.shape)], {"w": weights}).SerializeToString()
        process = feed(shell, model, "run", name, "-i", "x.npy", "-o", ".")
        assert process.returncode == 0, process.stderr
        np.testing.assert_array_equal(result(shell), weights)


@pytest.mark.parametrize("command", ["verify -", "dump -", "compile - -o net"])
def test_other_commands_read_a_pipe(shell, command):
    process = feed(shell, BINARY, *command.split())
    assert process.returncode == 0, process.stdout + process.stderr


def test_a_piped_model_is_told_by_its_contents(shell):
    for path in (min(FORMATS.glob("*.pb")), min(FORMATS.parents[2].glob("examples/*/*.fuse"))):
        piped = feed(shell, path.read_bytes(), "dump", "-", "--stage", "graph")
        saved = shell.run("dump", path, "--stage", "graph")
        assert piped.returncode == 0, piped.stderr
        assert len(piped.stdout.splitlines()) == len(saved.stdout.splitlines())


def test_a_named_pipe_waits_for_its_writer(shell):
    os.mkfifo(shell.folder / "m.onnx")
    with subprocess.Popen([shell.fusec, "verify", "m.onnx"], cwd=shell.folder) as process:
        # Opening a pipe waits for its reader, which never comes if fusec has failed.
        Thread(target=(shell.folder / "m.onnx").write_bytes, args=[BINARY], daemon=True).start()
        assert process.wait(60) == 0


def test_standard_input_may_be_a_socket(shell):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(BINARY)
        ours.shutdown(socket.SHUT_WR)
        assert "Sub" in shell.run("dump", "-", "--stage", "graph", stdin=theirs).stdout


def test_a_pipe_that_ends_early(shell):
    assert b"empty" in feed(shell, b"", "dump", "-").stderr
    assert b"cut short" in feed(shell, BINARY[:-20], "dump", "-").stderr


@pytest.mark.full
def test_a_pipe_that_never_ends(shell):
    with subprocess.Popen(["cat", "/dev/zero"], stdout=subprocess.PIPE) as source:
        assert "up to 2 GiB" in shell.fails("dump", "-", stdin=source.stdout)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize(
    "unnamed, named, words",
    [
        ([], {"in/b:0": B, "a": np.asfortranarray(A).astype(">f4")}, "d.npz"),
        ([A, B], {}, "d.npz"),
        ([B], {"a": A}, "d.npz"),
        ([], {"a": A}, "b.npy d.npz"),
        ([], {"labels": B, "a": A}, "a=d.npz b.npy"),
        ([], {"image": A}, "a=d.npz b.npy"),
        ([A, B], {}, "/dev/stdin"),
    ],
)
def test_inputs_from_an_archive(shell, save, unnamed, named, words):
    archive = written(save, *unnamed, **named)
    (shell.folder / "d.npz").write_bytes(archive)
    np.save(shell.folder / "b.npy", B)
    flags = ["--engine", "eval", "-o", ".", "-i", *words.split()]
    process = feed(shell, archive, "run", shell.save(SUBTRACT), *flags)
    assert process.returncode == 0, process.stderr
    np.testing.assert_array_equal(result(shell), A - B)


def test_a_sequence_from_an_archive(shell):
    items = helper.make_tensor_sequence_value_info("s", TensorProto.FLOAT, None)
    model = model_of([helper.make_node("ConcatFromSequence", ["s"], ["y"], axis=0)], [items])
    arrays = [A + k for k in range(12)]
    np.savez(shell.folder / "d.npz", *arrays)
    shell.run("run", shell.save(model), "--engine", "eval", "-o", ".", "-i", "s=d.npz")
    np.testing.assert_array_equal(result(shell), np.concatenate(arrays))


def test_an_archive_overrides_the_fills_of_caffe2(shell):
    nets = save_nets(shell.folder, [operator("Sub", "a b", "y")], weights={"a": A, "b": A})
    np.savez(shell.folder / "d.npz", b=B)
    shell.run("run", *nets, "--engine", "eval", "-o", ".", "-i", "d.npz")
    np.testing.assert_array_equal(result(shell), A - B)


BOTH = written(np.savez, A, B)
BAD_ARCHIVES = {
    "cut": (BOTH[:-30], "", "d.npz: .*cut short"),
    "changed": (BOTH.replace(A.tobytes(), B.tobytes()), "", "d.npz: .*damaged"),
    "no arrays": (written(np.savez), "", "d.npz: .*no arrays"),
    "no npz": (written(write_member, "model.onnx", BINARY), "", "d.npz: .*model.onnx"),
    "objects": (written(np.savez, a=np.array([{}])), "", "d.npz: array 'a': .*objects"),
    "other name": (written(np.savez, A, B, labels=B), "", "labels"),
    "too many": (written(np.savez, A, B, B), "", "array 'arr_2': .*no input left"),
    "which": (BOTH, "a=", "none of its 2 arrays is called 'a'"),
}


@pytest.mark.parametrize("kind", BAD_ARCHIVES)
def test_a_bad_archive(shell, kind):
    content, name, pattern = BAD_ARCHIVES[kind]
    (shell.folder / "d.npz").write_bytes(content)
    assert re.search(pattern, shell.fails("run", shell.save(SUBTRACT), "-i", f"{name}d.npz"))
