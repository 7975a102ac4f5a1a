"""Runs `fusec verify` on many test folders, and holds the results against the known failures."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import yaml

BATCH_SIZE = 40
BATCH_SECONDS = 120


@dataclass(frozen=True)
class Result:
    verdict: str  # PASS, FAIL or CRASH
    cause: str = ""


def name_of(folder):
    return f"{folder.parent.name}/{folder.name}"


def known_failures():
    """Return the reason for each pattern of names."""
    groups = yaml.safe_load((Path(__file__).parents[1] / "ops/known_failures.yaml").read_text())
    return {pattern: group["reason"] for group in groups for pattern in group["cases"]}


def read_report(process, folders):
    """Return each folder's result, or None unless the process reported on all and ended well."""
    results = {}
    for folder in folders:
        pattern = rf"^(PASS|FAIL) {re.escape(str(folder))}(?:$|: (.*))"
        if line := re.search(pattern, process.stdout, re.M):
            results[folder] = Result(line[1], line[2] or "")
    failed = sum(result.verdict == "FAIL" for result in results.values())
    summary = f"{len(folders) - failed} passed, {failed} failed"
    complete = len(results) == len(folders) and summary in process.stdout.splitlines()
    return results if complete and process.returncode == min(failed, 1) else None


def verify_batch(fusec, engine, flags, folders):
    """Verify in one process. If that crashes or hangs, halve the batch to find the culprits."""
    try:
        process = engine.run(fusec, "verify", *flags, *folders, timeout=BATCH_SECONDS)
        if results := read_report(process, folders):
            return results
        cause = f"exit status {process.returncode}: {process.stderr[:1000]}"
    except subprocess.TimeoutExpired:
        cause = f"no answer in {BATCH_SECONDS} s"
    if len(folders) == 1:
        return {folders[0]: Result("CRASH", cause)}
    half = len(folders) // 2
    first, second = (
        verify_batch(fusec, engine, flags, f) for f in (folders[:half], folders[half:])
    )
    return first | second


def verify_all(fusec, engine, flags, folders):
    workers = os.cpu_count()
    count = max(min(workers, len(folders)), len(folders) // BATCH_SIZE)
    batches = [folders[start::count] for start in range(count)]
    with ThreadPoolExecutor(workers) as pool:
        reports = pool.map(lambda batch: verify_batch(fusec, engine, flags, batch), batches)
        return {folder: result for report in reports for folder, result in report.items()}


def surprises(results, known):
    """Describe each result that the list does not predict. A crash is never acceptable."""
    lines = []
    for folder, result in sorted(results.items()):
        name = name_of(folder)
        listed = any(fnmatchcase(name, pattern) for pattern in known)
        if result.verdict == "PASS" and listed:
            lines.append(f"PASS {name}: take it out of known_failures.yaml")
        elif result.verdict == "CRASH" or (result.verdict == "FAIL" and not listed):
            lines.append(f"{result.verdict} {name}: {result.cause}")
    return lines
