"""The layout of a result file, and what becomes of a finished one."""

import os

import h5py
import numpy as np
from support import DEVICE, SMALL, Case, command, datasets, main


class Result(Case):
    def setUp(self):
        super().setUp()
        self.write(SMALL)
        self.result = self.directory / "job.h5"

    def test_a_lone_process_needs_none_of_the_sites_networks(self):
        networks = {"OMPI_MCA_pml": "absent", "OMPI_MCA_btl": "absent"}
        self.assertIn("wrote job.h5", self.run_job(env=networks).stdout)

    def test_layout(self):
        self.run_job(
            *("lattice.size=4 2 6 4", "lattice.ranks=1 1 2 1", "quark.kappa=0.1 0.11"),
            *("source.position=0 0 0 0  1 1 4 3", "source.width=1", "source.steps=3"),
            *("measure.sinks=point gaussian", "measure.max_momentum2=1"),
            "measure.save_propagator=yes",
            ranks=2,
        )
        with h5py.File(self.result) as file:
            self.check_provenance(file)
            self.assertEqual(file["gauge/plaquette_history"].shape, (2,))
            self.assertAlmostEqual(file["gauge/plaquette"][()], file["gauge/plaquette_history"][1])
            channels = list(file["channels"].asstr())
            self.assertEqual(len(channels), 18)
            self.assertEqual(list(file["momenta"][0]), [0, 0, 0])
            self.assertEqual(list(file["source1"].attrs["position"]), [1, 1, 4, 3])

            quark = file["source1/q1"]
            self.assertAlmostEqual(quark.attrs["kappa"], 0.11)
            self.assertAlmostEqual(quark.attrs["mass"], 1 / 0.22 - 4)
            self.assertEqual(quark["iterations"].shape, (12,))
            self.assertLessEqual(quark["residual"][:].max(), 1e-10)
            self.assertEqual(len(quark["history"]), quark["iterations"][:].max())
            self.assertLess(quark["history"][-1], 1e-10)
            self.assertEqual(quark["propagator"].shape, (4, 6, 2, 4, 4, 4, 3, 3))
            for sink in "point", "gaussian":
                self.assertEqual(list(file[f"source1/mesons/{sink}"]), ["q0q0", "q0q1", "q1q1"])
            mesons = file["source1/mesons/point/q1q1"][:]
            self.assertEqual(mesons.shape, (18, len(file["momenta"]), 4))
            density = abs(quark["propagator"][:]) ** 2
        self.assertEqual(density.sum(axis=(4, 5, 6, 7)).argmax(), ((3 * 6 + 4) * 2 + 1) * 4 + 1)
        pion = np.roll(density.reshape(4, -1).sum(axis=1), -3)
        np.testing.assert_allclose(mesons[channels.index("g5-g5"), 0], pion, rtol=1e-10)

        summary = self.execute(command("inspect", "job.h5")).stdout
        self.assertRegex(summary, r"/source1/q1/residual +\[12\]")
        self.write(self.result.read_bytes()[:-1000], "job.h5")
        self.assert_one_error(self.execute(command("inspect", "job.h5"), 2), "truncated")

    def check_provenance(self, file):
        expected = {"format_version": 1, "task": "propagator", "ranks": 2, "nodes": 1}
        self.assertEqual({name: file.attrs[name] for name in expected}, expected)
        self.assertEqual(list(file.attrs["process_grid"]), [1, 1, 2, 1])
        self.assertEqual(file.attrs["device"] == "cpu", DEVICE == "cpu")
        self.assertRegex(file["input"].asstr()[()], r"batch = auto +; 12\n")
        for phase in "total", "setup", "solve", "contract":
            times = file["timings"][phase].attrs
            self.assertGreaterEqual(times["calls"], 1)
            self.assertTrue(0 < times["min"] <= times["mean"] <= times["max"])

    def test_finished_results_are_skipped_or_refused(self):
        self.run_job()
        first = self.result.read_bytes()
        self.write("", "job.h5.lock")  # as a kill just after the rename leaves it
        same = self.run_job("solver.method=cg", "solver.tolerance=0.1d-9", "lattice.ranks=1 1 1 1")
        self.assertIn("skipped", same.stdout)
        self.assertEqual(self.files(), ["job.h5", "job.ini"])
        self.assert_one_error(self.run_job("quark.csw=1", status=2), "quark.csw", "--overwrite")
        self.assertEqual(self.result.read_bytes(), first)

        before = datasets(self.result)
        self.write(before["input"])
        self.run_job(overwrite=True)
        self.assertNotEqual(self.result.read_bytes(), first)
        name = "source0/mesons/point/q0q0"
        np.testing.assert_allclose(datasets(self.result)[name], before[name], atol=1e-9)

    def test_the_phases_account_for_the_total(self):
        self.run_job("run.task=gauge", "gauge.sweeps=100")
        with h5py.File(self.result) as file:
            times = {name: timer.attrs["max"] for name, timer in file["timings"].items()}
        self.assertLessEqual({"startup", "gauge", "commit"}, set(times))
        total = times.pop("total")
        self.assertAlmostEqual(sum(times.values()) / total, 1, delta=0.2)

    def test_a_foreign_file_is_kept(self):
        self.write("notes", "job.h5")
        self.assert_one_error(self.run_job(status=2), "--overwrite")
        self.assertEqual(self.result.read_text(), "notes")

    def test_a_long_path_and_unset_threads(self):
        folder = self.directory.joinpath(*["résultats: " + "x" * 100] * 6)
        folder.mkdir(parents=True)
        self.write(f"{SMALL}[run]\ntask = gauge\noutput = {folder}/out.h5\n")
        words = command("run", "job.ini", ranks=2)
        self.execute(["env", "-u", "OMP_NUM_THREADS", *words])
        with h5py.File(folder / "out.h5") as file:
            self.assertLessEqual(file.attrs["threads"], max(1, len(os.sched_getaffinity(0)) // 2))


if __name__ == "__main__":
    main()
