"""`fusec ops --check-claims`: the built-in claims hold, and planted wrong ones are caught."""

from pathlib import Path

import pytest
import yaml
from commands import Shell

ROOT = Path(__file__).parents[2]
CUBE = {
    "op": "Cube",
    "sig": "(T X; float by=1.0) -> T",
    "body": "return X * X * X * by",
    "examples": ["Cube(f32[1, 2], by=2.0) -> f32[2, 16]", "Cube(f32[0, 0]) -> f32[0, 0]"],
}
SLOPE = {
    "op": "Slope",
    "sig": "(T dY, T X; float by=1.0) -> T",
    "body": "return 3 * X * X * by * dY",
}
PAIR = {"inplace": [["X", "the result"]]}


def op(body, *examples, sig="(T X) -> T"):
    return {"op": "Op", "sig": sig, "body": body, "examples": list(examples)}


RELU = op("return max(X, 0)", "Op(f32[0, 3]) -> f32[0, 3]")
PRODUCT = op("return A * B", "Op(f64[1, 2], f64(3)) -> f64[3, 6]", sig="(T A, T B) -> T")
BOTH = op(
    "return -X, slice(X, 0, step=-1)",
    "Op(f32[1, 2]) -> f32[-1, -2], f32[2, 1]",
    sig="(T X) -> (T, T)",
)

RIGHT = {
    "like by name": RELU | {"like": "Relu"},
    "like as an expression": CUBE | {"like": "onnx.Pow(X, f32(3)) * by"},
    "like for some calls": CUBE
    | {"like": "if by == 1: return none\nreturn onnx.Mul(X, X) * X * by"},
    "like of the first result": BOTH | {"like": "onnx.Neg"},
    "like none": CUBE | {"like": "none"},
    "gradient by name": CUBE | {"gradient": "Slope"},
    "gradient at a kink": RELU | {"gradient": "where(Result > 0, dResult, 0)"},
    "gradient within a domain": op("return sqrt(X)", "Op(f32[-4, 4]) -> f32[nan, 2]")
    | {"gradient": "dResult / (2 * Result)"},
    "gradient of two": PRODUCT | {"gradient": "dResult * B, reduce_sum(dResult * A)"},
    "gradient none": op("return floor(X)", "Op(f32[1.5]) -> f32[1]") | {"gradient": "none"},
    "inplace": CUBE | PAIR,
    "inplace by number": BOTH | {"inplace": [["X", "result 0"]]},
}

WRONG = {
    "like another op": (CUBE | {"like": "onnx.Relu"}, "values differ"),
    "like on the examples alone": (RELU | {"like": "onnx.Abs"}, "with other floats"),
    "like in another type": (RELU | {"like": "f64(onnx.Relu(X))"}, "expected f64[2]"),
    "like no op": (CUBE | {"like": "onnx.Cube"}, "no op called onnx.Cube"),
    "like itself": (CUBE | {"like": "acme.Cube"}, "another op"),
    "like in prose": (CUBE | {"like": "onnx.Mul, and then again"}, "expected"),
    "like for no call": (CUBE | {"like": "none if by > 0 else X"}, "no example tests"),
    "like with no example": (op("return X") | {"like": "onnx.Identity"}, "no example tests"),
    "like of a helper": (CUBE | {"internal": True, "like": "onnx.Relu"}, "values differ"),
    "like none": (CUBE | {"op": "soft_max", "like": "none"}, "there is onnx.Softmax"),
    "gradient off by 3%": (
        CUBE | {"gradient": "acme.Slope(dResult, X, by * 1.03)"},
        "finite differences give",
    ),
    "gradient that ignores dResult": (CUBE | {"gradient": "3 * X * X * by"}, "finite differences"),
    "gradient of the second": (
        PRODUCT | {"gradient": "dResult * B, reduce_sum(dResult)"},
        "input 1: the gradient",
    ),
    "gradient of too few": (PRODUCT | {"gradient": "dResult * B"}, "for each float input\n"),
    "gradient of NaN": (CUBE | {"gradient": "dResult * nan"}, "finite differences"),
    "gradient not summed": (PRODUCT | {"gradient": "dResult * B, dResult * A"}, "its gradient is"),
    "gradient of integers": (
        op("return X", "Op(i32[1]) -> i32[1]") | {"gradient": "dResult + 0"},
        "no example tests",
    ),
    "gradient none": (CUBE | {"gradient": "none"}, "finite differences give"),
    "inplace transpose": (
        op("return transpose(X)", "Op(f32[[1, 2], [3, 4]]) -> f32[[1, 3], [2, 4]]") | PAIR,
        "second buffer",
    ),
    "inplace product": (
        op("return matmul(X, X)", "Op(f32[[1, 0], [0, 1]]) -> f32[[1, 0], [0, 1]]") | PAIR,
        "second buffer",
    ),
    "inplace through a copy": (
        op(
            "Y = buffer(T, X.shape, slice(X, 0, step=-1))\nreturn slice(Y, 0, step=-1)",
            "Op(f32[1, 2]) -> f32[1, 2]",
        )
        | PAIR,
        "second buffer",
    ),
    "inplace of the other result": (BOTH | {"inplace": [["X", "result 1"]]}, "second buffer"),
    "inplace of another size": (
        op("return concat(X, X)", "Op(f32[1, 2]) -> f32[1, 2, 1, 2]") | PAIR,
        "no example tests",
    ),
    "inplace of no input": (CUBE | {"inplace": [["Z", "Y"]]}, "expected pairs"),
    "inplace of no result": (BOTH | PAIR, "is not a result"),
}


def check(fusec, folder, entry, *flags, status):
    schema = {"version": 1, "dialect": "acme", "ops": [entry, SLOPE]}
    (folder / "acme.yaml").write_text(yaml.safe_dump(schema))
    arguments = ["ops", "--schema=acme.yaml", "--check-claims", *flags]
    return Shell(fusec, folder).run(*arguments, status=status).stdout


@pytest.mark.parametrize("case", RIGHT)
def test_a_right_claim_passes(fusec, tmp_path, case):
    report = check(fusec, tmp_path, RIGHT[case], "--engine=eval", status=0)
    assert report.endswith("1 passed, 0 failed\n")


@pytest.mark.parametrize("case", WRONG)
def test_a_wrong_claim_is_caught(fusec, tmp_path, case):
    entry, cause = WRONG[case]
    report = check(fusec, tmp_path, entry, "--engine=eval", status=1)
    assert report.startswith(f"FAIL acme.{entry['op']} {case.split()[0]}")
    assert "acme.yaml:" in report
    assert cause in report


def test_the_manuals_claims_hold_on_the_default_engine(fusec, tmp_path):
    section = (ROOT / "docs/schemas.md").read_text().split("## Claims")[1]
    (entry,) = yaml.safe_load(section.split("```")[1].removeprefix("yaml"))
    assert check(fusec, tmp_path, entry, status=0).endswith("3 passed, 0 failed\n")


def test_check_alone_leaves_claims_out(fusec, tmp_path):
    check(fusec, tmp_path, CUBE | {"like": "onnx.Relu"}, "--engine=eval", status=1)
    Shell(fusec, tmp_path).run("ops", "--schema=acme.yaml", "--check", "--engine=eval")


def test_every_built_in_claim_holds(fusec, tmp_path):
    count = 0
    for path in ROOT.glob("schemas/*/*.yaml"):
        for entry in yaml.load(path.read_text(encoding="utf-8"), yaml.CBaseLoader)["ops"]:
            count += ("like" in entry) + ("gradient" in entry) + len(entry.get("inplace", []))
            assert entry.get("like", "none") == "none" or "onnx." in entry["like"]
    report = Shell(fusec, tmp_path).run("ops", "--check-claims", "--engine=eval").stdout
    assert report.endswith(f"\n{count} passed, 0 failed\n")
