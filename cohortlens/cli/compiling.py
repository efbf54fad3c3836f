"""Compiling ahead, as an image or a test run does."""

import argparse
import time

from core.registry import METHODS, find_method


def compile_kernels(arguments: list[str]) -> None:
    """Compile the methods' kernels into the cache, so that no analysis has to wait for that."""
    parser = argparse.ArgumentParser(prog="cohortlens compile", description=compile_kernels.__doc__)
    parser.add_argument("methods", nargs="*", metavar="METHOD", help="only these (default: all)")
    for method in [find_method(name) for name in parser.parse_args(arguments).methods or METHODS]:
        start = time.monotonic()
        method.rehearse()
        print(f"{method.name}: {time.monotonic() - start:.1f} s", flush=True)
