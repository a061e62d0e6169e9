"""Gauge files that other programs wrote."""

import json
import re

import h5py
from support import DATA, Case, command, main, needs_data


@needs_data
class Samples(Case):
    def test_plaquettes(self):
        for name, expected in json.loads((DATA / "gauge_files.json").read_text()).items():
            with self.subTest(name):
                self.write(f"[run]\ntask = gauge\n[gauge]\nfile = {DATA / 'gauge' / name}\n")
                size = " ".join(map(str, expected["size"])) if "bare" in name else ""
                log = self.run_job(f"lattice.size={size}", ranks=2, overwrite=True).stdout
                self.assertEqual("antiperiodic sign" in log, "antiperiodic" in name)
                self.assertEqual("open boundaries" in log, "_open_" in name)
                with h5py.File(self.directory / "job.h5") as file:
                    gauge = {key: value[()] for key, value in file["gauge"].items()}
                # The references are of the links as stored, some of which are in single precision.
                self.assertAlmostEqual(gauge["plaquette"], expected["plaquette"], delta=5e-7)
                if "antiperiodic" not in name:
                    self.assertAlmostEqual(gauge["link_trace"], expected["link_trace"], delta=5e-7)

    def test_inspect(self):
        summary = self.execute(command("inspect", DATA / "gauge/milc_l4448.milc")).stdout
        self.assertRegex(summary, r"(?s)MILC.*4 4 4 8.*13f3b413 161f7dde")
        self.assertAlmostEqual(float(re.search(r"plaquette +(\S+)", summary)[1]), 0.5690557)


if __name__ == "__main__":
    main()
