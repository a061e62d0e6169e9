"""Ensembles, and runs that are stopped or killed and then continued."""

import contextlib
import os
import random
import signal
import subprocess
import time

import h5py
import numpy as np
from support import DEVICE, SMALL, Case, command, datasets, descendants, main, options

IDS = range(0, 16, 2)
CHAIN = SMALL + "[gauge]\nconfigs = 0:14:2\nsave = field.{id:03}\n"


class Ensembles(Case):
    def setUp(self):
        super().setUp()
        self.write(CHAIN)

    def results(self):
        return [name for name in self.files() if name.endswith(".h5")]

    def start(self, *settings, ranks, after):
        """A run that has printed a line with the words `after`."""
        words = command(
            "run", "job.ini", *options([f"run.device={DEVICE}", *settings]), ranks=ranks
        )
        run = subprocess.Popen(
            words, cwd=self.directory, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        self.addCleanup(run.__exit__, None, None, None)
        self.addCleanup(run.terminate)
        any(after in line for line in run.stdout)
        return run

    def kill_after(self, seconds, run, number):
        targets = [run.pid, *descendants(run.pid)]
        time.sleep(seconds)
        for pid in targets:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
        run.communicate(timeout=60)
        self.assertEqual(run.returncode, -number)

    def test_killed_runs_end_like_an_unbroken_one(self):
        self.run_job("run.output=whole.{id}.hdf", "gauge.save=")
        with h5py.File(self.directory / "whole.2.hdf") as file:
            seconds = file["timings/total"].attrs["max"]
        generator = random.Random(1)
        for ranks in 2, 1, 4, 1, 2:
            # The last configuration is out of reach, so that no run ends before it is killed.
            run = self.start("gauge.configs=0:14:2 9999999", ranks=ranks, after="configuration ")
            number = signal.SIGKILL if ranks > 1 else signal.SIGTERM
            self.kill_after(generator.uniform(0, 2) * seconds, run, number)
            for name in self.results():
                self.assertIn("input", datasets(self.directory / name))
        self.run_job(ranks=2)

        self.assertEqual(
            [
                name
                for name in self.files()
                if name.endswith(("lock", "partial")) and "9999999" not in name
            ],
            [],
        )
        for number in IDS:
            whole = datasets(self.directory / f"whole.{number}.hdf")
            resumed = datasets(self.directory / f"job.{number}.h5")
            for name, error in ("gauge/plaquette", 1e-13), ("source0/mesons/point/q0q0", 1e-9):
                np.testing.assert_allclose(resumed[name], whole[name], atol=error, rtol=0)

    def test_the_chain_continues_from_its_saved_fields(self):
        self.run_job("run.task=gauge", "gauge.configs=0 2", "gauge.save_format=ildg")
        log = self.run_job("run.task=gauge", "gauge.configs=0 2 5", "gauge.save_format=ildg").stdout
        self.assertIn("continuing the chain from field.002", log)
        self.assertIn("1 computed, 2 finished before", log)
        self.run_job("run.task=gauge", "gauge.configs=", "gauge.save=", "gauge.sweeps=7", ranks=2)
        resumed, whole = (datasets(self.directory / name) for name in ("job.5.h5", "job.h5"))
        history = "gauge/plaquette_history"
        np.testing.assert_allclose(resumed[history], whole[history][4:], atol=1e-13, rtol=0)

    def test_other_physics_is_refused_before_any_computing(self):
        self.run_job("gauge.configs=4")
        self.assert_one_error(self.run_job("quark.kappa=0.1", status=2), "job.4.h5", "quark.kappa")
        self.assertEqual(self.results(), ["job.4.h5"])

    def test_bad_configurations_cost_only_themselves(self):
        self.run_job("run.task=gauge", "run.output=made.{id}.hdf", "gauge.configs=0:3")
        self.write(SMALL + "[gauge]\nconfigs = 0:3\nfile = field.{id:03}\n")
        (self.directory / "field.001").unlink()
        self.write((self.directory / "field.002").read_bytes()[:-1] + b"?", "field.002")
        result = self.run_job("gauge.start=", ranks=2, status=2)
        self.assertRegex(
            result.stderr, "configuration 1: cannot open.*\n.*configuration 2.*checksum"
        )
        self.assertEqual(self.results(), ["job.0.h5", "job.3.h5"])
        with h5py.File(self.directory / "job.3.h5") as file:
            self.assertEqual(file["gauge"].attrs["id"], 3)
            self.assertEqual(file["gauge"].attrs["file"], "field.003")
        (self.directory / "field.003").unlink()
        self.assertIn("skipped job.3.h5", self.run_job("gauge.start=", "gauge.configs=3").stdout)

    def test_a_mistake_in_the_config_is_reported_once(self):
        self.assert_one_error(self.run_job("source.position=0 0 0 9", status=2), "outside")
        self.assert_one_error(self.check("run.output=one.h5", status=2), "{id}")
        self.assert_one_error(self.check("gauge.configs=", status=2), "no gauge.configs")
        self.assert_one_error(self.check("gauge.configs=1 0:2", status=2), "1 is listed twice")

    def test_array_tasks_split_the_list(self):
        array = {"ID": "3", "MIN": "1", "MAX": "5", "STEP": "2", "COUNT": "3"}
        env = {f"SLURM_ARRAY_TASK_{name}": value for name, value in array.items()}
        self.run_job("run.task=gauge", env=env)
        self.assertEqual(self.results(), ["job.14.h5", "job.2.h5", "job.8.h5"])

    def test_sigusr1_drops_the_configuration_in_hand(self):
        run = self.start("gauge.configs=0 9999999", ranks=2, after="configuration 9999999")
        run.send_signal(signal.SIGUSR1)
        self.assertEqual(run.stdout.read().count("received SIGUSR1"), 1)
        self.assert_stopped_by_signal(run)
        self.assertEqual(self.files(), ["field.000", "job.0.h5", "job.ini"])

    def test_time_limits(self):
        endless = ["gauge.configs=9999999"]
        slurm = {"SLURM_JOB_END_TIME": str(int(time.time()) + 1)}
        for settings, env in (endless, slurm), ([*endless, "run.time_limit=00:00:01"], {}):
            self.assertIn("time limit", self.run_job(*settings, env=env, status=75).stderr)
        self.assertEqual(self.files(), ["job.ini"])
        self.assert_one_error(self.check("run.time_limit=1:30", status=2), "hours:minutes:seconds")


if __name__ == "__main__":
    main()
