"""The dumps, the page in a real browser, passes that are turned off, and `verify --locate`."""

import itertools
import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import onnx
import pytest
from browser import Browser
from commands import model_of, value
from onnx import helper

from bench.cache import cached_folder
from bench.folders import run_unoptimised

NAMES = ["</script><script>alert(1)</script>", '"]; x -> y [a="', "*/ <!-- &lt; \\N {{data}} \\"]


def node(op, inputs, name, **attributes):
    return helper.make_node(op, inputs, [name], name=name, **attributes)


def weights(*shape):
    return np.random.default_rng(len(shape)).standard_normal(shape, np.float32) / shape[-1]


def dense():
    nodes = [
        node("Identity", ["x"], "same"),
        node("Relu", ["same"], "positive"),
        node("Neg", ["w"], "negated"),
        node("MatMul", ["positive", "negated"], "product"),
        node("Abs", ["product"], "y"),
    ]
    return model_of(nodes, [value("x", [4, 256])], constants={"w": weights(256, 8)})


def with_odd_names():
    nodes = [node("Softmax", [source], name) for source, name in itertools.pairwise(NAMES)]
    return model_of(nodes, [value(NAMES[0], [NAMES[0], 8])], NAMES[-1:])


def with_work_for_each_pass():
    nodes = [
        node("Neg", ["w"], "negated"),
        node("Conv", ["x", "negated"], "conv", pads=[1] * 4),
        node("Relu", ["conv"], "relu"),
        node("Concat", ["relu", "x"], "both", axis=1),
        node("Reshape", ["both", "shape"], "rows"),
        node("Softmax", ["rows"], "y"),
        node("DequantizeLinear", ["bytes", "scale"], "data"),
        node("DequantizeLinear", ["table", "scale"], "factors"),
        node("MatMul", ["data", "factors"], "z"),
        node("MatMul", ["half", "halves"], "h"),
        node("QuantizeLinear", ["x", "scale"], "q"),
        node("DequantizeLinear", ["codes", "scales"], "in_blocks", axis=0, block_size=32),
        node("MatMul", ["row", "in_blocks"], "b"),
        node("Gather", ["large", "ids"], "g"),
        node("Concat", ["past", "row"], "present", axis=0),
    ]
    random = np.random.default_rng(0)
    feeds = {
        "x": weights(1, 32, 16, 16),
        "bytes": random.integers(0, 256, (4, 16), np.uint8),
        "half": random.integers(0, 4, (16, 16)).astype(np.float16),
        "row": random.integers(-4, 4, (1, 64)).astype(np.float32),
        "ids": np.int64([5, 60000]),
        "past": weights(3, 64),
    }
    constants = {
        "w": weights(32, 32, 3, 3),
        "shape": np.int64([64, 256]),
        "scale": np.array(0.01, np.float32),
        "table": random.integers(-128, 128, (16, 16), np.int8),
        "halves": feeds["half"].T.copy(),
        "codes": random.integers(-128, 128, (64, 16), np.int8),
        "scales": random.integers(1, 8, (2, 16)).astype(np.float32) / 8,
        "large": random.integers(0, 256, (1 << 16, 64), np.uint8).astype(np.float32),  # all bf16
    }
    shapes = {name: array.shape for name, array in feeds.items()} | {"past": ["held", 64]}
    inputs = [
        value(k, shapes[k], helper.np_dtype_to_tensor_dtype(v.dtype)) for k, v in feeds.items()
    ]
    model = model_of(nodes, inputs, ["y", "z", "h", "q", "b", "g", "present"], constants)
    model.ir_version = 10
    return model, feeds


def list_passes(shell):
    error = shell.fails("dump", "model.onnx", "--disable", "none", status=2)
    return re.search(r"one of (\S+)", error)[1].split("|")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


def open_page(browser, shell, *arguments):
    shell.run("dump", *arguments, "--format", "html", "-o", "page.html")
    browser.open(shell.folder / "page.html")


def check_the_answer(browser, nodes):
    numbers = browser.texts("#ranking td:first-child")
    assert sorted(map(int, numbers)) == list(range(1, len(numbers) + 1))
    shares = [float(text[:-1]) for text in browser.texts("#ranking .share")]
    assert shares == sorted(shares, reverse=True)
    (headline,) = browser.texts("#headline")
    slowest = re.match(
        r'The slowest is kernel (\d+),.* onnx.Conv "(\w+)"\. .*% of the peak', headline
    )
    assert slowest[1] == numbers[0] and slowest[2] in (each.name for each in nodes)
    assert browser.texts("#totals .what")[0] == "onnx.Conv"
    assert "padding" in browser.texts("#totals .what") and browser.texts("#ranking .what .tag")
    for chart, title in {"roofline": "GFLOP/s", "costs": "time", "memory": "offset"}.items():
        labels = browser.texts(f"#{chart} .axes text")
        assert title in labels and len(labels) >= 6

    browser.click("#ranking tbody tr", "7 x 7")
    (card,) = browser.texts("#card")
    assert "weights f32[64, 3, 7, 7] -> f32[1, 64, 112, 112]" in card and "packed" in card
    assert len(browser.texts("#roofline .chosen")) == 1
    browser.click("#card a")
    assert nodes[0].name in browser.texts(".row.lit .name")
    is_cut = "text => text.scrollWidth > text.clientWidth || text.scrollHeight > text.clientHeight"
    assert not browser.evaluate(f"[...document.querySelectorAll('.why, .facts dd')].some({is_cut})")


def test_the_page_opens_on_an_answer_and_links_a_node_to_its_code(browser, shell):
    model = cached_folder("resnet18") / "model.onnx"
    nodes = onnx.load(model).graph.node
    (pool,) = (each.name for each in nodes if each.op_type == "MaxPool")
    open_page(browser, shell, model, "--profile")
    check_the_answer(browser, nodes)
    assert {each.name for each in nodes} <= set(browser.texts(".row .name"))

    browser.click(".row", pool)
    assert set(browser.texts(".row.lit .name")) == {pool}
    (details,) = browser.texts("#details")
    assert re.search(r"f32\[1, 64, 56, 56\].*stored because.*GFLOP/s", details)
    function = browser.texts(".group.lit h3 .name")[-1]
    assert "total = max over" in "".join(browser.texts("#fused .lit"))
    assert f"kernel {function}(" in "".join(browser.texts("#loops .lit"))
    assert f"void {function}(" in "".join(browser.texts("#c .lit"))
    assert browser.texts("#memory .lit") and browser.texts("#costs .lit")

    for pane in ("fused", "loops", "c"):
        browser.click(".row", pool)
        browser.evaluate(f"document.querySelector('#{pane} .lit').id = 'in-{pane}'")
        browser.click(".row", "Gemm")
        assert pool not in browser.texts(".row.lit .name")
        browser.click(f"#in-{pane}")
        assert pool in browser.texts(".row.lit .name")

    browser.press("/")
    browser.type("onnx.add")
    sums = [each.name for each in nodes if each.op_type == "Add"]
    assert browser.texts(".row.match .name") == sums
    browser.press("Enter")
    assert browser.texts("#matches") == [f"2 of {len(sums)}"]
    assert browser.texts(".row.lit .name") == [sums[1]]
    browser.click("input[value=core]")
    assert sums[1] in "".join(browser.texts("#core .lit"))
    assert not browser.problems()


def test_the_page_shows_names_as_text(browser, shell):
    model = shell.save(with_odd_names(), "<img src=x>.onnx")
    open_page(browser, shell, model, "--dim", f"{NAMES[0]}=1..4")
    assert set(browser.texts(".row .name")) == set(NAMES)
    assert browser.texts("h1") == [model]
    assert NAMES[1] in browser.texts("#ranking small")[0] or NAMES[2] in browser.texts("#card")[0]
    browser.click("nav button", "Graph")
    browser.click(".row", NAMES[1])
    assert NAMES[0] in browser.texts("#details a")
    assert len(browser.texts("script")) == 2
    assert not browser.problems()


@pytest.mark.parametrize("stage", ["graph", "fused"])
def test_graphviz_shows_names_as_text(shell, stage):
    flags = ["--format=dot", "--stage", stage, "--dim", f"{NAMES[0]}=1..4"]
    dot = shell.run("dump", shell.save(with_odd_names()), *flags).stdout
    svg = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, text=True, check=True)
    parts = list(ElementTree.fromstring(svg.stdout).iter())
    assert set(NAMES) <= {part.text for part in parts}
    kinds = [part.get("class") for part in parts]
    assert kinds.count("edge") == kinds.count("node") - 1 >= 3
    assert ("cluster" in kinds) == (stage == "fused")


def test_each_node_has_its_type_cost_and_fate(shell):
    model = shell.save(dense())
    cost = f"f32[4, 8]; {2 * 4 * 256 * 8} operations, {4 * (4 * 256 + 256 * 8 + 4 * 8)} bytes"
    assert f"# {cost}\n" in shell.run("dump", model, "--stage", "graph").stdout
    text = shell.run("dump", model).stdout
    assert text.startswith("nodes      5\n")
    assert f'node "product" onnx.MatMul: {cost}; kernel' in text
    assert re.search(r'node "negated" .*; folded\n', text)


def test_a_line_of_text_follows_the_ops_that_it_calls(shell):
    text = "fusec 1\ngraph g(f32[4] x) -> (y):\n  h = onnx.Abs(x)\n  y = onnx.Neg(h) * 2\n"
    (shell.folder / "g.fuse").write_text(text)
    dot = shell.run("dump", "g.fuse", "--format=dot").stdout
    ops = dict(re.findall(r'(n\d+) .*label="(.*?)\\n', dot))
    edges = [(ops[a], ops[b]) for a, b in re.findall(r"(n\d+) -> (n\d+)", dot)]
    assert edges == list(itertools.pairwise(["input", "onnx.Abs", "onnx.Neg", "line 4", "output"]))


@pytest.mark.parametrize("name", ["minilm", "kws_i8", "lstm"])
def test_the_summary_agrees_with_bench(shell, name):
    folder = cached_folder(name)
    shapes = [
        f"--shape={tensor.name}={'x'.join(map(str, tensor.dims))}"
        for tensor in map(onnx.load_tensor, folder.glob("test_data_set_0/input_*.pb"))
    ]
    flags = [folder / "model.onnx", *shapes]
    report = json.loads(shell.run("bench", *flags, "--json", "--seconds=0").stdout)
    text = shell.run("dump", *flags).stdout
    assert f"\nkernels    {report['kernels']} (" in text
    assert f"\nworkspace  {report['workspace_bytes']} bytes" in text
    headings = re.findall(r"^ *kernels? (\d+)-?(\d*):", text, re.MULTILINE)
    numbers = [n for first, last in headings for n in range(int(first), int(last or first) + 1)]
    assert numbers == list(range(1, report["kernels"] + 1))
    assert text.count(" stored because ") >= len(re.findall(r"^ +tensor ", text, re.MULTILINE))


def test_each_pass_shows_after_itself_and_can_be_off(shell):
    model = shell.save(with_work_for_each_pass()[0])
    passes = list_passes(shell)
    passes.remove("bands")  # it is only for microcontrollers, and has a test of its own

    def dump(*flags):
        state = ["--state=past=present", "--dim=held=0..8"]
        return shell.run("dump", model, "--target=avx2", *state, *flags).stdout

    assert len({dump("--after", name) for name in passes}) == len(passes)
    assert len({dump(), *(dump("--disable", name) for name in passes)}) == len(passes) + 1
    assert dump("--exact") == dump("--disable=winograd", "--disable=integers,blocks")


def test_bands_show_after_their_pass_and_can_be_off(shell, pytestconfig):
    pinned = pytestconfig.rootpath / "tests/passes/schedules/bands_of_rows.fuse"
    model = shell.folder / pinned.name
    model.write_text(pinned.read_text())
    header = b"fusec constants 1\n".ljust(64, b"\0")
    (shell.folder / "weights.data").write_bytes(header + bytes(range(256)))

    def dump(*flags):
        return shell.run("dump", model, "--target=cortex-m4", *flags).stdout

    assert dump("--after=bands") != dump("--after=layout")
    assert dump("--disable=bands") != dump()


def test_every_set_of_passes_gives_the_same_answers(shell, pytestconfig):
    model, feeds = with_work_for_each_pass()
    expected = run_unoptimised(model.SerializeToString(), feeds)
    data = shell.folder / "case/test_data_set_0"
    data.mkdir(parents=True)
    shell.save(model, "case/model.onnx")
    for kind, arrays in ("input", feeds), ("output", expected):
        for number, array in enumerate(arrays.values()):
            np.save(data / f"{kind}_{number}.npy", array)
    passes = list_passes(shell)
    sizes = (1, 2, *([3, len(passes) - 1] if pytestconfig.getoption("--full") else []), len(passes))
    subsets = [subset for size in sizes for subset in itertools.combinations(passes, size)]

    def verify(off):
        flags = ["--engine=eval", "--target=avx2", "--atol=1e-6", "--disable", ",".join(off)]
        shell.run("verify", "case", *flags)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(verify, subsets))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--after", "fused"], "|fuse|"),
        (["--after", "fuse", "--stage", "c"], "not both"),
        (["--after", "fuse", "--format", "dot"], "text only"),
        (["--stage", "c", "--format", "dot"], "graph and fused"),
        (["--profile", "--stage=c"], "--format html"),
        (["--held=4"], "a state that grows"),
        (["--held=0.5"], "a whole number"),
        (["--profile", "--format=html", "--engine=eval"], "jit or cc"),
    ],
)
def test_wrong_usage(shell, flags, message):
    assert message in shell.fails("dump", shell.save(dense()), *flags, status=2)


# With no tolerance, what the optimiser may change stands in for a fault.
EXACTLY = ["--locate", "--rtol=0", "--atol=0"]


def test_locate_names_a_reordered_sum(shell):
    nodes = [node("Abs", ["x"], "a"), node("ReduceSum", ["a", "axes"], "sum")]
    nodes += [node("Neg", ["sum"], "y")]
    model = shell.save(model_of(nodes, [value("x", [64, 999])], constants={"axes": np.int64([1])}))
    assert shell.run("verify", model, "--locate").stdout.startswith("PASS")
    report = shell.run("verify", model, *EXACTLY, status=1).stdout
    assert 'the evaluator is "sum", of node "sum" (onnx.ReduceSum): ' in report


def test_locate_finds_what_departs_only_when_fused(shell):
    nodes = [node("Abs", ["x"], "a"), node("Mul", ["a", "w"], "terms")]
    nodes += [node("ReduceSum", ["terms", "axes"], "sum"), node("Neg", ["sum"], "negated")]
    nodes += [node("Abs", ["negated"], "y")]
    inputs = [value("x", [2, 256]), value("w", [2, 256])]
    model = shell.save(model_of(nodes, inputs, constants={"axes": np.int64([0])}))
    report = shell.run("verify", model, *EXACTLY, status=1).stdout
    assert 'is "sum", of node "sum" (onnx.ReduceSum), and only when fused' in report


def test_locate_clears_the_optimiser_of_wrong_data(shell):
    data = shell.folder / "case/test_data_set_0"
    data.mkdir(parents=True)
    shell.save(dense(), "case/model.onnx")
    np.save(data / "input_0.npy", weights(4, 256))
    np.save(data / "output_0.npy", np.ones((4, 8), np.float32))
    assert "no single value departs" in shell.run("verify", "case", "--locate", status=1).stdout
