"""Correlators that other programs computed on real gauge fields."""

import json

import h5py
import numpy as np
from support import DATA, Case, main, needs_data


@needs_data
class Correlators(Case):
    def compare(self, case, file):
        channels = list(file["channels"].asstr())
        momenta = file["momenta"][:].tolist()
        for expected in case["correlators"]:
            mesons = file[f"source0/mesons/{expected['sink']}/{expected['quarks']}"][:]
            found = mesons[channels.index(expected["channel"]), momenta.index(expected["momentum"])]
            error = abs(found - np.array(expected["re"]) - 1j * np.array(expected["im"]))
            pion = abs(mesons[channels.index("g5-g5"), 0])
            self.assertLessEqual((error / pion).max(), case["tolerance"], expected["channel"])

    def run_cases(self, ranks):
        for case in json.loads((DATA / "correlators.json").read_text()):
            with self.subTest(case["file"]):
                self.write(f"[gauge]\nfile = {DATA / 'gauge' / case['file']}\n")
                settings = (f"{key}={value}" for key, value in case["settings"].items())
                self.run_job(*settings, ranks=ranks, overwrite=True)
                with h5py.File(self.directory / "job.h5") as file:
                    self.compare(case, file)

    def test_one_rank(self):
        self.run_cases(1)

    def test_two_ranks(self):
        self.run_cases(2)

    def test_four_ranks(self):
        self.run_cases(4)


if __name__ == "__main__":
    main()
