"""Every timing, one after another. Name some parts to run only those. Exits with 1 if a target is missed."""

import argparse
import subprocess
import sys
import time

PARTS = ("methods", "reading", "commands", "browser")

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
missed = []
for part in parser.parse_args().parts or PARTS:
    print(f"\n## {part}\n", flush=True)
    start = time.monotonic()
    if subprocess.run([sys.executable, "-m", f"benchmarks.{part}"]).returncode:
        missed.append(part)
    print(f"\nThis part took {(time.monotonic() - start) / 60:.1f} minutes.", flush=True)
print(f"\nShort of a target: {', '.join(missed)}." if missed else "\nEvery target is met.")
sys.exit(bool(missed))
