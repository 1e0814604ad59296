"""Compares detail with real ground: each GeoTIFF is averaged down fourfold, and doubled twice by Quell.

pip install numpy rasterio
python benches/detail.py target/release/quell dem.tif ...
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TypeAlias

import numpy as np
import rasterio
from numpy.typing import NDArray

Heights: TypeAlias = NDArray[np.float64]


def figures(heights: Heights, cell_m: float) -> Heights:
    """The slope at the 10th, 50th and 90th percentiles, and the mean size of the Laplacian."""
    slopes = np.degrees(np.arctan(np.hypot(*np.gradient(heights, cell_m))))
    bends = np.diff(heights, 2, axis=0)[:, 1:-1] + np.diff(heights, 2, axis=1)[1:-1]
    return np.append(np.percentile(slopes, [10, 50, 90]), np.abs(bends).mean())


def doubled_twice(quell: str, coarse: Heights, cell_m: float) -> Heights:
    with tempfile.TemporaryDirectory() as folder:
        rows, columns = coarse.shape
        header = f"ncols {columns}\nnrows {rows}\nxllcorner 0\nyllcorner 0\ncellsize {cell_m}"
        np.savetxt(Path(folder, "in.asc"), coarse, fmt="%.3f", header=header, comments="")
        for command in [
            "erode --input in.asc --set erosion.passes=0 --out a",
            "export a --to geotiff --detail 2",
        ]:
            subprocess.run([quell, *command.split()], cwd=folder, check=True, capture_output=True)
        with rasterio.open(Path(folder, "a/geotiff/height.tif")) as fine:
            return np.array(fine.read(1), dtype=np.float64)


def main() -> None:
    quell, *files = sys.argv[1:]
    print("| Ground | Slope, 10th percentile | Median | 90th | Curvature |\n|---|---|---|---|---|")
    for file in files:
        with rasterio.open(file) as source:
            rows, columns, cell_m = source.height // 4, source.width // 4, source.res[0]
            true = np.array(source.read(1)[: 4 * rows, : 4 * columns], dtype=np.float64)
        coarse = true.reshape(rows, 4, columns, 4).mean(axis=(1, 3))
        ours = doubled_twice(str(Path(quell).resolve()), coarse, 4 * cell_m)
        ratios = figures(ours, cell_m) / figures(true, cell_m)
        print(f"| {Path(file).stem} | {' | '.join(f'{ratio:.2f}' for ratio in ratios)} |")


if __name__ == "__main__":
    main()
