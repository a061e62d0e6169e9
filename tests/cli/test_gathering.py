"""comm.measure_gathering follows its own timings, and changes no correlator."""

import re

import numpy as np
from support import DEVICE, SMALL, Case, datasets, main

# The first coarse level is just too large for the rule to gather it.
SIZE = "8 8 12 16" if DEVICE == "gpu" else "4 4 6 8"
MULTIGRID = [f"lattice.size={SIZE}", "solver.method=multigrid", "multigrid.levels=3"]
MULTIGRID += ["multigrid.block=2 2 2 2", "multigrid.vectors=24 8"]
MEASURED = "comm.measure_gathering=yes"


class Gathering(Case):
    def pion(self):
        return datasets(self.directory / "job.h5")["source0/mesons/point/q0q0"][5]

    def test_the_quicker_layout_is_taken(self):
        self.write(SMALL)
        by_rule = self.run_job(*MULTIGRID, ranks=2).stdout
        self.assertNotRegex(by_rule, "level 1: .*whole")
        expected = self.pion()
        log = self.run_job(*MULTIGRID, MEASURED, ranks=2, overwrite=True).stdout
        found = re.search(r"level 1: a hop takes (\d+) us split, and (\d+) us whole", log)
        excess = float(found[1]) - 1.25 * float(found[2])
        if abs(excess) > 1.2:  # the log's figures are rounded
            self.assertEqual(bool(re.search("level 1: .*whole on every rank", log)), excess > 0)
        np.testing.assert_allclose(self.pion(), expected, rtol=1e-8)

    def test_check_allows_for_a_gathered_level(self):
        self.write(SMALL)
        checks = [self.check(*MULTIGRID, "lattice.ranks=1 1 1 2", *key) for key in ([], [MEASURED])]
        by_rule, measured = (re.search(r"; memory per rank: (\S+)", c.stdout)[1] for c in checks)
        self.assertGreater(float(measured), 1.05 * float(by_rule))


if __name__ == "__main__":
    main()
