"""Eighty configurations in one run must need no more of anything than the first twenty."""

import os
import signal
import subprocess
import threading
from pathlib import Path

import h5py
import numpy as np
from support import DEVICE, PROGRAM, Case, command, descendants, main, options

CONFIGURATIONS = 80
SETTLED = 20
# Lets through under 35 KiB a configuration on the host; a field of this job has 190 KiB a rank.
# Without a leak, the heap still swings by up to 1.3 MiB, so a shorter run cannot tell.
HOST_SLACK_KIB = 2048
GPU_SLACK_MIB = 4

JOB = """\
[lattice]
size = 4 4 4 4
[gauge]
start = heatbath
beta = 6.0
sweeps = 2
configs = 1:10000:1 ; stopped by a signal, so that the ranks live until they are measured
fix = coulomb
save = field.{id}
[quark]
kappa = 0.11 0.10
csw = 1
stout_steps = 1
[source]
type = gaussian
width = 1
steps = 2
[solver]
tolerance = 1e-6
[multigrid]
block = 2 2 2 2
vectors = 4
[measure]
sinks = point wall
nucleon = yes
max_momentum2 = 1
"""


def ranks_below(pid):
    """The process and its descendants, where they run the program."""
    processes = [Path(f"/proc/{number}") for number in (pid, *descendants(pid))]
    return [process for process in processes if (process / "exe").resolve() == PROGRAM]


def host_use(rank):
    """KiB of private memory, open files, and mappings."""
    status = dict(line.split(":") for line in (rank / "status").read_text().splitlines())
    mappings = (rank / "maps").read_text().count("\n")
    return int(status["VmData"].split()[0]), len(list((rank / "fd").iterdir())), mappings


class Leaks(Case):
    def watch_gpu(self, progress):
        """A growing list of (configurations done, MiB in use), CUDA's own memory included."""
        query = ["--query-gpu=memory.used", "--format=csv,noheader,nounits", "--id=0", "-lms", "5"]
        watcher = subprocess.Popen(["nvidia-smi", *query], stdout=subprocess.PIPE)
        samples = []

        def read():
            with watcher:
                for line in watcher.stdout:
                    samples.append((len(progress), int(line)))

        reader = threading.Thread(target=read)
        reader.start()
        self.addCleanup(reader.join)
        self.addCleanup(watcher.terminate)
        return samples

    def sample_ensemble(self, ranks, samples):
        """Appends each rank's host_use after each configuration."""
        self.write(JOB)
        words = command("run", "job.ini", *options([f"run.device={DEVICE}"]), ranks=ranks)
        with subprocess.Popen(words, cwd=self.directory, stdout=subprocess.PIPE, text=True) as run:
            self.addCleanup(run.terminate)
            processes = []
            for line in run.stdout:
                if line.startswith("wrote job.") and len(samples) < CONFIGURATIONS:
                    processes = processes or ranks_below(run.pid)
                    samples.append([host_use(process) for process in processes])
                    for process in processes if len(samples) == CONFIGURATIONS else []:
                        os.kill(int(process.name), signal.SIGUSR1)
        self.assertEqual(run.returncode, 75)

    def check_ensemble(self, ranks):
        host = []
        gpu = self.watch_gpu(host) if DEVICE == "gpu" else None
        self.sample_ensemble(ranks, host)
        early, late = range(SETTLED - 10, SETTLED), range(CONFIGURATIONS - 10, CONFIGURATIONS)
        for rank in range(ranks):
            # Files and mappings come and go within a configuration; a leak adds 30 or more.
            before, after = (
                np.min([host[i][rank] for i in span], axis=0) for span in (early, late)
            )
            print(f"rank {rank}: KiB, files and mappings {before} -> {after}")
            np.testing.assert_array_less(after - before, [HOST_SLACK_KIB, 15, 15])
        if gpu is not None:
            before, after = (
                max(mib for done, mib in gpu if done in span) for span in (early, late)
            )
            print(f"GPU: {before} -> {after} MiB")
            self.assertLessEqual(after - before, GPU_SLACK_MIB)

        peaks = []
        for number in SETTLED, CONFIGURATIONS:
            with h5py.File(self.directory / f"job.{number}.h5") as file:
                peaks.append(file.attrs["memory_peak"])
        self.assertEqual(peaks[0], peaks[1])

    def setUp(self):
        super().setUp()
        if b"__asan_init" in PROGRAM.read_bytes():
            self.skipTest("AddressSanitizer holds freed memory back, and looks for leaks itself")

    def test_one_rank(self):
        self.check_ensemble(1)

    def test_two_ranks(self):
        self.check_ensemble(2)


if __name__ == "__main__":
    main()
