"""Boundaries, stout links, sources, sinks and the nucleon, against dense linear algebra."""

import dense_qcd as qcd
import numpy as np
import support

JOB = """\
[lattice]
size = 4 2 2 6
[gauge]
start = heatbath
beta = 6.0
sweeps = 3
save = links.h5
save_format = hdf5
[quark]
mass = 0.1
csw = 1.2
[source]
position = 3 1 0 4
[solver]
tolerance = 1e-13
[measure]
max_momentum2 = 1
nucleon = yes
save_propagator = yes
"""
ORIGIN = (3, 1, 0, 4)
SHAPE = (6, 2, 2, 4)
ANTIPERIODIC = (0, 0, 0, 1)


def point():
    weights = np.zeros(SHAPE)
    weights[ORIGIN[::-1]] = 1
    return qcd.unit_source(weights)


class Physics(support.Case):
    def compute(self, *settings, ranks=2, job=JOB):
        self.write(job)
        self.log = self.run_job(*settings, ranks=ranks, overwrite=True).stdout
        self.result = support.datasets(self.directory / "job.h5")
        return support.datasets(self.directory / "links.h5")["gauge/links"]

    def assert_close(self, found, expected):
        self.assertEqual(found.shape, expected.shape)
        self.assertLess(abs(found - expected).max(), 1e-10 * abs(expected).max())

    def assert_propagator(self, expected, quark=0):
        self.assert_close(self.result[f"source0/q{quark}/propagator"], expected)

    def assert_hadrons(self, sink, first, second, twists, pair="q0q0"):
        """The mesons of the two quarks, and the nucleon of the first."""
        momenta = self.result["momenta"]
        channels = [name.decode() for name in self.result["channels"]]
        if sink == "wall":
            moving, resting = (
                qcd.project(first, momenta, ORIGIN),
                qcd.project(second, 0 * momenta, ORIGIN),
            )
            mesons = [qcd.meson(channel, moving, resting) for channel in channels]
            ups = qcd.project(first, 0 * momenta, ORIGIN)
            nucleons = [qcd.nucleon(sign, ups, moving) for sign in (1, -1)]
        else:
            mesons = [
                qcd.project(qcd.meson(name, first, second), momenta, ORIGIN) for name in channels
            ]
            shifted = momenta + 1.5 * np.array(twists[:3])
            nucleons = [
                qcd.project(qcd.nucleon(sign, first, first), shifted, ORIGIN) for sign in (1, -1)
            ]
        wrapped = np.arange(SHAPE[0]) + ORIGIN[3] >= SHAPE[0]
        self.assert_close(self.result[f"source0/mesons/{sink}/{pair}"], np.array(mesons))
        self.assert_close(
            self.result[f"source0/nucleon/{sink}/q0"],
            np.array(nucleons) * (-1.0) ** (twists[3] * wrapped),
        )

    def test_twists_stout_links_and_every_sink(self):
        twists = (0.3, -1, 0.55, 1)
        links = self.compute(
            "quark.mass=0.1 -0.1",
            "quark.twist=0.3 -1 0.55",
            "quark.stout_steps=2",
            "quark.stout_rho=0.12",
            "source.type=gaussian",
            "source.width=1.1",
            "source.steps=3",
            "measure.sinks=gaussian wall point",
            "solver.batch=5",
            "lattice.ranks=2 1 1 2",
            ranks=4,
        )
        links = qcd.stout(qcd.stout(links, 0.12), 0.12)
        source = qcd.smear(links, twists, point(), 1.1, 3)
        quarks = [qcd.solve(qcd.dirac(links, mass, 1.2, twists), source) for mass in (0.1, -0.1)]
        for i, quark in enumerate(quarks):
            self.assert_propagator(quark, i)
        self.assert_hadrons("point", *quarks, twists, "q0q1")
        self.assert_hadrons("wall", *quarks, twists, "q0q1")
        smeared = [qcd.smear(links, twists, quark, 1.1, 3) for quark in quarks]
        self.assert_hadrons("gaussian", *smeared, twists, "q0q1")
        self.assertIn("warning: a wall", self.log)

    def test_open_boundaries(self):
        links = self.compute(
            "quark.boundary_t=open", "quark.cf=1.3", "multigrid.block=2 2 2 1", ranks=3
        )
        quark = qcd.solve(qcd.dirac(links, 0.1, 1.2, (0, 0, 0, 0)), point(), cf=1.3)
        self.assert_propagator(quark)
        self.assertFalse(self.result["source0/q0/propagator"][[0, -1]].any())
        self.assert_hadrons("point", quark, quark, (0, 0, 0, 0))
        refused = self.check(
            "quark.boundary_t=open", "source.position=0 0 0 5", status=2, more=["--overwrite"]
        )
        self.assert_one_error(refused, "open boundary", "from 1 to 4")

    def test_a_field_with_open_boundaries(self):
        links = self.compute("run.task=gauge")
        links[-1, ..., 3, :, :] = 0
        header = b"\x45\x67\x89\xab\x00\x01\xc0\x00" + links.nbytes.to_bytes(8, "big")
        self.write(
            header + b"ildg-binary-data".ljust(128, b"\0") + links.astype(">c16").tobytes(),
            "open.lime",
        )
        job = JOB.replace("start = heatbath\nbeta = 6.0\nsweeps = 3", "file = open.lime")
        fixed = self.compute(
            "quark.boundary_t=open", "quark.stout_steps=1", "gauge.fix=landau", job=job
        )
        self.assertAlmostEqual(self.result["gauge/plaquette"], qcd.plaquette(links), places=13)
        self.assertAlmostEqual(qcd.plaquette(fixed), qcd.plaquette(links), places=13)
        self.assertLess(qcd.theta(fixed, 4), 1e-14)
        self.assert_propagator(
            qcd.solve(qcd.dirac(qcd.stout(fixed, 0.1), 0.1, 1.2, (0, 0, 0, 0)), point(), cf=1)
        )
        self.assert_one_error(self.run_job(status=2, overwrite=True), "quark.boundary_t = open")

    def test_a_wall_source_in_coulomb_gauge(self):
        links = self.compute("source.type=wall", "gauge.fix=coulomb", "measure.max_momentum2=0")
        weights = np.zeros(SHAPE)
        weights[ORIGIN[3]] = 1
        self.assert_propagator(
            qcd.solve(qcd.dirac(links, 0.1, 1.2, ANTIPERIODIC), qcd.unit_source(weights))
        )
        self.assertNotIn("warning", self.log)

    def test_z2_noise_is_the_same_on_any_rank_count(self):
        settings = ["source.type=z2", "source.position=3 1 0 4  3 1 0 4"]
        links = self.compute(*settings, ranks=1)
        quark, other = (self.result[f"source{k}/q0/propagator"] for k in (0, 1))
        column = quark[..., :, 0, :, 0].reshape(-1, 4, 3).transpose(1, 0, 2).ravel()
        weights = (qcd.dirac(links, 0.1, 1.2, ANTIPERIODIC) @ column).reshape(4, *SHAPE, 3)[
            0, ..., 0
        ]
        signs = np.round(np.sqrt(2) * weights, 9)
        self.assertEqual(set(signs[ORIGIN[3]].ravel()), {1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j})
        self.assertFalse(np.delete(signs, ORIGIN[3], axis=0).any())
        self.assert_propagator(
            qcd.solve(qcd.dirac(links, 0.1, 1.2, ANTIPERIODIC), qcd.unit_source(weights))
        )
        self.assertGreater(abs(quark - other).max(), 0.1)
        self.compute(*settings, "lattice.ranks=2 1 1 1")
        self.assert_propagator(quark)

    def test_the_nucleon_is_positive_and_does_not_see_the_boundaries(self):
        job = JOB.replace("heatbath\nbeta = 6.0\nsweeps = 3", "unit")
        self.compute("source.position=0 0 0 0  3 1 1 5", "quark.twist=0.2 0 0.1", job=job)
        first, second = (self.result[f"source{k}/nucleon/point/q0"] for k in (0, 1))
        self.assertTrue((first[0, 0, :3].real > 0).all())
        self.assert_close(second, first)

    def test_far_time_slices_of_a_heavy_quark(self):
        times, mass = 48, 20
        job = JOB.replace("heatbath\nbeta = 6.0\nsweeps = 3", "unit")
        settings = [
            f"lattice.size=2 2 2 {times}",
            f"quark.mass={mass}",
            "source.type=wall",
            "source.position=0 0 0 0",
            "solver.tolerance=1e-10",
        ]
        # At momentum 0 the free quark is (1 + m)^-(t + 1) in two spins, and as much from behind.
        t = np.arange(1, times)
        expected = 8 * 6 * ((1.0 + mass) ** (-2 * t - 2) + (1.0 + mass) ** (2 * t - 2 * times - 2))

        def worst_error(*more):
            self.compute(*settings, *more, job=job)
            return abs(self.result["source0/mesons/point/q0q0"][5, 0, 1:] / expected - 1).max()

        self.assertGreater(worst_error("solver.slice_tolerance=0"), 0.5)
        self.assertLess(worst_error(), 1e-8)
        for method in ("multigrid", "bicgstab"):
            self.assertLess(
                worst_error("solver.slice_tolerance=1e-10", f"solver.method={method}"), 1e-7
            )
            self.assertLessEqual(self.result["source0/q0/residual"].max(), 1e-10)

    def test_heavy_quarks_are_right_with_no_key_set(self):
        job = JOB[: JOB.index("[solver]")].replace("4 2 2 6", "4 2 2 64")
        for mass, method in ((1, "auto"), (4, "auto"), (2, "multigrid")):
            self.compute(
                f"quark.mass={mass}",
                "solver.method=cg",
                "solver.slice_tolerance=1e-13",
                job=job,
                ranks=1,
            )
            exact = self.result["source0/mesons/point/q0q0"][5, 0]
            self.assertLess(abs(exact).min(), 1e-18 * abs(exact).max())
            self.compute(f"quark.mass={mass}", f"solver.method={method}", job=job)
            self.assertLess(
                abs(self.result["source0/mesons/point/q0q0"][5, 0] / exact - 1).max(), 1e-8
            )

    def test_a_heavy_quark_next_to_an_open_boundary(self):
        job = JOB[: JOB.index("[solver]")].replace("4 2 2 6", "2 2 2 128")
        settings = ["quark.mass=4", "quark.boundary_t=open", "source.position=0 0 0 1"]
        pions = []
        for method in ("bicgstab", "multigrid"):
            self.compute(*settings, f"solver.method={method}", job=job)
            pions.append(self.result["source0/mesons/point/q0q0"][5, 0, :-2])
        self.assertLess(abs(pions[1] / pions[0] - 1).max(), 1e-8)

    def test_a_quark_next_to_an_eigenvalue(self):
        """The constant modes have the eigenvalue m, which is too small for a cycle in 16 bits."""
        mass = 1e-4
        self.write("[lattice]\nsize = 8 8 8 8\n[gauge]\nstart = unit\n")
        ran = self.run_job(f"quark.mass={mass}", "quark.boundary_t=periodic", ranks=2)
        self.assertNotIn("stalled", ran.stdout)
        result = support.datasets(self.directory / "job.h5")
        self.assertLessEqual(result["source0/q0/iterations"].max(), 60)
        pion = result["source0/mesons/point/q0q0"][5, 0].real
        self.assertAlmostEqual(pion.sum() * 8**4 * mass**2 / 12, 1, delta=1e-4)

    def test_a_lone_low_mode_does_not_overflow_16_bits(self):
        """This field has a lone low mode, whose solution is large on a few coarse sites."""
        if support.DEVICE != "gpu":
            self.skipTest("only a GPU computes in 16 bits")
        self.write((support.ROOT / "configs/reference.ini").read_text())
        field = ["lattice.size=24 24 24 48", "gauge.beta=5.7", "gauge.sweeps=100", "run.seed=4711"]
        ran = self.run_job(*field, "quark.csw=1.568", "quark.kappa=0.1425")
        self.assertIn("improving its setup", ran.stdout)
        self.assertNotIn("broken down", ran.stdout + ran.stderr)
        result = support.datasets(self.directory / "job.h5")
        self.assertLessEqual(result["source0/q0/iterations"].max(), 60)

    def test_cg_next_to_an_eigenvalue(self):
        """Single precision cannot hold the square of this mass beside 1."""
        mass = 1e-7
        self.write("[lattice]\nsize = 4 4 4 4\n[gauge]\nstart = unit\n[solver]\nmethod = cg\n")
        self.run_job(f"quark.mass={mass}", "quark.boundary_t=periodic", "solver.tolerance=1e-9")
        pion = support.datasets(self.directory / "job.h5")["source0/mesons/point/q0q0"][5, 0].real
        self.assertAlmostEqual(pion.sum() * 4**4 * mass**2 / 12, 1, delta=1e-6)

    def test_bicgstab_on_unit_links(self):
        job = JOB.replace("heatbath\nbeta = 6.0\nsweeps = 3", "unit").replace("3 1 0 4", "0 0 0 0")
        settings = ["lattice.size=4 4 4 4", "quark.mass=0.02", "quark.boundary_t=periodic"]
        self.compute(*settings, "solver.method=bicgstab", "solver.tolerance=1e-10", job=job)
        self.assertNotIn("warning", self.log)
        self.assertLessEqual(self.result["source0/q0/residual"].max(), 1e-10)


if __name__ == "__main__":
    support.main()
