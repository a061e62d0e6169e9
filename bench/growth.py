#!/usr/bin/env python3
"""How time and memory for each site or point change at ten times the volume."""

import argparse
import os
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from math import prod
from pathlib import Path

import h5py
import numpy as np

CONFIGS = Path(__file__).resolve().parent.parent / "configs"


@dataclass(frozen=True)
class Case:
    config: str
    phases: tuple[str, ...]
    sizes: dict[str, tuple[str, str]]  # by device
    settings: tuple[str, ...] = ()


# The smaller sizes exceed most caches. The larger lattice needs 14 GiB on a CPU, 79 on a GPU.
LATTICES = {"cpu": ("16x16x16x16", "16x32x32x40"), "gpu": ("24x24x24x32", "48x48x48x40")}
GRIDS = {"cpu": ("256x256x256", "512x512x640"), "gpu": ("256x256x512", "512x512x1280")}
BATCHES = {"cpu": ("20000", "200000"), "gpu": ("50000", "500000")}
PROPAGATOR = ("operator", "setup", "source", "solve", "contract")
CASES = {
    "propagator": Case("reference.ini", PROPAGATOR, LATTICES, ("quark.kappa=0.1342",)),
    "critical": Case("reference.ini", PROPAGATOR, LATTICES),
    "gauge": Case("reference.ini", ("gauge",), LATTICES, ("run.task=gauge",)),
    "fft": Case("fft.ini", ("fft",), GRIDS, ("fft.repeat=3",)),
    "poisson": Case("poisson.ini", ("fft",), GRIDS, ("fft.repeat=3",)),
    "batched": Case("batched.ini", ("factor",), BATCHES),
}


def sizing(case: Case, size: str, directory: Path) -> str:
    """The setting that gives the case this size."""
    if case.sizes is not BATCHES:
        return f"{'lattice.size' if case.sizes is LATTICES else 'field.shape'}={size}"
    random = np.random.default_rng(1)
    with h5py.File(directory / "systems.h5", "w") as file:
        file["A"] = random.random((int(size), 16, 16))
        file["b"] = random.random((int(size), 16))
    return f"batched.file={directory / 'systems.h5'}"


def measure(options: argparse.Namespace, case: Case, size: str) -> tuple[float, float, float]:
    """For each item: seconds, bytes of device memory, and bytes resident on the host."""
    with tempfile.TemporaryDirectory() as name:
        result = Path(name) / "result.h5"
        settings = [*case.settings, sizing(case, size, Path(name)), f"run.output={result}"]
        settings += [f"run.device={options.device}"]
        settings += [f"gauge.sweeps={options.sweeps}"] * (case.sizes is LATTICES)
        words = [options.program, "run", str(CONFIGS / case.config)]
        words += [word for setting in settings for word in ("--set", setting)]
        with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            raise SystemExit(f"failed: {' '.join(words)}")
        with h5py.File(result) as file:
            seconds = sum(file["timings"][phase].attrs["max"] for phase in case.phases)
            device_bytes = file.attrs["memory_peak"]
    items = prod(map(int, size.split("x")))
    return seconds / items, device_bytes / items, 1024 * usage.ru_maxrss / items


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=("cpu", "gpu"))
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--program", default="build/halogrid")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--sweeps", type=int, default=40)
    options = parser.parse_args()
    for name in options.cases:
        case = CASES[name]
        sizes = case.sizes[options.device]
        # In turns, so that other load touches both sizes alike.
        runs = [[measure(options, case, size) for size in sizes] for _ in range(options.repeats)]
        print(f"{name}: {sizes[0]} -> {sizes[1]}")
        for index, (label, scale) in enumerate(
            [("time, ns", 1e9), ("device memory, B", 1), ("host memory, B", 1)]
        ):
            small, large = (statistics.median(run[i][index] for run in runs) for i in (0, 1))
            print(
                f"  {label:17} {scale * small:12.4g} -> {scale * large:12.4g}"
                f" {100 * (large / small - 1):+5.0f}%",
                flush=True,
            )


if __name__ == "__main__":
    main()
