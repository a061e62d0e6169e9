"""Runs the program as a user does. The environment says which one, and where:

HALOGRID          the program [build/halogrid]
HALOGRID_DEVICE   cpu or gpu [cpu]
HALOGRID_MPIEXEC  the launcher [mpirun]
HALOGRID_DATA     reference data made by others [../shared/data]
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path

import h5py

ROOT = Path(__file__).resolve().parents[2]
JOBSCRIPTS = ROOT / "jobscripts"
PROGRAM = Path(os.environ.get("HALOGRID", ROOT / "build/halogrid")).resolve()
INJECTED = PROGRAM.parent / "tests/faults/halogrid_injected"
DEVICE = os.environ.get("HALOGRID_DEVICE", "cpu")
MPIEXEC = os.environ.get("HALOGRID_MPIEXEC", "mpirun")
DATA = Path(os.environ.get("HALOGRID_DATA", ROOT.parent / "shared/data")).resolve()
SKIPPED = 77

# Open MPI otherwise spends most of a short run on looking for networks, and on ending a failed job.
os.environ.setdefault("OMPI_MCA_pml", "ob1")
os.environ.setdefault("OMPI_MCA_odls_base_sigkill_timeout", "0")

SMALL = """\
[lattice]
size = 4 4 4 4
[gauge]
start = heatbath
beta = 6.0
sweeps = 2
[quark]
kappa = 0.11
[solver]
method = bicgstab
"""

# A short job of each task; Case.write_inputs makes the files that they read.
FIELD = "[field]\nshape = 8 6 4\n[fft]\ntuning_seconds = 0\n"
TASKS = {
    "propagator": SMALL,
    "gauge": "[run]\ntask = gauge\n" + SMALL[: SMALL.index("[quark]")],
    "fft": "[run]\ntask = fft\n" + FIELD,
    "poisson": "[run]\ntask = poisson\n" + FIELD,
    "batched": "[run]\ntask = batched\n[batched]\nfile = systems.h5\n",
    "flowshop": "[run]\ntask = flowshop\n[flowshop]\ninstance = times\n",
    "nqueens": "[run]\ntask = nqueens\n[nqueens]\nn = 6\n",
}

needs_injected = unittest.skipUnless(INJECTED.exists(), "halogrid_injected is not built")
needs_matplotlib = unittest.skipUnless(find_spec("matplotlib"), "matplotlib is not installed")
needs_data = unittest.skipUnless(DATA.is_dir(), f"there is no reference data in {DATA}")


def command(*arguments, ranks=1, program=PROGRAM):
    launcher = [MPIEXEC, "-n", str(ranks)] if ranks > 1 else []
    return [*launcher, str(program), *map(str, arguments)]


def options(settings):
    """--set for each section.key=value."""
    return [word for setting in settings for word in ("--set", setting)]


def descendants(pid):
    listing = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, check=False).stdout
    return [found for child in map(int, listing.split()) for found in (child, *descendants(child))]


def datasets(path):
    """Every dataset of an HDF5 file, by name."""
    found = {}

    def take(name, item):
        if isinstance(item, h5py.Dataset):
            found[name] = item[()]

    with h5py.File(path) as file:
        file.visititems(take)
    return found


class Case(unittest.TestCase):
    """Each test has an empty working directory of its own."""

    def setUp(self):
        directory = tempfile.TemporaryDirectory(prefix="halogrid-")
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)

    def write(self, text, name="job.ini"):
        path = self.directory / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def write_inputs(self):
        self.write("3 2\n1 2 3\n4 5 6\n", "times")
        with h5py.File(self.directory / "systems.h5", "w") as file:
            file.update(A=[[[1.0]], [[2.0]]], b=[[1.0], [1.0]])

    def files(self):
        return sorted(path.name for path in self.directory.iterdir())

    def execute(self, words, status=0, env=None, **more):
        result = subprocess.run(
            words,
            cwd=self.directory,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=300,
            check=False,
            **more,
        )
        if status is not None:
            self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def check(self, *settings, status=0, config="job.ini", more=()):
        return self.execute(command("check", config, *options(settings), *more), status)

    def run_job(self, *settings, ranks=1, program=PROGRAM, overwrite=False, **more):
        words = ["run", "job.ini", *options([f"run.device={DEVICE}", *settings])]
        words += ["--overwrite"] * overwrite
        return self.execute(command(*words, ranks=ranks, program=program), **more)

    def report(self, *results, status=0):
        words = [ROOT / "tools/halogrid-report", *results, "--out=page.html", "--csv=table.csv"]
        return self.execute([sys.executable, *words], status)

    def assert_stopped_by_signal(self, run):
        status = run.wait(timeout=60)
        if status == 0 and run.args[0] == MPIEXEC:
            version = self.execute([MPIEXEC, "--version"]).stdout
            if re.search(r"HYDRA.*\s+Version:\s+4\.0", version):
                self.skipTest("MPICH 4.0's launcher loses any program's status after a signal")
        self.assertEqual(status, 75)

    def assert_one_error(self, result, *phrases):
        self.assertEqual(result.stderr.count("halogrid: error:"), 1, result.stderr)
        for phrase in phrases:
            self.assertIn(phrase, result.stderr)


def has_gpu():
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "job.ini").write_text(SMALL)
        words = command("run", "job.ini", *options(["run.task=gauge", "run.device=gpu"]))
        result = subprocess.run(words, cwd=directory, capture_output=True, text=True, check=False)
    return "has no GPU" not in result.stderr


def main():
    """Runs a module's tests; exits with SKIPPED if none could run."""
    if DEVICE == "gpu" and not has_gpu():
        print("skipped: there is no GPU")
        sys.exit(SKIPPED)
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(SKIPPED if len(result.skipped) >= result.testsRun else 0)
