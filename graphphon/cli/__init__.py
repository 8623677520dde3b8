"""The command line: arguments in, calls of the Python API out."""

from graphphon.cli.app import main

__all__ = ["main"]
