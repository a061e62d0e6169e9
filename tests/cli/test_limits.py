"""Each limit of docs/limits.md, from both sides."""

import os
import re

import gauge_codecs as codecs
import h5py
import numpy as np
from support import INJECTED, ROOT, SMALL, TASKS, Case, command, main, needs_injected, options

CPU_ONLY = True

PAGE = (ROOT / "docs/limits.md").read_text()
ESTIMATE = "the job needs about"


def stated(row, index=0):
    """A number from the page's row that starts so."""
    cell = re.search(rf"^\| {re.escape(row)}.*? \| (.*) \|$", PAGE, re.MULTILINE)[1]
    return [int(text.replace(",", "")) for text in re.findall(r"\d+(?:,\d{3})*", cell)][index]


class Limits(Case):
    def setUp(self):
        super().setUp()
        self.write(SMALL)

    def assert_limit(self, limit, attempt, phrase, *, step=1, status=2):
        """`attempt` prepares a size, and returns the settings for it."""
        self.check(*attempt(limit))
        self.assert_one_error(self.check(*attempt(limit + step), status=status), phrase)

    def store(self, name="systems.h5", chunks=True, **shapes):
        """Datasets of any size in a small file: with `chunks`, one of them is written."""
        with h5py.File(self.directory / name, "w") as file:
            for path, shape in shapes.items():
                chunk = (1,) * len(shape) if chunks else None
                dataset = file.create_dataset(path, shape, complex, chunks=chunk)
                if chunks:
                    dataset[(0,) * len(shape)] = 1
        return []

    def test_keys(self):
        self.write(TASKS["nqueens"])
        counts, section = {}, ""
        for line in self.execute(command("keys")).stdout.splitlines():
            section = line.strip("[]") if line.startswith("[") else section
            if match := re.match(r"  (\w+) +(?:up to )?(\d )?(integer|real)(?!s or)(s?)", line):
                counts[f"{section}.{match[1]}"] = int(match[2] or (4 if match[4] else 1))
        rows = re.findall(r"^\| `(\S+)` \| (.*) \| (.*) \|$", PAGE.replace(",", ""), re.MULTILINE)
        self.assertEqual({key for key, _, _ in rows}, set(counts))

        def settings(values):
            return [f"{key}=" + f"{value} " * counts[key] for key, value in values.items()]

        def past(text, direction):
            if re.fullmatch(r"-?\d+", text):
                return int(text) + direction
            return float(text) + direction * 1e-6 * abs(float(text))

        least = {key: "1e-300" if low == "above 0" else low for key, low, _ in rows}
        most = {key: "1e300" if top == "any" else top for key, _, top in rows}
        self.write(SMALL, "lattice.ini")
        for values, size in (least, "4 4 4 4"), (most, "256 256 256 512"):
            rehearsal = [f"run.rehearse={values.pop('run.rehearse')}", f"lattice.size={size}"]
            self.check(*rehearsal, config="lattice.ini")  # a search cannot ignore this key
            self.check(*settings(values))
        below = {key: 0 if low == "above 0" else past(low, -1) for key, low, _ in rows}
        above = {key: "1e999" if top == "any" else past(top, 1) for key, _, top in rows}
        for values in below, above, dict.fromkeys(counts, "1e400"):
            for start in range(0, len(rows), 20):
                some = dict(list(values.items())[start : start + 20])
                self.assert_one_error(self.check(*settings(some), status=2), *some)

    def test_lattices(self):
        sites = stated("Sites on a rank")
        self.assert_limit(
            sites // 128**3, lambda t: [f"lattice.size=128 128 128 {t}"], "sites", step=2, status=4
        )
        self.assert_one_error(self.check("lattice.size=4 4 4 5", status=2), "even")
        ranks = stated("Ranks for")
        self.check("lattice.size=256 256 256 512", more=["--ranks", ranks])
        self.assert_one_error(self.check(status=2, more=["--ranks", ranks + 1]), "--ranks")
        awkward = self.check("lattice.size=4094 2 2 2", status=2, more=["--ranks", ranks])
        self.assert_one_error(awkward, "Use 2047 ranks")
        coarse = ["solver.method=multigrid", "lattice.size=16 16 16 16"]
        self.assert_limit(
            stated("Multigrid") - 1,
            lambda n: [*coarse, "multigrid.vectors=" + "4 " * n],
            "coarsenings",
        )
        self.assert_limit(
            stated("Multigrid", 1), lambda n: [*coarse, f"multigrid.vectors={n}"], "vectors"
        )

    def test_the_number_of_mesons(self):
        many = ["quark.kappa=" + "0.1 " * 89, "source.position=random", "source.count=250"]
        self.assert_one_error(self.check(*many, status=2), "1001250 datasets", "limit is 1000000")

    def test_ensembles(self):
        self.write(TASKS["nqueens"])  # which reads the key, but need not look at every result
        count = stated("Configurations")
        self.assert_limit(count, lambda n: [f"gauge.configs=1:{n}"], "give from 1")
        largest = 10 ** stated("Configurations", 1) - 1
        self.assert_limit(largest, lambda n: [f"gauge.configs={n}"], "digits")

    def test_fields_and_matrices(self):
        self.write(TASKS["fft"])
        extent = 2 ** (stated("Points of", 1) - 40)
        self.assert_limit(extent, lambda n: [f"field.shape={2**20} {2**20} {n}"], "2^56")
        self.assert_one_error(self.check("field.shape=" + f"{2**31 - 1} " * 3, status=2), "2^56")
        free = ["run.task=poisson", "poisson.boundary=free"]
        self.assert_limit(stated("Points along"), lambda n: [*free, f"field.shape=1 1 {n}"], "free")
        self.store(u=(2, 2))
        self.assert_limit(
            stated("Datasets in `field"),
            lambda n: ["field.shape=", "field.file=systems.h5", "field.dataset=" + "u " * n],
            "datasets",
        )
        self.write(TASKS["batched"])
        self.assert_limit(stated("Order n"), lambda n: self.store(A=(1, n, n), b=(1, n)), "n must")
        self.assert_limit(
            stated("Numbers in one"), lambda k: self.store(A=(1, 1, 1), b=(1, 1, k)), "n k"
        )
        self.assert_limit(
            2 ** stated("An HDF5 dataset", 2),
            lambda count: self.store(A=(count, 1, 1), b=(count, 1)),
            "too many",
            step=2**10,
        )
        self.store(A=(1,) * (stated("An HDF5 dataset") + 1))
        self.assert_one_error(self.check(status=2), "axes")

    def test_flow_shops(self):
        def instance(jobs, machines, time=1):
            self.write(f"{jobs} {machines}\n" + (f"{time} " * jobs + "\n") * machines, "times")
            return []

        self.write(TASKS["flowshop"])
        self.assert_limit(stated("Flow shop"), lambda n: instance(n, 3), "jobs")
        self.assert_limit(stated("Flow shop", 1), lambda n: instance(3, n), "machines")
        self.assert_limit(stated("Flow shop", 2), lambda n: instance(1, 1, n), "add up")
        self.write("5,7,9\n" * 1500000, "times")
        self.assert_one_error(self.check(status=2), "1500000 rows of 3 cells", "limits")

    def test_lengths_of_files(self):
        def padded(text, name):
            def write(length):
                self.write((text + "# ").ljust(length, "x"), name)
                return []

            return write

        self.assert_limit(stated("A config") << 20, padded(SMALL, "job.ini"), "MiB")
        self.write(TASKS["flowshop"])
        self.assert_limit(stated("An instance") << 20, padded("1 1\n3\n", "times"), "MiB")

    def test_gauge_headers(self):
        links = codecs.random_links((2, 2, 2, 2), 0.1)
        plain = codecs.nersc(links, 3, ">c8", "IEEE32BIG")
        payload = links.astype(">c8").tobytes()
        reading = ["gauge.start=", "gauge.file=field", "lattice.size=2 2 2 2"]

        def nersc(length):
            self.write(
                plain.replace(b"a = b", b"a = b" + b" " * (length + len(payload) - len(plain))),
                "field",
            )
            return reading

        def lime(records):
            notes = codecs.lime_record("note", b"") * (records - 1)
            self.write(notes + codecs.lime_record("ildg-binary-data", payload), "field")
            return reading

        self.assert_limit(stated("A NERSC header") << 10, nersc, "END_HEADER")
        self.assert_limit(stated("Records of"), lime, "no record of links")

    def test_headers_that_claim_more_than_the_file_has(self):
        links = codecs.random_links((2, 2, 2, 2), 0.1)
        small, huge = (np.full(4, extent, "<i4").tobytes() for extent in (2, 4096))
        files = [
            codecs.nersc(links, 3, ">c8", "").replace(b" = 2\n", b" = 4096\n"),
            codecs.lime_record("scidac-private-file-xml", b"<dims>4096 4096 4096 4096")
            + codecs.lime_record("scidac-binary-data", links.tobytes()),
            codecs.milc(links, "<").replace(small, huge),
            codecs.openqcd(links).replace(small, huge),
        ]
        reading = ["gauge.start=", "gauge.file=field", "lattice.size="]
        for data in files:
            self.write(data, "field")
            self.assert_one_error(self.check(*reading, status=2), "truncated")
        self.store("field", False, **{"gauge/links": (64, 64, 64, 64, 4, 3, 3)})
        self.assert_one_error(self.check(*reading, status=2), "the whole file has")
        self.store(chunks=False, A=(2**30, 4, 4), field=(4096,) * 3)
        for task, settings in ("batched", []), ("fft", ["field.shape=", "field.file=systems.h5"]):
            self.write(TASKS[task])
            self.assert_one_error(self.check(*settings, status=2), "the whole file has")
        self.write(TASKS["flowshop"])
        self.write("999999 999999\n1 2 3\n", "times")
        self.assert_one_error(self.check(status=2), "line 2")

    def test_paths(self):
        self.write(TASKS["nqueens"])
        whole, last, shared = (stated("An output's path", index) for index in range(3))
        deep = "./" * 2000
        self.assert_limit(
            whole, lambda n: ["run.output=" + deep.ljust(n, "x")], "too long", status=4
        )
        self.assert_limit(last, lambda n: ["run.output=" + "x" * n], "too long", status=4)
        self.run_job("run.output=" + deep[:3000] + "x" * shared, ranks=2)
        self.assertIn("x" * shared, self.files())

    def test_a_pipe_is_not_waited_for(self):
        os.mkfifo(self.directory / "pipe")
        self.assert_one_error(self.check("run.output=pipe", status=2), "Name a file")
        self.assert_one_error(self.execute(command("inspect", "pipe"), 2), "not a plain file")
        self.write(TASKS["batched"])
        self.assert_one_error(self.check("batched.file=pipe", status=2), "not a plain file")

    @needs_injected
    def test_every_task_compares_its_estimate_with_the_free_memory(self):
        self.write_inputs()
        env = {"HALOGRID_FREE_BYTES": "16"}
        for task, config in TASKS.items():
            with self.subTest(task):
                self.write(config)
                self.assert_one_error(self.run_job(status=4, program=INJECTED, env=env), ESTIMATE)
        self.write(codecs.milc(codecs.random_links((2, 2, 2, 2), 0.1), "<"), "field")
        inspecting = command("inspect", "field", program=INJECTED)
        self.assert_one_error(self.execute(inspecting, 4, env), ESTIMATE)

    def test_the_largest_jobs_do_not_overflow_the_estimate(self):
        quarks = "quark.kappa=" + "0.1 " * 30000
        self.assert_one_error(
            self.run_job("lattice.size=128 128 64 64", quarks, status=4), ESTIMATE
        )
        ensemble = self.run_job("lattice.size=128 128 64 64", quarks, "gauge.configs=1:9", status=4)
        self.assert_one_error(ensemble, f"error: {ESTIMATE}")  # before it looks at the others
        self.write(TASKS["poisson"])
        largest = [f"field.shape={2**20} {2**20} {2**16}", "fft.repeat=2"]
        self.assert_one_error(self.run_job(*largest, status=4), ESTIMATE)
        self.write(TASKS["batched"])
        self.store(A=(2**42, 128, 128), b=(2**42, 128))
        self.assert_one_error(self.run_job(f"batched.piece={2**31 - 1}", status=4), ESTIMATE)
        self.assert_one_error(self.run_job("batched.piece=1", status=4), "its disk has room")
        self.assertEqual(self.files(), ["job.ini", "systems.h5"])

    def test_outputs_are_tried_before_any_sweep(self):
        endless = ["gauge.sweeps=10000000", "run.device=cpu"]
        self.write("a file, where a folder is needed", "2")
        for setting in "run.output={id}/out.h5", "gauge.save={id}/out":
            words = options([*endless, "gauge.configs=1 2", setting])
            self.assert_one_error(self.execute(command("run", "job.ini", *words), 4), "2/out")
        (self.directory / "field.partial").mkdir()
        self.assert_one_error(self.run_job(*endless, "gauge.save=field", status=4), "field.partial")


if __name__ == "__main__":
    main()
