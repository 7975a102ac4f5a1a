"""docs/ops/ says what the schemas, the binary and the ONNX standard do."""

import subprocess

from onnx import defs

from docs.generate_ops import FOLDER, pages, read_dialects


def test_pages_are_current():
    on_disk = {path.name: path.read_text(encoding="utf-8") for path in FOLDER.iterdir()}
    made = pages()
    stale = [name for name in {*made, *on_disk} if made.get(name) != on_disk.get(name)]
    assert not stale, "run ./dev docs"


def test_pages_list_the_ops_of_the_binary(fusec):
    documented = {
        f"{dialect}.{name}"
        for dialect, ops in read_dialects().items()
        for name, entries in ops.items()
        if "unsupported" not in entries[-1]
    }
    assert documented == set(subprocess.check_output([fusec, "ops"], text=True).split())


def test_each_standard_op_is_served_or_left_out_with_a_reason():
    dialects, missing = read_dialects(), []
    for schema in defs.get_all_schemas():
        dialect = "onnx" if schema.domain in ("", "ai.onnx.ml") else schema.domain
        if not schema.deprecated and schema.name not in dialects[dialect]:
            missing.append(f"{dialect}.{schema.name}")
    assert not missing
