"""Boils `fusec dump --stage loops` down to what decides speed: kernels, tiles and inner loops."""

import re
from collections import Counter
from itertools import groupby, takewhile

BUFFER = r"\b(?:p|stack)\d+"
VECTOR_TYPE = r"\b[a-z]+\d*x\d+\b"
CALL = re.compile(r'^ +(\w+)\(.*\)  # ".*": (.+)$', re.M)
KERNEL = re.compile(r"^kernel (\w+)(\(.*):\n((?: .*\n)*)", re.M)
COUNTED = ["fma", "dot", "vector load", "scalar load", "strided load", "gather", "store", "scatter"]


def indent_of(line):
    return len(line) - len(line.lstrip())


def is_loop(line):
    return line.lstrip().startswith(("for ", "while "))


def innermost_loops(lines):
    """The body of each loop that holds no other, or all the lines if there is no loop."""
    bodies = [
        list(
            takewhile(lambda inner, loop=line: indent_of(inner) > indent_of(loop), lines[at + 1 :])
        )
        for at, line in enumerate(lines)
        if is_loop(line)
    ]
    return [body for body in bodies if not any(map(is_loop, body))] or [lines]


def accesses(line):
    """The text between the brackets of each access to a buffer, from left to right."""
    for match in re.finditer(BUFFER + r"\[", line):
        depth, end = 1, match.end()
        while depth:
            depth += {"[": 1, "]": -1}.get(line[end], 0)
            end += 1
        yield line[match.end() : end - 1]


def kind_of_access(subscript, is_store, vector_locals):
    # Only the access's own lanes follow its last inner bracket.
    lanes = re.search(r"; \d+ lanes( by)?", subscript.rpartition("]")[2])
    has_vector_index = not lanes and (
        re.search(VECTOR_TYPE + "| lanes", subscript)
        or vector_locals & set(re.findall(r"\bv\d+", subscript))
    )
    is_strided = lanes and lanes[1]
    if is_store:
        return "scatter" if has_vector_index or is_strided else "store"
    if has_vector_index:
        return "gather"
    return "strided load" if is_strided else "vector load" if lanes else "scalar load"


def count_instructions(body, vector_locals):
    counts = Counter()
    for line in map(str.strip, body):
        if line.startswith("prefetch "):
            continue
        counts.update(re.findall(r"\b(fma|dot)\w*[(<]", line))
        for at, subscript in enumerate(accesses(line)):
            is_store = at == 0 and re.match(BUFFER, line)
            counts[kind_of_access(subscript, is_store, vector_locals)] += 1
    return Counter({name: counts[name] for name in COUNTED if counts[name]})


def count_prefetches(lines, types):
    """By the type of what is fetched, which tells narrow weights from their scales."""
    buffers = re.findall(rf"prefetch ({BUFFER})", "\n".join(lines))
    return Counter(f"prefetch of {types[buffer]}" for buffer in buffers)


def listed(counts):
    return ", ".join(f"{count} {name}" for name, count in counts.items())


def summarise_kernel(signature, text):
    """Of the innermost loops that use the same buffers, the longest counts: the rest are tails."""
    lines = text.splitlines()
    types = dict(re.findall(rf"({BUFFER}): (?:out )?(\w+)\[", signature + text))
    vector_locals = set(re.findall(rf"\b(v\d+): {VECTOR_TYPE}", text))
    loops, outer_prefetches = {}, count_prefetches(lines, types)
    for body in innermost_loops(lines):
        prefetches = count_prefetches(body, types)
        outer_prefetches -= prefetches
        counts = count_instructions(body, vector_locals) + prefetches
        buffers = frozenset(re.findall(BUFFER, "\n".join(body)))
        loops[buffers] = max(loops.get(buffers, counts), counts, key=Counter.total)
    summary = [f"loop: {listed(counts)}" for counts in loops.values() if counts]
    return summary + [f"outside those: {listed(outer_prefetches)}"] * bool(outer_prefetches)


def describe_call(name, schedule, kernels):
    signature, text = kernels[name]
    stem = name.rpartition("_")[0] + " (threaded)" * (" for part in " in signature)
    return stem, schedule, summarise_kernel(signature, text)


def summarise(dump):
    kernels = {name: (signature, text) for name, signature, text in KERNEL.findall(dump)}
    calls = CALL.findall(dump.rpartition("\nentry:\n")[2])
    assert {name for name, _ in calls} == set(kernels), "a call in the dump was not understood"
    weights, workspace = re.search(r"(\d+) bytes of weights, (\d+) of workspace", dump).groups()
    lines = [f"{weights} bytes of weights, {workspace} of workspace"]
    for (stem, schedule, loops), run in groupby(describe_call(*call, kernels) for call in calls):
        count = len(list(run))
        lines.append(f"{count} x {stem}: {schedule}" if count > 1 else f"{stem}: {schedule}")
        lines += [f"  {line}" for line in loops]
    return lines
