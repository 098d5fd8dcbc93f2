"""Runs the benchmarks that are named, or all that need no more than this checkout and the reference data."""

import os
import subprocess
import sys

SELF_CONTAINED = ["formats", "projections", "pattern", "ingest", "scale --images=1000", "scale"]
ON_REFERENCE_DATA = ["cooccurrence", "gift"]

for name in sys.argv[1:] or SELF_CONTAINED + (ON_REFERENCE_DATA if os.environ.get("BRAINSEEK_REFERENCE_DIR") else []):
    print(f"\n# {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", *f"benchmarks.{name}".split()], check=True)
