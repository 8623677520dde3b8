"""Timing things side by side, and printing the comparison."""

import subprocess
import sys
import time


def best_of(function, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def python(*arguments):
    """Run a fresh interpreter. Return what it prints."""
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def peak_megabytes(code):
    """Return the peak resident memory of a fresh process that runs some code (Linux only)."""
    report = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    return int(python("-c", f"{code}\n{report}").split()[-1]) * 1024 / 1e6


def compare(what, ours, baseline, theirs, target=""):
    ratio = f"{theirs / ours:.3g}× faster" if theirs > ours else f"{ours / theirs:.3g}× as long"
    print(
        f"| {what} | {ours:.3g} s | {baseline} | {theirs:.3g} s | {ratio} | {target} |", flush=True
    )


def report(what, figure, target=""):
    print(f"| {what} | {figure} | | | | {target} |", flush=True)
