"""Every gauge format, link by link, on a lattice whose extents all differ."""

import re
import resource
import xml.etree.ElementTree as ET

import gauge_codecs as codecs
import numpy as np
from support import Case, command, datasets, main, options

SIZE = (4, 6, 8, 2)
LINKS = codecs.random_links(SIZE, 0.3)
SIZED = ["lattice.size=4 6 8 2"]


def restated(data, **values):
    """A NERSC file with other values in its header."""
    for key, value in values.items():
        data = re.sub(rb"%s +=.*" % key.encode(), f"{key} = {value}".encode(), data, count=1)
    return data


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

    def test_readers_in_many_pieces(self):
        """A time slice of a brick is more than a piece."""
        links = codecs.random_links((6, 12, 30, 4), 0.3)
        links[-1, ..., 3, :, :] = 0
        sized = ["lattice.size=6 12 30 4"]
        files = {
            "HiRep": (codecs.hirep(links), "1 1 2 2"),
            "openQCD": (codecs.openqcd(links), "1 1 1 1"),
            "double MILC": (codecs.milc_double(links), "2 1 1 1"),
            "text": (codecs.bridge(links, "{:.9E}\r\n").replace(b"E", b"D"), "1 2 1 1"),
            "directions first": (codecs.npy(np.moveaxis(links, 4, 0).copy()), "1 1 1 2"),
        }
        for name, (data, grid) in files.items():
            with self.subTest(name):
                self.assertIn("open boundaries", self.assert_reads(data, links, grid, sized).stdout)

    def test_checksums_of_large_planes(self):
        """Sites then share their CRCs, in groups of odd and of even size."""
        links = codecs.random_links((14, 12, 4, 2), 0.3)
        data = codecs.scidac(links, ">c8")
        self.assertNotIn("warning", self.assert_reads(data, links, "1 1 2 1").stdout)
        self.run_job("gauge.save_format=ildg", overwrite=True)
        records = codecs.lime_records((self.directory / "out").read_bytes())
        stored = np.frombuffer(records["ildg-binary-data"], ">c16").reshape(links.shape)
        self.assertIn(codecs.scidac_checksum(stored), records["scidac-checksum"])

    def test_readers_of_plainer_files(self):
        files = {
            "old MILC": codecs.milc_version_1(LINKS),
            "Grid": codecs.grid_checkpoint(LINKS) + b"\n",
            "HiRep": codecs.hirep(LINKS),
            "headerless": LINKS.astype("<c8").tobytes(),
            "Fortran's order": codecs.npy(np.asfortranarray(LINKS, ">c8")),
        }
        for name, data in files.items():
            with self.subTest(name):
                self.assertNotIn("warning", self.assert_reads(data, LINKS, settings=SIZED).stdout)

    def test_the_axes_of_an_array_are_found_or_asked_for(self):
        rough = codecs.random_links((4, 2, 6, 4), 0.1)
        for array in codecs.transformed(rough), np.moveaxis(codecs.transformed(rough), 4, 0):
            self.write(codecs.npy(array.copy()), "in")
            self.assertIn("size = 4 2 6 4", self.check().stdout)
        self.write(codecs.npy(rough), "in")
        self.assert_one_error(self.check(status=2), "npy-sites-first")
        self.assertIn("size = 4 2 6 4", self.check("gauge.format=npy-sites-first").stdout)
        self.check("lattice.size=4 2 6 4")

    def test_stale_headers_are_read_with_a_warning(self):
        nersc = codecs.nersc(LINKS, 3, ">c16", "IEEE64BIG\nLINK_TRACE = 0.1")
        muddled = restated(nersc, FLOATING_POINT="IEEE32BIG", DATATYPE="4D_SU3_GAUGE")
        stale = codecs.lime_record("xlf-info", b"plaquette = 0.1") + codecs.scidac(LINKS, ">c8")
        tripled = restated(nersc, PLAQUETTE=3 * codecs.plaquette(LINKS), CHECKSUM=0)
        for data, phrases in (
            (stale + b"a note", ["plaquette", "no LIME record"]),
            (restated(muddled, PLAQUETTE=0) + b"\n", ["plaquette", "link trace", "64 bits"]),
            (restated(tripled, FLOATING_POINT="IEEE64LITTLE"), ["normal", "checksum", "order"]),
        ):
            log = self.assert_reads(data, LINKS).stdout
            for phrase in phrases:
                self.assertRegex(log, f"warning.*{phrase}")

    def test_the_user_may_overrule_checks(self):
        def inspect(*settings, status=0):
            return self.execute(command("inspect", "in", *options(settings)), status)

        self.write(restated(codecs.nersc(LINKS, 2, ">c8", ""), PLAQUETTE=0.9, CHECKSUM=1), "in")
        self.assert_one_error(inspect("gauge.verify=checksum", status=2), "gauge.verify = none")
        self.assertRegex(inspect("gauge.verify=none").stdout, r"checksum +00000001\n")
        unmarked = codecs.ddalphaamg(LINKS)
        self.write(unmarked[:16] + np.float64(0.01).tobytes() + unmarked[24:], "in")
        self.assert_one_error(inspect("gauge.verify=none", status=2), "gauge.format")
        unstated = unmarked[:16] + bytes(8) + unmarked[24:]
        settings = ["gauge.format=ddalphaamg", "gauge.verify=checksum"]
        self.assert_reads(unstated, LINKS, settings=settings)
        self.assert_one_error(self.check(status=2), "gauge.format")
        self.assert_one_error(self.check("gauge.format=milc", status=2), "as DDalphaAMG")

    def test_refusals_give_the_true_reason(self):
        su2 = np.broadcast_to(np.array([[0.6, 0.8j], [0.8j, 0.6]]), (*LINKS.shape[:5], 2, 2)).copy()
        payload = su2.astype(">c16").tobytes()
        header = codecs.nersc(LINKS, 3, ">c16", "IEEE64BIG")[: -LINKS.nbytes]
        vectors = b"<datatype>QDP_F3_ColorVector</datatype><datacount>1</datacount>"
        files = [
            ("SU(2)", header + payload),
            ("SU(2)", codecs.lime_record("ildg-binary-data", payload)),
            ("SU(2)", codecs.hirep(LINKS, colours=2)[:28] + payload),
            ("SU(2)", codecs.bridge(su2)),
            ("SU(2)", codecs.npy(su2)),
            ("SU(2)", payload),
            (
                "QDP_F3_ColorVector",
                codecs.lime_record("scidac-private-record-xml", vectors)
                + codecs.scidac(3 * LINKS, ">c8"),
            ),
            ("lattice.size", LINKS[:1].tobytes()),
            ("lattice.size", codecs.bridge(LINKS[:1])),
            ("must be complex", codecs.npy(LINKS.real)),
        ]
        for number, (phrase, data) in enumerate(files):
            with self.subTest(number):
                self.write(data, "in")
                result = self.check(*SIZED, status=2)
                self.assert_one_error(result, phrase)
                self.assertNotRegex(result.stderr, "truncated|too long|Copy")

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

    def test_saved_files_have_what_other_programs_need(self):
        """The rules are those of the readers of GLU, Grid, Chroma and PyQUDA."""
        name = "a = b " * 30 + "7"
        self.write(codecs.ddalphaamg(LINKS), name)
        settings = [f"gauge.file='{name[:-1]}{{id}}'", "gauge.configs=7", "gauge.save=out{id}"]
        self.run_job(*settings, "gauge.save_format=nersc")
        lines = (self.directory / "out7").read_bytes().split(b"\nEND_HEADER\n")[0].split(b"\n")
        self.assertIn(b"SEQUENCE_NUMBER = 7", lines)
        for line in lines[1:]:
            self.assertRegex(line, rb"^\w+ = [^ =][^=]*$")
            self.assertLessEqual(len(line), 126)
        self.assertIn(name.replace("=", "_"), self.execute(command("inspect", "out7")).stdout)

        self.run_job(*settings, "gauge.save_format=ildg", overwrite=True)
        records = codecs.lime_records((self.directory / "out7").read_bytes())
        ending = ["ildg-format", "ildg-data-lfn", "ildg-binary-data", "scidac-checksum"]
        self.assertEqual(list(records)[4:], ending)
        self.assertTrue(all(records.values()))
        self.assertEqual(
            ET.fromstring(records["ildg-format"]).tag, "{http://www.lqcd.org/ildg}ildgFormat"
        )

    def test_a_limit_on_file_size_ends_every_rank(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (9 << 20, 9 << 20))

        self.write("precious", "out")
        unit = ["gauge.file=", "gauge.start=unit", "lattice.size=8 8 16 16"]  # exactly 9 MiB
        result = self.run_job(
            *unit,
            "gauge.save_format=ildg",
            ranks=2,
            overwrite=True,
            status=4,
            preexec_fn=limit_file_size,
        )
        self.assert_one_error(result, "cannot write out", "too large")
        self.assertEqual((self.directory / "out").read_text(), "precious")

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
            ("truncated", codecs.hirep(LINKS)[:-8]),
            ("truncated", codecs.npy(LINKS)[:-8]),
            ("too long", nersc + b"more"),
            ("lattice.size", LINKS.tobytes()),
        ]
        for phrase, data in files:
            with self.subTest(phrase):
                self.write(data, "in")
                self.assert_one_error(self.check(status=2), phrase)


if __name__ == "__main__":
    main()
