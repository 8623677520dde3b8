"""Timing things side by side, and printing the comparison."""

import subprocess
import sys
import time

_PEAK = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"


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
    return fresh(code)[1]


def fresh(code, before=""):
    """Return the seconds that some code takes in a fresh process, and that process's peak MB."""
    timed = f"import time\nstart = time.perf_counter()\n{code}\nprint(time.perf_counter() - start)"
    seconds, kilobytes = python("-c", f"{before}\n{timed}\n{_PEAK}").split()[-2:]
    return float(seconds), int(kilobytes) * 1024 / 1e6


def compare(what, ours, baseline, theirs, target=""):
    ratio = f"{theirs / ours:.3g}× faster" if theirs > ours else f"{ours / theirs:.3g}× as long"
    print(
        f"| {what} | {ours:.3g} s | {baseline} | {theirs:.3g} s | {ratio} | {target} |", flush=True
    )


def report(what, figure, target=""):
    print(f"| {what} | {figure} | | | | {target} |", flush=True)
