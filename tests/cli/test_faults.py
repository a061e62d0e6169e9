"""Faults on two ranks: one message, the right status, no hang, and earlier results untouched.

tests/faults sweeps failed allocations and full disks, and builds the program with injected faults.
"""

import re
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

import gauge_codecs as codecs
import h5py
import numpy as np
from support import (
    DEVICE,
    INJECTED,
    SMALL,
    TASKS,
    Case,
    command,
    datasets,
    main,
    needs_injected,
    options,
)

MESONS = "source0/mesons/point/q0q0"
MULTIGRID = ["solver.method=multigrid", "multigrid.block=2 2 2 2", "multigrid.vectors=4"]
STATUS_OF_UNSHARE = subprocess.run(
    "unshare -rm mount -t tmpfs none /mnt", shell=True, capture_output=True, check=False
).returncode


def fnv1a(data):
    value = 0xCBF29CE484222325
    for byte in data:
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return value


class Faults(Case):
    def setUp(self):
        super().setUp()
        self.write(SMALL)
        self.result = self.write("an earlier result", "job.h5")

    def assert_fails(self, status, phrase, *settings, **more):
        before = self.files()
        result = self.run_job(*settings, ranks=2, status=status, overwrite=True, **more)
        self.assert_one_error(result, phrase)
        self.assertEqual(self.files(), before)
        self.assertEqual(self.result.read_text(), "an earlier result")

    def test_a_nan_in_the_links_of_each_format(self):
        links = codecs.random_links((2, 2, 2, 4), 0.3)
        marker = links[3, 1, 0, 1, 2, 1, 1].real
        with_nan = links.copy()
        with_nan[3, 1, 0, 1, 2, 1, 1] = np.nan

        def below_a_true_header(encode):
            return encode(links).replace(marker.tobytes(), np.float64(np.nan).tobytes())

        with h5py.File(self.directory / "field", "w") as file:
            file["gauge/links"] = with_nan
        files = {
            "HDF5": (self.directory / "field").read_bytes(),
            "NERSC": codecs.nersc(with_nan, 2, ">c8", "IEEE32BIG"),
            "ILDG": codecs.lime_record("ildg-binary-data", with_nan.astype(">c16").tobytes()),
            "SciDAC": codecs.scidac(with_nan, ">c8"),
            "MILC": codecs.milc(with_nan, "<"),
            "openQCD": below_a_true_header(codecs.openqcd),
            "DDalphaAMG": below_a_true_header(codecs.ddalphaamg),
        }
        reading = ["gauge.start=", "gauge.file=field", "lattice.size=2 2 2 4"]
        for name, data in files.items():
            with self.subTest(name):
                self.write(data, "field")
                self.assert_fails(2, "z link of site 1 0 1 3 holds NaN", *reading)

    @needs_injected
    def test_a_nan_in_a_solve(self):
        for method in MULTIGRID, ["solver.method=bicgstab"], ["solver.method=cg"]:
            for kind in ["lasting"] if method is MULTIGRID else ["lasting", "passing"]:
                with self.subTest(method[0], kind=kind):
                    fault = {"HALOGRID_FAULT": f"{kind} 3 1"}
                    self.assert_fails(3, "broke down", *method, program=INJECTED, env=fault)

    @needs_injected
    def test_multigrid_recovers_within_the_memory_that_is_free(self):
        settings = [*MULTIGRID, "lattice.size=4 4 4 8", "solver.batch=12", f"run.device={DEVICE}"]
        listing = self.check(*settings, more=["--ranks", 2]).stdout
        usual, after_stall = (float(x) * 2**30 for x in re.findall(r"(\S+) GiB", listing))
        self.run_job("lattice.size=4 4 4 8", overwrite=True)
        expected = datasets(self.result)[MESONS]
        # A GPU starts in 16 bits, and always has the memory for single precision.
        when_short = "setting it up again" if DEVICE == "gpu" else "going on with CG"
        for needed, warning in (usual, when_short), (after_stall, "setting it up again"):
            with self.subTest(warning, needed=needed):
                env = {
                    "HALOGRID_FAULT": "passing 3 1",
                    "HALOGRID_FREE_BYTES": f"{2.1 * needed:.0f}",
                }
                ran = self.run_job(*settings, ranks=2, overwrite=True, program=INJECTED, env=env)
                self.assertIn(warning, ran.stdout)
                np.testing.assert_allclose(datasets(self.result)[MESONS], expected, atol=1e-8)
                with h5py.File(self.result) as file:
                    self.assertLess(
                        file.attrs["memory_peak"], 1.1 * needed + (DEVICE == "gpu") * 2**24
                    )

    def test_results_that_overflow(self):
        smearing = ["measure.sinks=gaussian", "source.width=1000", "source.steps=100"]
        self.assert_fails(3, "raise source.steps", *smearing, "lattice.size=2 2 2 4")
        self.write(TASKS["poisson"])
        self.assert_fails(3, "poisson.box", "fft.precision=single", "poisson.box=1e25 1e25 1e25")

    @needs_injected
    def test_a_failure_on_one_rank_alone(self):
        """The failed rank waits for seconds, so the tasks run side by side."""
        self.write_inputs()

        def run(task, occasion, rank):
            self.write(TASKS[task], f"{task}.ini")
            self.write("an earlier result", f"{task}.h5")
            words = ["run", f"{task}.ini", "--overwrite", *options([f"run.device={DEVICE}"])]
            fault = {"HALOGRID_FAULT": f"device {occasion} {rank}"}
            return self.execute(command(*words, ranks=2, program=INJECTED), 4, fault)

        occasions = {"propagator": 15, "gauge": 3, "fft": 6, "poisson": 6, "batched": 2}
        if DEVICE == "gpu":  # past the opening of CUDA IPC, which would only fall back
            occasions["gauge"] = 7
        with ThreadPoolExecutor(len(TASKS)) as threads:
            runs = {
                task: threads.submit(run, task, occasions.get(task, 3), number % 2)
                for number, task in enumerate(TASKS, 1)
            }
        for task, outcome in runs.items():
            with self.subTest(task):
                self.assert_one_error(outcome.result(), "the injected fault")
                self.assertEqual((self.directory / f"{task}.h5").read_text(), "an earlier result")
        self.assertIn("error: rank 1: ", runs["propagator"].result().stderr)  # as an abort says
        self.assertEqual([name for name in self.files() if ".h5." in name], [])

    @unittest.skipIf(STATUS_OF_UNSHARE, "a private file system cannot be mounted here")
    def test_a_disk_that_is_really_full(self):
        """So many sweeps would never end, if the disk were looked at only after them."""
        (self.directory / "disk").mkdir()
        script = (
            "mount -t tmpfs -o size=1m none disk && echo earlier >disk/out && "
            '{ "$@"; status=$?; ls disk; cat disk/out; exit $status; }'
        )
        endless = [f"run.device={DEVICE}", "gauge.sweeps=10000000", "lattice.size=8 8 8 8"]
        for settings in (
            ["run.output=disk/out", "measure.save_propagator=yes"],
            ["gauge.save=disk/out"],
        ):
            with self.subTest(settings[0]):
                words = command(
                    "run", "job.ini", "--overwrite", *options(endless + settings), ranks=2
                )
                result = self.execute(["unshare", "-rm", "sh", "-c", script, "sh", *words], 4)
                self.assert_one_error(result, "cannot write disk/out", "Free some space")
                self.assertRegex(
                    result.stdout, r"rank 1\nout\nearlier\n$|threads per rank \d+\nout\nearlier\n$"
                )

    def test_a_damaged_tuning_cache_is_rebuilt(self):
        self.write(TASKS["fft"].replace("tuning_seconds = 0", "tuning_seconds = 0.02"))
        cache = self.directory / "cache"

        def run():
            self.run_job(ranks=2, overwrite=True, env={"HALOGRID_CACHE_DIR": str(cache)})
            with h5py.File(self.result) as file:
                return file["fft"].attrs["chosen_by"], file["field"][()]

        expected = run()[1]
        (entry,) = cache.iterdir()
        whole = entry.read_bytes()
        heading, values, _, _ = whole.rsplit(b"\n", 3)
        out_of_range = heading + b"\n" + b"2147483647 " * len(values.split())
        for damaged in (
            whole[:-9] + b"\xff" * 9000,
            out_of_range + b"\n%016x\n" % fnv1a(out_of_range),
        ):
            entry.write_bytes(damaged)
            source, field = run()
            self.assertNotEqual(source, "cache")
            np.testing.assert_allclose(field, expected, atol=1e-12)
        self.assertEqual(run()[0], "cache")
        self.assertEqual(list(cache.iterdir()), [entry])

    def test_a_stopped_search_does_not_pass_for_finished(self):
        self.write(TASKS["flowshop"])
        self.write_inputs()
        self.run_job(overwrite=True)
        with h5py.File(self.result, "r+") as file:
            file["checkpoint/state"] = np.zeros((2, 20), int)
        self.assert_one_error(self.run_job(status=2), "checkpoint is damaged")
        (self.directory / "times").unlink()
        self.assert_one_error(self.run_job(status=2), "cannot open times")


if __name__ == "__main__":
    main()
