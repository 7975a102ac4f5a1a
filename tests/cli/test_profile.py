"""What a profile counts and says. No test here depends on how fast anything is."""

import json
import os
import re
import signal
import subprocess
import time

import numpy as np
import onnx
import pytest
from commands import model_of, value
from onnx import helper


def profile(shell, *arguments):
    report = shell.run("bench", *arguments, "--profile", "--json", "--seconds=0").stdout
    return json.loads(report)["profile"]


def amount(row, rate):
    return pytest.approx(1e6 * row["ms"] * row[rate], rel=0.01)


def with_a_lookup_a_product_and_a_border():
    nodes = [
        helper.make_node("Gather", ["table", "ids"], ["rows"], name="lookup"),
        helper.make_node("MatMul", ["rows", "w"], ["product"], name="dense"),
        helper.make_node("Pad", ["product", "pads"], ["y"], name="border"),
        helper.make_node("Transpose", ["x"], ["z"], name="turn"),
    ]
    random = np.random.default_rng(0)
    constants = {
        "table": random.standard_normal((4096, 64), np.float32),
        "w": random.standard_normal((64, 192), np.float32),
        "pads": np.int64([1, 0, 1, 0]),
    }
    inputs = [value("ids", [32], onnx.TensorProto.INT64), value("x", [64, 64])]
    return model_of(nodes, inputs, ["y", "z"], constants)


def test_work_is_what_a_kernel_touches(shell):
    rows = profile(shell, shell.save(with_a_lookup_a_product_and_a_border()), "--disable=rows")
    by_op = {row["op"]: row for row in rows}
    assert by_op["onnx.Gather"]["weight_bytes"] == 32 * 64 * 4
    assert by_op["onnx.MatMul"]["weight_bytes"] == 64 * 192 * 4
    assert amount(by_op["onnx.MatMul"], "gflops") == 2 * 32 * 64 * 192
    assert amount(by_op["padding"], "gbytes") == 2 * 192 * 4
    assert amount(by_op["copy"], "gbytes") == 2 * 64 * 64 * 4


def test_a_border_is_no_arithmetic(shell):
    nodes = [helper.make_node("Pad", ["x", "pads"], ["y"])]
    model = model_of(nodes, [value("x", [30, 40])], ["y"], {"pads": np.int64([1, 2, 1, 2])})
    (row,) = profile(shell, shell.save(model))
    assert (row["op"], row["gflops"]) == ("padding", 0)


def test_the_dump_and_the_profile_use_the_same_words(shell):
    model = shell.save(with_a_lookup_a_product_and_a_border())
    facts = r"^  (?:computes|shapes|method|layout) .*"
    timed = shell.run("bench", model, "--profile", "--seconds=0").stdout
    for text in (shell.run("dump", model).stdout, shell.run("dump", model, "--profile").stdout):
        assert set(re.findall(facts, text, re.M)) >= set(re.findall(facts, timed, re.M)) != set()
    assert (
        "in short   The slowest is kernel" in timed and "in short   The slowest is kernel" in text
    )


def test_a_step_reads_the_rows_that_are_held(shell):
    nodes = [
        helper.make_node("Concat", ["past", "x"], ["present"], axis=0),
        helper.make_node("MatMul", ["mask", "present"], ["y"], name="attend"),
    ]
    inputs = [value("x", ["new", 64]), value("mask", ["total"]), value("past", ["held", 64])]
    outputs = [value("y", [64]), value("present", ["total", 64])]
    model = model_of(nodes, inputs, ["y", "present"])
    model.graph.ClearField("output")
    model.graph.output.extend(outputs)
    flags = [shell.save(model), "--state=past=present", "--held=200"]
    by_op = {row["op"]: row for row in profile(shell, *flags)}
    assert amount(by_op["onnx.MatMul"], "gflops") == 2 * 201 * 64
    assert amount(by_op["copy"], "gbytes") == 2 * 64 * 4
    assert "a copy into the state" in shell.run("dump", *flags).stdout


def test_a_disturbed_measurement_says_so(shell, fusec):
    model = shell.save(with_a_lookup_a_product_and_a_border())
    command = [fusec, "bench", model, "--engine=eval", "--seconds=0.3"]
    with subprocess.Popen(command, cwd=shell.folder, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None:  # it runs for a fifth of the time
            for stop, seconds in (signal.SIGSTOP, 0.02), (signal.SIGCONT, 0.005):
                os.kill(process.pid, stop)
                time.sleep(seconds)
        assert "\nnoisy      Other work" in process.stdout.read()
