"""Times 12 solves on CuPy arrays against the same solves in the program.

Usage: python bench/cupy_solves.py [N [cpu]]
The lattice has N^3 x 2N sites, and 32 is the reference problem. `cpu` takes numpy's arrays instead.
"""

import importlib
import statistics
import sys
import tempfile
import time
from pathlib import Path

import h5py

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "library/python"))

import halogrid

SOURCES = 3
QUARK = {"kappa": 0.1348, "csw": 1.769}


def in_program(size: tuple[int, ...], device: str) -> tuple[float, list[int]]:
    """The mean time of the sources, and the iterations of each."""
    with tempfile.TemporaryDirectory() as folder:
        job = {
            "run": {"output": Path(folder, "job.h5"), "device": device},
            "lattice.size": size,
            "gauge": {"start": "heatbath", "beta": 6},
            "quark": QUARK,
            "source.position": [(0, 0, 0, t) for t in range(SOURCES)],
            "solver.method": "multigrid",
        }
        halogrid.run(job, quiet=True)
        with h5py.File(Path(folder, "job.h5")) as file:
            iterations = [int(max(file[f"source{t}/q0/iterations"])) for t in range(SOURCES)]
            return file["timings/solve"].attrs["max"] / SOURCES, iterations


def in_python(gauge: halogrid.Gauge) -> tuple[float, list[int]]:
    """Likewise. Each time includes making the result's array."""
    xp = importlib.import_module("cupy" if gauge.device == "gpu" else "numpy")
    seconds, iterations = [], []
    with halogrid.Dirac(gauge, method="multigrid", propagators=SOURCES, **QUARK) as dirac:
        b = xp.empty((12, *dirac.spinor_shape), complex)
        for t in range(SOURCES):
            b[...] = 0
            b[:, t, 0, 0, 0] = xp.eye(12).reshape(12, 4, 3)
            complex(b.sum())  # waits for the GPU
            start = time.perf_counter()
            dirac.solve(b)
            seconds.append(time.perf_counter() - start)
            iterations.append(int(dirac.iterations.max()))
    return statistics.fmean(seconds), iterations


def main() -> None:
    extent = int(sys.argv[1]) if len(sys.argv) > 1 else 32
    device = sys.argv[2] if len(sys.argv) > 2 else "gpu"
    size = (extent, extent, extent, 2 * extent)
    gauge = halogrid.Gauge.heatbath(size, 6, device=device)
    # In the first round, whichever comes first loads the kernels, and CuPy fills its pool.
    for name in "cold", "warm":
        python, program = in_python(gauge), in_program(size, device)
        print(f"{name} program: {program[0]:.4f} s, iterations {program[1]}")
        print(f"{name} Python:  {python[0]:.4f} s, iterations {python[1]}")
        print(f"{name} ratio:   {python[0] / program[0]:.3f}", flush=True)


if __name__ == "__main__":
    main()
