#!/usr/bin/env python3
"""The memory that `halogrid check` foresees, against the peaks that the system measures.

The host's peak is the resident one. A GPU's is polled through CuPy, so nothing else may use the
card. A tiny job of the same kind is taken away, from the figures and from the peaks. Beside a GPU,
a small job's buffers on the host are only a few MiB, so the whole process is compared too.
"""

import argparse
import importlib
import os
import re
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parent.parent
MIB = 2**20
# A child's peak starts at its parent's, so the parent must be a small process.
MEASURE = """\
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss, file=sys.stderr)
sys.exit(status != 0)
"""
# A heavy quark on unit links takes few iterations, and as much memory as any.
QUARK = "gauge.start=unit;quark.mass=20;solver.tolerance=1e-3;solver.slice_tolerance=0"
PROPAGATORS = {
    "multigrid": "solver.method=multigrid;quark.mass=0.2;solver.tolerance=1e-10",
    "point": "measure.nucleon=yes",
    "gaussian": "source.type=gaussian;source.width=1;source.steps=2;measure.sinks=gaussian",
    "wall": "measure.sinks=wall;measure.max_momentum2=9",
    "saved": "measure.save_propagator=yes",
    "threepoint": "threepoint.separations=2",
    "loops": "loops.hits=1",
}
GAUGE = "run.task=gauge;gauge.start=unit"
FFT = "fft.tuning_seconds=0;field."


@dataclass(frozen=True)
class Case:
    name: str
    settings: str
    tiny: str


def lattice(side: int) -> str:
    return f"lattice.size={side} {side} {side} {side}"


def propagator_cases(side: int) -> Iterator[Case]:
    for name, keys in PROPAGATORS.items():
        yield Case(name, f"{QUARK};{lattice(side)};{keys}", f"{QUARK};{lattice(2)}")


def gauge_cases(side: int) -> Iterator[Case]:
    """Unit links are the same in any order, so the formats differ only in header and precision."""
    tiny, base = f"{GAUGE};{lattice(2)}", f"{GAUGE};{lattice(side)}"
    read = f"{base};gauge.start=;gauge.file=field"
    yield Case("heatbath", f"{base};gauge.start=heatbath;gauge.beta=6;gauge.sweeps=1", tiny)
    yield Case("fix", f"{base};gauge.fix=landau", tiny)
    yield Case("flow", f"{base};flow.time=0.01;flow.step=0.01", tiny)
    for name in "nersc", "ildg", "hdf5":
        yield Case(f"save {name}", f"{base};gauge.save=field;gauge.save_format={name}", tiny)
        yield Case(f"read {name}", read, tiny)
    size = [side] * 4
    unit = np.eye(3, dtype=complex)
    for name, header, link in (
        ("milc", struct.pack("<5i2f", 59354, *size, 6, 0), unit.astype("<c8").tobytes()),
        ("hirep", struct.pack(">5id", 3, *size, 1), unit.astype(">c16").tobytes()),
        ("openqcd", struct.pack("<4id", *size, 3), unit.tobytes()),
        ("ddalphaamg", struct.pack("<4id", *size, 3), unit.tobytes()),
        ("headerless", b"", unit.astype(">c16").tobytes()),
        ("bridge", b"", b"".join(b"%.1f\n" % number for number in unit.view(float).flat)),
    ):
        Path("field").write_bytes(header + link * (4 * side**4))
        yield Case(f"read {name}", f"{read};gauge.format={name}", tiny)
    np.save("field.npy", np.tile(unit, (*size, 4, 1, 1)))
    yield Case("read npy", read + ".npy", tiny)


def field_cases(side: int) -> Iterator[Case]:
    tiny = f"run.task=fft;{FFT}shape=4 4 4"
    field = np.ones((side, side, side))
    yield Case("fft", f"run.task=fft;{FFT}shape={side} {side} {side}", tiny)
    np.save("field.npy", field)
    yield Case("fft npy", f"run.task=fft;{FFT}file=field.npy", tiny)
    with h5py.File("field", "w") as file:
        file["field"] = field
    yield Case("poisson hdf5", f"run.task=poisson;{FFT}file=field", tiny)
    free = "poisson.boundary=free;poisson.gradient=yes"
    yield Case("free space", f"run.task=poisson;{FFT}file=field;{free}", tiny)


def batched_cases(count: int) -> Iterator[Case]:
    task = "run.task=batched;batched.file="
    a, b = np.tile(np.eye(16), (count, 1, 1)), np.ones((count, 16))
    np.savez("tiny.npz", A=a[:1], b=b[:1])
    np.savez("systems.npz", A=a, b=b)
    yield Case("solve npz", task + "systems.npz", task + "tiny.npz")
    with h5py.File("systems", "w") as file:
        file["A"] = a
    yield Case("inverse hdf5", task + "systems;batched.operation=inverse", task + "tiny.npz")


def search_cases(queens: int) -> Iterator[Case]:
    """A search's memory hardly depends on its size, so the tiny job is of another task."""
    tiny = f"{GAUGE};{lattice(2)}"
    yield Case("nqueens", f"run.task=nqueens;nqueens.n={queens}", tiny)
    yield Case("flowshop", "run.task=flowshop;flowshop.instance=ta011", tiny)


# Each group's size on a CPU, and on a GPU.
GROUPS: dict[str, tuple[Callable[[int], Iterator[Case]], int, int]] = {
    "propagator": (propagator_cases, 10, 20),
    "field": (field_cases, 128, 256),
    "batched": (batched_cases, 20000, 100000),
    "search": (search_cases, 10, 15),
    "gauge": (gauge_cases, 18, 28),
}


class Meter:
    def __init__(self, program: str, device: str) -> None:
        self.program, self.device = program, device
        self.cuda = importlib.import_module("cupy").cuda.runtime if device == "gpu" else None
        self.tiny_peaks: dict[str, tuple[int, int]] = {}

    def words(self, command: str, settings: str) -> list[str]:
        keys = [f"run.device={self.device}", *settings.split(";")]
        options = [word for key in keys for word in ("--set", key)]
        return [self.program, command, "job.ini", "--overwrite", *options]

    def free_on_gpu(self) -> int:
        return int(self.cuda.memGetInfo()[0]) if self.cuda else 0

    def measure(self, settings: str) -> tuple[int, int]:
        """The peaks on the host and on the GPU."""
        if self.cuda:  # cuFFT takes 30 MiB more while it compiles kernels, which it then caches
            subprocess.run(self.words("run", settings), capture_output=True, check=False)
        before = least = self.free_on_gpu()
        words = [sys.executable, "-Sc", MEASURE, *self.words("run", settings)]
        with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
            while self.cuda and run.poll() is None:
                least = min(least, self.free_on_gpu())
                time.sleep(0.001)
            errors = run.communicate()[1].decode()
        if run.returncode:
            raise RuntimeError(errors)
        return 1024 * int(errors.split()[-1]), before - least

    def foresee(self, settings: str) -> tuple[float, float]:
        """The figures in MiB for the job's device, and for the host beside a GPU."""
        checked = subprocess.run(
            self.words("check", settings), capture_output=True, text=True, check=False
        )
        main = re.search(r"; memory per rank: (\S+)", checked.stdout)
        beside = re.search(r"; host memory per rank: (\S+)", checked.stdout)
        if not main:
            raise RuntimeError(checked.stderr)
        return 1024 * float(main[1]), float(beside[1]) if beside else 0

    def compare(self, case: Case) -> str:
        main, buffers = np.subtract(self.foresee(case.settings), self.foresee(case.tiny))
        if case.tiny not in self.tiny_peaks:
            self.tiny_peaks[case.tiny] = self.measure(case.tiny)
        host, gpu = np.subtract(self.measure(case.settings), self.tiny_peaks[case.tiny]) / MIB
        pairs = [(self.device, main, gpu if self.cuda else host)]
        if self.cuda:
            empty = self.tiny_peaks[case.tiny][0] / MIB
            pairs += [("host", buffers, host), ("process", empty + buffers, empty + host)]
        return "   ".join(
            f"{name} {foreseen:7.1f} / {peak:7.1f} = {foreseen / max(peak, 0.1):4.2f}"
            for name, foreseen, peak in pairs
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"of {', '.join(GROUPS)}; by default all")
    parser.add_argument("--program", type=Path, default=ROOT / "build/halogrid")
    parser.add_argument("--device", choices=["cpu", "gpu"], default="cpu")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"there is no group {unknown.pop()}")
    meter = Meter(str(options.program.resolve()), options.device)
    print("foreseen / measured, in MiB")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("job.ini").write_text("[run]\nseed = 1\n")
        for group in options.groups or GROUPS:
            cases, on_cpu, on_gpu = GROUPS[group]
            for case in cases(on_gpu if meter.cuda else on_cpu):
                try:
                    outcome = meter.compare(case)
                except RuntimeError as error:
                    outcome = f"failed: {error}"
                print(f"{case.name:16}{outcome}", flush=True)


if __name__ == "__main__":
    main()
