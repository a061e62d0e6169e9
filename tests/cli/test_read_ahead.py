"""Reading the next configuration ahead changes no result, and loses none that is finished."""

import os
import re
import signal
import subprocess
import time
import unittest

import gauge_codecs as codecs
import numpy as np
from support import Case, command, datasets, main, options
from test_faults import STATUS_OF_UNSHARE

JOB = "[run]\ntask = gauge\n[gauge]\nfile = field.{id}\nconfigs = 0:2\n"
# A smaller file would get no thread of its own.
MAKE = ["lattice.size=8 8 8 16", "gauge.file=", "gauge.start=unit", "gauge.save_format=ildg"]


def let_files_settle():
    """A file that has changed just now is not read ahead."""
    time.sleep(2.1)


def read_ahead(run):
    return [int(number) for number in re.findall(r"field.(\d+) was read ahead", run.stdout)]


class Formats(Case):
    def test_the_links_are_those_of_each_file(self):
        fields = [codecs.random_links((6, 12, 30, 2), 0.3, seed) for seed in range(6)]
        fields[2][-1, ..., 3, :, :] = 0
        fields += [codecs.random_links((4, 6, 8, 2), 0.3, seed) for seed in (6, 7)]
        signed = fields[3].copy()
        signed[-1, ..., 3, :, :] *= -1
        files = [
            codecs.milc(fields[0], ">"),
            codecs.nersc(fields[1], 2, "<c8", "IEEE32"),
            codecs.hirep(fields[2]),
            codecs.scidac(signed, ">c16"),
            codecs.milc_double(fields[4]),
            codecs.openqcd(fields[5]),
            codecs.milc(fields[6], "<"),
            codecs.npy(fields[7]),
        ]
        for number, data in enumerate(files):
            self.write(data, f"field.{number}")
        self.write(JOB + "save = out.{id}\nsave_format = hdf5\n")
        let_files_settle()
        for ranks in 1, 2:
            settings = ["gauge.configs=0:7", f"lattice.ranks=1 {ranks} 1 1"]
            run = self.run_job(*settings, ranks=ranks, overwrite=True)
            self.assertEqual(read_ahead(run), [1, 2, 3, 4, 5])
            self.assertIn("field.2 has open boundaries", run.stdout)
            self.assertIn("field.3 carries the quarks' antiperiodic sign", run.stdout)
            for number, expected in enumerate(fields):
                links = datasets(self.directory / f"out.{number}")["gauge/links"]
                np.testing.assert_allclose(links, expected, atol=3e-7, rtol=0)

    def test_check_counts_the_second_field(self):
        self.write(JOB)
        self.run_job(*MAKE, "gauge.save=field.{id}", "run.output=made/{id}")
        figures = [
            re.search(r"; memory per rank: (\S+)", self.check("run.device=cpu", ids).stdout)[1]
            for ids in ("gauge.configs=0", "gauge.configs=0:2")
        ]
        more = (float(figures[1]) - float(figures[0])) * 2**30
        self.assertAlmostEqual(more / (8**3 * 16 * 576), 1, delta=0.02)


class Faults(Case):
    def setUp(self):
        super().setUp()
        self.write(JOB)
        self.run_job(*MAKE, "gauge.save=field.{id}", "run.output=made/{id}")

    def assert_finished(self, *ids):
        self.assertEqual(
            [name for name in self.files() if ".h5" in name], [f"job.{i}.h5" for i in ids]
        )
        for number in ids:
            self.assertEqual(datasets(self.directory / f"job.{number}.h5")["gauge/plaquette"], 1)

    def test_a_corrupt_configuration(self):
        whole = (self.directory / "field.1").read_bytes()
        cases = {"truncated": whole[:99999], "checksum": whole[:99999] + b"?" + whole[100000:]}
        for cause, broken in cases.items():
            self.write(broken, "field.1")
            let_files_settle()
            run = self.run_job(status=2, overwrite=True)
            self.assert_one_error(run, "configuration 1", cause)
            self.assertEqual(1 in read_ahead(run), cause == "checksum")
            self.assert_finished(0, 2)
        self.write(whole, "field.1")
        self.assertIn("1 computed, 2 finished before", self.run_job().stdout)

    def test_a_stop_signal(self):
        """The list is so long that the run cannot end before the signal comes."""
        flow = ["flow.time=0.01", "flow.step=0.01"]
        for number in range(3, 200):
            os.link(self.directory / "field.0", self.directory / f"field.{number}")
        let_files_settle()
        words = command(
            "run", "job.ini", *options([*flow, "run.device=cpu", "gauge.configs=0:199"])
        )
        with subprocess.Popen(words, cwd=self.directory, stdout=-1, stderr=-1, text=True) as run:
            self.addCleanup(run.kill)
            self.assertTrue(any(line.startswith("configuration 1") for line in run.stdout))
            run.send_signal(signal.SIGUSR1)
            finished = 1 + run.stdout.read().count("wrote job.")
            self.assert_stopped_by_signal(run)
        log = self.run_job(*flow, f"gauge.configs=0:{finished}").stdout
        self.assertIn(f"1 computed, {finished} finished before", log)

    @unittest.skipIf(STATUS_OF_UNSHARE, "a private file system cannot be mounted here")
    def test_a_full_disk(self):
        """It has room for one saved field, and then gets room for all."""
        (self.directory / "disk").mkdir()
        let_files_settle()
        script = (
            'mount -t tmpfs -o size=7m none disk && { "$@"; echo "status $?"; ls disk; } && '
            'mount -o remount,size=30m disk && "$@"'
        )
        saving = options(["run.device=cpu", "gauge.save=disk/{id}", "gauge.save_format=ildg"])
        words = command("run", "job.ini", *saving)
        ran = self.execute(["unshare", "-rm", "sh", "-c", script, "sh", *words])
        self.assert_one_error(ran, "configuration 1", "cannot write disk/1")
        self.assertIn("status 4\n0\nhalogrid", ran.stdout)
        self.assertEqual(read_ahead(ran), [2])
        self.assertIn("2 computed, 1 finished before", ran.stdout)
        self.assert_finished(0, 1, 2)


if __name__ == "__main__":
    main()
