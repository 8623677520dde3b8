"""Install into a clean environment and run the demo from an empty folder.

    python -m tests.installation [PYTHON] [git]

It installs a wheel that it builds, or with `git`, the committed tree by its URL.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
UNGUARDED_SCRIPT = """
import graphphon as gp
print("started")
print(gp.open("demo/demo.gp").tokens().detect_landmarks().computed)
"""


def run(*command, **options):
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options)
    return done.stdout


def main(python=sys.executable, source="wheel"):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        programs, empty = (
            scratch / "env" / ("Scripts" if os.name == "nt" else "bin"),
            scratch / "empty",
        )
        run(python, "-m", "venv", scratch / "env")
        if source == "git":
            package = f"git+{ROOT.as_uri()}"
        else:
            run(programs / "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", scratch, ROOT)
            (package,) = scratch.glob("*.whl")
        run(programs / "pip", "install", "--quiet", "--no-compile", package)
        empty.mkdir()
        run(programs / "graphphon", "demo", cwd=empty)
        assert "data:audio/flac" in (empty / "demo" / "report.html").read_text("utf-8")
        (empty / "script.py").write_text(UNGUARDED_SCRIPT)
        started, measured = run(programs / "python", "script.py", cwd=empty).split()
        assert started == "started" and int(measured) > 700
        run(programs / "graphphon", "check", "demo/demo.gp", cwd=empty)
        print(f"The {source} install works on {run(python, '--version').strip()}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
