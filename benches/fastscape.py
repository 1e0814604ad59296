"""Time Quell's alpine and FastScape with deposition, from the same start, in one run.

    micromamba create -p target/fastscape -c conda-forge python=3.13 fastscapelib-f2py tifffile
    micromamba run -p target/fastscape python benches/fastscape.py [--size 512]

Both get as many steps, and alpine's uplift, erodibility, area exponent and creep. FastScape has
single flow and G = 1. Quell also has its floors, rock, ice and lakes, and erodes a margin.
"""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import fastscapelib_fortran as fs
import numpy as np
import tifffile

from peer import ROOT, erode

SINGLE_FLOW = -2.0
FIXED_EDGES = 1111


def erode_with_fastscape(start: Any, settings: dict[str, Any]) -> float:
    """Return FastScape's seconds, set-up aside. A step is one of its years."""
    knobs, cell_m = settings["erosion"], settings["region"]["cell_m"]
    rows, columns = start.shape
    uplift = np.pad(np.full((rows - 2, columns - 2), knobs["uplift_m"]), 1)
    fs.fastscape_init()
    fs.fastscape_set_nx_ny(columns, rows)
    fs.fastscape_setup()
    fs.fastscape_set_xl_yl((columns - 1) * cell_m, (rows - 1) * cell_m)
    fs.fastscape_set_dt(1.0)
    fs.fastscape_set_bc(FIXED_EDGES)
    fs.fastscape_init_h(start.ravel())
    fs.fastscape_set_u(uplift.ravel())
    erodibility, creep = (np.full(start.size, knobs[name]) for name in ("erodibility", "creep_m2"))
    fs.fastscape_set_erosional_parameters(
        erodibility, -1.0, knobs["area_exponent"], 1.0, creep, -1.0, 1.0, 1.0, SINGLE_FLOW
    )
    started = time.perf_counter()
    for _ in range(knobs["passes"]):
        fs.fastscape_execute_step()
    seconds = time.perf_counter() - started
    fs.fastscape_destroy()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description="Time Quell's alpine beside FastScape.")
    parser.add_argument("--size", type=int, default=512, help="cells on a side")
    parser.add_argument("--quell", type=Path, help="a built command (default: build one)")
    arguments = parser.parse_args()
    if arguments.quell is None:
        subprocess.run(["cargo", "build", "--release"], cwd=ROOT, check=True)
    quell = arguments.quell or ROOT / "target" / "release" / "quell"

    job = ["--preset", "alpine", "--seed", "7", "--size", str(arguments.size)]
    with tempfile.TemporaryDirectory() as name:
        first, last = Path(name) / "start", Path(name) / "end"
        erode(quell, first, *job, "--set", "erosion.passes=0")
        ours = [erode(quell, last, *job)["seconds"]["erosion"] for _ in range(3)]
        settings = json.loads((last / "region.json").read_text("utf-8"))["settings"]
        theirs = erode_with_fastscape(tifffile.imread(first / "height.tif"), settings)
        ours += [erode(quell, last, *job)["seconds"]["erosion"] for _ in range(2)]
    passes, median = settings["erosion"]["passes"], statistics.median(ours)
    print(
        f"{arguments.size}x{arguments.size}, {passes} passes: Quell {1e3 * median / passes:.2f} ms "
        f"a pass, FastScape {1e3 * theirs / passes:.0f} ms, {theirs / median:.0f} times as fast"
    )


if __name__ == "__main__":
    main()
