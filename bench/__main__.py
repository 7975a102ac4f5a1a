"""Times fusec beside its peers, in sections that each run alone. With none named, it runs --models,
--python, --zoo and --sweep, or only --models if cases are named. `SECTION --help` gives that
section's method and cases.

Outputs are checked first. The contenders then take turns in short rounds, so that a busy machine
slows them alike. A time is the median over the rounds. A ratio is the peer's time over fusec's
within a round, so above 1 fusec is faster: it is the median, with the quartiles in brackets.
"""

import argparse
import copy
import sys
from fnmatch import fnmatchcase
from pathlib import Path

from bench.figures.results import record
from bench.generated import StepError
from bench.sections.catalogue import SECTIONS
from bench.sections.section import Options, Row, Section, show_ratio

USUAL_SECTIONS = ["models", "python", "zoo", "sweep"]


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        add_help=False,
    )
    group = parser.add_argument_group("sections")
    for name, section in SECTIONS.items():
        summary = (section.method or "").partition("\n")[0]
        group.add_argument(
            f"--{name}", dest="sections", action="append_const", const=section, help=summary
        )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a case, or a pattern such as 'conv*'")
    add("-h", "--help", action="store_true", help="show this, or a section's method and cases")
    add("--hub", action="store_true", help="in --models, time the trained and quantised ones too")
    add("--jit", action="store_true", help="in --models, time fusec's JIT too")
    add("--peers", action="store_true", help="add the peers other than ONNX Runtime")
    add("--cc", default="gcc", help="the C compiler (default: gcc)")
    add("--target", default="native", help="fusec's target (default: native)")
    add("--threads", type=int, default=1, metavar="N", help="for every contender (default: 1)")
    add("--seconds", type=float, help="for timing each case, though it takes at least 3 rounds")
    add("--json", type=Path, metavar="FILE", help="merge the results into this file")
    add("--fusec", type=Path, default=Path("build/fusec"), help="default: build/fusec")
    return parser


def cases_of(section: Section, options: Options) -> list[str]:
    if not options.names:
        return list(section.usual_cases(options) if section.usual_cases else section.cases)
    cases = []
    for name in options.names:
        matches = [case for case in section.cases if fnmatchcase(case, name)]
        if not matches and not (section.takes_paths and Path(name).exists()):
            raise ValueError(f"--{section.name} has no {name}, but: {', '.join(section.cases)}")
        cases += matches or [name]
    return cases


def show_row(section: Section, row: Row) -> str:
    cells = []
    for heading, show in section.columns.items():
        if (figure := row.get(heading)) is not None:
            spread = f" [{figure[0]:.2f}, {figure[2]:.2f}]" if show is show_ratio else ""
            cells.append(f"{heading.strip('`')} {show(figure)}{spread}")
    return " | ".join(cells)


def run(section: Section, cases: list[str], options: Options) -> bool:
    """Return whether every case gave figures."""
    options = copy.copy(options)
    options.seconds = options.seconds or section.seconds
    print(f"\n== {section.name}: target {options.target}, threads {options.threads}", flush=True)
    is_whole = True
    for case in cases:
        try:
            row = section.measure(case, options)
            print(f"{case:26} {show_row(section, row)}", flush=True)
        except StepError as error:
            print(f"{case}: {error}", file=sys.stderr)
            row, is_whole = {}, False
        if options.json:
            name = case if case in section.cases else Path(case).stem
            record(options.json, section.name, name, row, options)
    return is_whole


def main() -> int:
    parser = make_parser()
    options = parser.parse_intermixed_args()
    sections = vars(options).pop("sections")
    if options.help:
        for section in sections or []:
            print(f"{section.method}\nCases: {', '.join(section.cases)}\n")
        print("" if sections else parser.format_help(), end="")
        return 0
    sections = sections or [SECTIONS[n] for n in (["models"] if options.names else USUAL_SECTIONS)]
    try:
        work = [(section, cases_of(section, options)) for section in sections]
    except ValueError as error:
        parser.error(str(error))
    sys.path.insert(0, str(options.fusec.absolute().parent / "python"))
    outcomes = [run(section, cases, options) for section, cases in work]
    return int(not all(outcomes))


if __name__ == "__main__":
    sys.exit(main())
