"""Time Quell and fastscapelib on the same job, from the same start, in one run.

    python3 benches/peer.py [--sizes 151x174,1024x1024] [--out out/bench]

It builds the release command, installs fastscapelib from PyPI into a virtual environment under
target/, and writes peer.json, which `quell bench --peer` adds to its plot. It fails if the mean
heights differ by over 3%.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / "target" / "peer"
PEER = "fastscapelib 0.3.0"
PACKAGES = [PEER.replace(" ", "=="), "numpy", "tifffile"]
MEAN_TOLERANCE = 0.03


def rerun_in_environment() -> int:
    """Install the peer, and run this script again with it."""
    python = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([python, *install, *PACKAGES], check=True)
    return subprocess.run([python, __file__, *sys.argv[1:], "--installed"], check=False).returncode


def erode(quell: Path, folder: Path, *flags: str) -> dict[str, Any]:
    """Run `quell erode` on the CPU, and return its report."""
    command = [str(quell), "erode", "--backend", "cpu", "--json", "--out", str(folder), *flags]
    report: dict[str, Any] = json.loads(subprocess.check_output(command))
    return report


def erode_with_peer(start: Any, settings: dict[str, Any]) -> tuple[float, float]:
    """Return the peer's seconds, set-up aside, and its mean height."""
    import fastscapelib as fs
    import numpy as np

    knobs, cell_m = settings["erosion"], settings["region"]["cell_m"]
    grid = fs.RasterGrid(list(start.shape), [cell_m, cell_m], fs.NodeStatus.FIXED_VALUE)
    sinks = fs.MSTSinkResolver(fs.MSTMethod.KRUSKAL, fs.MSTRouteMethod.CARVE)
    graph = fs.FlowGraph(grid, [fs.SingleFlowRouter(), sinks])
    rivers = fs.SPLEroder(graph, knobs["erodibility"], knobs["area_exponent"], 1.0)
    creep = knobs["creep_m2"] / cell_m**2
    heights, areas = start.copy(), np.empty_like(start)
    inner = heights[1:-1, 1:-1]

    started = time.perf_counter()
    for _ in range(knobs["passes"]):
        inner += knobs["uplift_m"]
        heights[:] = graph.update_routes(heights)  # with its pits filled, as ours are
        graph.accumulate(areas, 1.0)
        areas *= areas >= knobs["channel_ha"] * 1e4
        heights -= rivers.erode(heights, areas, 1.0)
        sides = heights[:-2, 1:-1] + heights[2:, 1:-1] + heights[1:-1, :-2] + heights[1:-1, 2:]
        inner += creep * (sides - 4 * inner)
    return time.perf_counter() - started, float(heights.mean())


def compare(quell: Path, size: str, passes: int, folder: Path) -> dict[str, Any]:
    """Time both at one size, taking turns, and keep each one's best."""
    import tifffile

    erode(quell, folder / "start", "--seed", "7", "--size", size, "--set", "erosion.passes=0")
    start_file = folder / "start" / "height.tif"
    start = tifffile.imread(start_file)
    job = ["--seed", "7", "--preset", "kansas", "--input", str(start_file)]
    job += ["--set", f"erosion.passes={passes}"]
    ours, theirs = [], []
    for _ in range(3 if start.size < 100_000 else 1):
        ours += [erode(quell, folder / "end", *job)["seconds"]["erosion"] for _ in range(3)]
        settings = json.loads((folder / "end" / "region.json").read_text("utf-8"))["settings"]
        seconds, peer_mean_m = erode_with_peer(start, settings)
        theirs.append(seconds)
    return {
        "width": start.shape[1],
        "height": start.shape[0],
        "passes": passes,
        "quell_seconds": min(ours),
        "peer_seconds": min(theirs),
        "quell_mean_m": float(tifffile.imread(folder / "end" / "height.tif").mean()),
        "peer_mean_m": peer_mean_m,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description="Time Quell beside fastscapelib.")
    parser.add_argument("--sizes", default="151x174,1024x1024", help="WxH, comma-separated")
    parser.add_argument("--passes", type=int, default=250)
    parser.add_argument("--quell", type=Path, help="a built command (default: build one)")
    parser.add_argument("--out", type=Path, default=Path("out/bench"))
    parser.add_argument("--installed", action="store_true", help="use this Python's packages")
    arguments = parser.parse_args()
    if not arguments.installed:
        return rerun_in_environment()
    if arguments.quell is None:
        subprocess.run(["cargo", "build", "--release"], cwd=ROOT, check=True)
    quell = arguments.quell or ROOT / "target" / "release" / "quell"

    rows, agreed = [], True
    for size in arguments.sizes.split(","):
        with tempfile.TemporaryDirectory() as folder:
            row = compare(quell, size, arguments.passes, Path(folder))
        apart = row["quell_mean_m"] / row["peer_mean_m"] - 1
        agreed &= abs(apart) <= MEAN_TOLERANCE
        ratio = row["peer_seconds"] / row["quell_seconds"]
        print(
            f"{size}: Quell {row['quell_seconds']:.4f} s, {PEER} {row['peer_seconds']:.2f} s, "
            f"{ratio:.0f} times as fast; mean height {row['quell_mean_m']:.2f} m, {apart:+.2%}",
            flush=True,
        )
        rows.append(row)
    arguments.out.mkdir(parents=True, exist_ok=True)
    (arguments.out / "peer.json").write_text(json.dumps({"peer": PEER, "rows": rows}), "utf-8")
    if not agreed:
        print(f"error: mean heights differ by over {MEAN_TOLERANCE:.0%}", file=sys.stderr)
    return int(not agreed)


if __name__ == "__main__":
    sys.exit(main())
