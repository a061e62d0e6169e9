"""On seeded random lattices, rank counts and blocks, `check` says what `run` then does."""

import os
import random
import re

import h5py
import numpy as np
from support import DEVICE, SMALL, Case, command, datasets, main, options

CASES = 60 if "HALOGRID_LONG_TESTS" in os.environ else 6
MESONS = "source0/mesons/point/q0q0"


def draw_settings(generator):
    def numbers(*choices):
        return " ".join(str(generator.choice(choices)) for _ in range(4))

    size = generator.sample([2, 2, generator.choice([4, 6]), generator.choice([4, 6, 10])], 4)
    block = generator.choice(["auto", numbers(1, 2), numbers(1, 1, 2, 3)])
    position = " ".join(str(generator.randrange(extent)) for extent in size)
    physics = [f"lattice.size={' '.join(map(str, size))}", f"source.position={position}"]
    return physics, [f"multigrid.block={block}", f"multigrid.vectors={generator.randint(1, 7)}"]


class Agreement(Case):
    def assert_agree(self, physics, choices, ranks):
        settings = [*physics, *choices, "solver.method=multigrid"]
        words = options([*settings, f"run.device={DEVICE}"])
        checked = self.execute(command("check", "job.ini", *words, "--ranks", ranks), None)
        ran = self.run_job(*settings, ranks=ranks, status=checked.returncode, overwrite=True)
        if checked.returncode:
            self.assertEqual(checked.returncode, 2)
            self.assert_one_error(ran, checked.stderr)
            return False

        with h5py.File(self.directory / "job.h5") as file:
            stored = file["input"][()].decode()
            memory = float(re.search(r"memory per rank: (\S+)", checked.stdout)[1]) * 2**30
            self.assertAlmostEqual(file.attrs["memory_estimate"] / memory, 1, delta=1e-3)
        self.assertIn(stored, checked.stdout)
        split = datasets(self.directory / "job.h5")[MESONS]
        self.run_job(*physics, overwrite=True)
        whole = datasets(self.directory / "job.h5")[MESONS]
        np.testing.assert_allclose(split, whole, atol=1e-8 * abs(whole).max(), rtol=0)
        return True

    def test_check_and_run_agree(self):
        self.write(SMALL + "[measure]\nmax_momentum2 = 1\n")
        generator = random.Random(int(os.environ.get("HALOGRID_TEST_SEED", "1")))
        outcomes = set()
        for _ in range(CASES):
            case = (*draw_settings(generator), generator.randint(1, 4))
            with self.subTest(case):
                outcomes.add(self.assert_agree(*case))
        self.assertEqual(outcomes, {True, False})


if __name__ == "__main__":
    main()
