"""Coulomb and Landau gauge."""

import dense_qcd as qcd
import numpy as np
import support

JOB = """\
[lattice]
size = 6 4 4 6
[gauge]
start = heatbath
beta = 6.0
sweeps = 5
save = links.h5
save_format = hdf5
[quark]
kappa = 0.12
csw = 1
[solver]
tolerance = 1e-12
[measure]
nucleon = yes
"""


class GaugeFixing(support.Case):
    def compute(self, *settings, ranks=1):
        self.write(JOB)
        self.run_job(*settings, ranks=ranks, overwrite=True)
        links = support.datasets(self.directory / "links.h5")["gauge/links"]
        return links, support.datasets(self.directory / "job.h5")

    def test_fixing_changes_only_the_gauge(self):
        links, plain = self.compute()
        for gauge, axes in (("coulomb", 3), ("landau", 4)):
            fixed, result = self.compute(f"gauge.fix={gauge}")
            theta, functional = result["gauge/fixing/theta"], result["gauge/fixing/functional"]
            self.assertLess(qcd.theta(fixed, axes), 1e-14)
            np.testing.assert_allclose(
                theta[[0, -1]], [qcd.theta(links, axes), qcd.theta(fixed, axes)], rtol=1e-6
            )
            self.assertAlmostEqual(
                functional[-1],
                np.einsum("...ii", fixed[..., :axes, :, :]).real.mean() / 3,
                places=12,
            )
            self.assertGreater(functional[-1], 0.8)
            self.assertAlmostEqual(qcd.plaquette(fixed), qcd.plaquette(links), places=13)
            for name in ("source0/mesons/point/q0q0", "source0/nucleon/point/q0"):
                np.testing.assert_allclose(result[name], plain[name], rtol=0, atol=1e-10)

    def test_the_steps_are_the_same_on_any_process_grid(self):
        for gauge in ("coulomb", "landau"):
            settings = ["run.task=gauge", f"gauge.fix={gauge}"]
            expected = self.compute(*settings)[1]["gauge/fixing/theta"]
            for grid, ranks in (("3 1 1 1", 3), ("1 1 1 3", 3), ("1 2 1 2", 4)):
                result = self.compute(*settings, f"lattice.ranks={grid}", ranks=ranks)[1]
                np.testing.assert_allclose(
                    result["gauge/fixing/theta"][:12], expected[:12], rtol=1e-6
                )
                self.assertLessEqual(result["gauge/fixing/theta"][-1], 1e-14)

    def test_running_out_of_iterations_is_an_error(self):
        self.write(JOB)
        result = self.run_job("gauge.fix=landau", "gauge.fix_max_iterations=3", ranks=2, status=3)
        self.assert_one_error(result, "gauge.fix_max_iterations")
        self.assertEqual(self.files(), ["job.ini"])

    @support.needs_data
    def test_coulomb_functionals_match_milc(self):
        """The values are from MILC's test logs."""
        for name, expected in (("milc_l4444.milc", 0.894051297), ("milc_l4448.milc", 0.862916112)):
            path = support.DATA / "gauge" / name
            self.write(f"[run]\ntask = gauge\n[gauge]\nfile = {path}\nfix = coulomb\n")
            self.run_job(overwrite=True)
            functional = support.datasets(self.directory / "job.h5")["gauge/fixing/functional"]
            self.assertAlmostEqual(functional[-1], expected, delta=1e-6)


if __name__ == "__main__":
    support.main()
