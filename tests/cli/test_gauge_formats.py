"""Every gauge format, link by link, on a lattice whose extents all differ."""

import re

import gauge_codecs as codecs
import numpy as np
from support import Case, command, datasets, main

SIZE = (4, 6, 8, 2)
LINKS = codecs.random_links(SIZE, 0.3)


class Formats(Case):
    def setUp(self):
        super().setUp()
        self.write("[run]\ntask = gauge\n[gauge]\nfile = in\nsave = out\nsave_format = hdf5\n")

    def assert_reads(self, data, expected, grid="1 1 1 1", settings=()):
        self.write(data, "in")
        ranks = np.prod([int(count) for count in grid.split()])
        result = self.run_job(f"lattice.ranks={grid}", *settings, ranks=ranks, overwrite=True)
        links = datasets(self.directory / "out")["gauge/links"]
        np.testing.assert_allclose(links, expected, atol=3e-7, rtol=0)
        np.testing.assert_allclose(np.linalg.det(links[:-1]), 1, atol=1e-13, rtol=0)
        return result

    def test_readers(self):
        files = {
            "NERSC 3x2 little": (codecs.nersc(LINKS, 2, "<c8", "IEEE32"), "1 2 1 1"),
            "NERSC from MILC": (codecs.nersc(LINKS, 3, ">c8", ""), "1 1 1 1"),
            "SciDAC": (codecs.scidac(LINKS, ">c8"), "2 1 1 1"),
            "MILC": (codecs.milc(LINKS, ">"), "1 3 1 1"),
            "DDalphaAMG": (codecs.ddalphaamg(LINKS, ">"), "1 1 1 1"),
            "openQCD": (codecs.openqcd(LINKS), "1 2 2 1"),
        }
        for name, (data, grid) in files.items():
            with self.subTest(name):
                self.assert_reads(data, LINKS, grid)

    def test_random_fields_without_a_magic_number(self):
        links = codecs.random_links(SIZE, 100)
        for encode in codecs.openqcd, codecs.ddalphaamg:
            self.write(encode(links), "in")
            self.assertIn("size = 4 6 8 2", self.check().stdout)

    def test_bare_lime_needs_the_size(self):
        data = codecs.lime_record("ildg-binary-data", LINKS.astype(">c8").tobytes())
        self.assert_reads(data, LINKS, settings=["lattice.size=4 6 8 2"])
        self.assert_one_error(self.check(status=2), "lattice.size")
        self.assert_one_error(self.check("lattice.size=4 6 8 4", status=2), "lattice.size")

    def test_an_antiperiodic_sign_is_removed(self):
        signed = LINKS.copy()
        signed[-1, ..., 3, :, :] *= -1
        log = self.assert_reads(codecs.scidac(signed, ">c16"), LINKS).stdout
        self.assertIn("antiperiodic sign", log)

    def test_writers(self):
        self.write(codecs.ddalphaamg(LINKS), "in")
        self.run_job("gauge.save_format=nersc", ranks=2)
        header, payload = (self.directory / "out").read_bytes().split(b"END_HEADER\n")
        stored = np.frombuffer(payload, ">c16").reshape(LINKS.shape)
        np.testing.assert_allclose(stored, LINKS, atol=1e-14, rtol=0)
        self.assertIn(f"CHECKSUM = {codecs.word_sum(stored):08x}\n", header.decode())
        stated = float(re.search(rb"PLAQUETTE = (.*)", header)[1])
        self.assertAlmostEqual(stated, codecs.plaquette(LINKS), delta=1e-13)

        self.run_job("gauge.save_format=ildg", ranks=2, overwrite=True)
        records = codecs.lime_records((self.directory / "out").read_bytes())
        self.assertEqual(records["ildg-binary-data"], stored.tobytes())
        self.assertIn(codecs.scidac_checksum(stored), records["scidac-checksum"])
        self.assertIn(b"<lx>4</lx><ly>6</ly><lz>8</lz><lt>2</lt>", records["ildg-format"])

    def test_saving_keeps_an_existing_file(self):
        self.write(codecs.ddalphaamg(LINKS), "in")
        self.write("precious", "out")
        self.assert_one_error(self.run_job(status=2), "--overwrite")
        self.assertEqual((self.directory / "out").read_text(), "precious")

    def test_damaged_links(self):
        with_nan = LINKS.copy()
        with_nan[1, 2, 3, 0, 1, 2, 2] = np.nan
        unmarked = codecs.ddalphaamg(LINKS)
        files = {
            "y link of site 0 3 2 1": codecs.scidac(with_nan, ">c16"),
            "header says": unmarked[:24] + unmarked[168:312] + unmarked[168:],
            "checksum": codecs.milc(LINKS, "<")[:-4] + bytes(4),
        }
        for phrase, data in files.items():
            with self.subTest(phrase):
                self.write(data, "in")
                self.assert_one_error(self.execute(command("inspect", "in"), 2), phrase)

    def test_damaged_headers(self):
        nersc = codecs.nersc(LINKS, 3, ">c16", "IEEE64BIG")
        files = [
            ("empty", b""),
            ("format is none of", b"some text, and more of it"),
            ("END_HEADER", nersc[:50]),
            ("truncated", nersc.replace(b"DIMENSION_1 = 4", b"DIMENSION_1 = 4096")),
            ("truncated", codecs.scidac(LINKS, ">c8")[:-20]),
            ("truncated", codecs.milc(LINKS, "<")[:-1]),
            ("truncated", codecs.openqcd(LINKS)[:-576]),
        ]
        for phrase, data in files:
            with self.subTest(phrase):
                self.write(data, "in")
                self.assert_one_error(self.check(status=2), phrase)


if __name__ == "__main__":
    main()
