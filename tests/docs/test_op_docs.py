"""docs/ops/ says what the schemas and the binary do."""

import subprocess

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
