"""No name in the C sources stands for two things, so that a search for one finds only that."""

import re
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parent.parent
FOLDERS = ("ir", "passes", "frontend", "codegen", "runtime", "driver")
SUPPORT = ROOT / "codegen/c/support"  # goes into generated code, not into fusec

# These rely on clang-format, which starts a definition and its last line in the first column.
TYPE = re.compile(
    r"^\} (\w+);"
    r"|^struct (\w+) \{"
    r"|^typedef [^;(\n]*?\(\*(\w+)\)\("
    r"|^typedef (?!struct \w+ \w+;)[^;\n]*?(\w+)(?:\[\w+\])?;",
    re.MULTILINE,
)
FUNCTION = re.compile(r"^(?!typedef)(static )?\w[\w *]*?\b(\w+)\([^;{#]*\) \{", re.MULTILINE)


def read_sources():
    paths = (path for folder in FOLDERS for path in sorted((ROOT / folder).rglob("*.[ch]")))
    return {str(p.relative_to(ROOT)): p.read_text() for p in paths if SUPPORT not in p.parents}


def find_clashes(sources):
    """Types that two files define, and functions that one file exports and another keeps."""
    definers, must_be_unique = defaultdict(set), set()
    for path, text in sources.items():
        for groups in TYPE.findall(text):
            definers["".join(groups)].add(path)
            must_be_unique.add("".join(groups))
        for static, name in FUNCTION.findall(text):
            definers[name].add(path)
            if not static or path.endswith(".h"):
                must_be_unique.add(name)
    return {name: sorted(definers[name]) for name in must_be_unique if len(definers[name]) > 1}


def test_no_name_stands_for_two_things():
    sources = read_sources()
    assert "ir/base/context.c" in sources
    assert find_clashes(sources) == {}


def test_each_kind_of_clash_is_found():
    first = """
typedef struct {
    int count;
} Plain;
typedef struct Ahead Ahead;
struct Tagged {
    int count;
};
typedef void (*Callback)(int);
static void private(void) {
}
const char *exported(int first,
                     int second) {
}
"""
    second = """
typedef LIST(int) Plain;
typedef struct Ahead Ahead;
typedef enum { ONE, TWO } Tagged;
typedef int Callback;
static void private(void) {
}
static int exported(void) {
}
"""
    clashes = find_clashes({"first.c": first, "second.c": second})
    assert clashes.keys() == {"Plain", "Tagged", "Callback", "exported"}
