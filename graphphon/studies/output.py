"""The folder that a study writes to."""

from pathlib import Path

from matplotlib.figure import Figure

from graphphon.errors import InputError

REPORT = "report.html"


def study_folder(folder: Path, store_name: str, results: tuple[str, ...]) -> Path:
    """Return the store's path. Files are written over only where this study ran before."""
    store = folder / store_name
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder to write to.")
    for pattern in results if not store.exists() else ():
        for path in folder.glob(pattern):
            raise InputError(f"{path} would be written over. Name another folder.")
    return store


def figure(width: float, height: float, title: str) -> Figure:
    canvas = Figure(figsize=(width, height), dpi=130, layout="constrained")
    canvas.suptitle(title)
    return canvas
