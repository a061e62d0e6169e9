"""task = batched, against numpy."""

import h5py
import numpy as np
from support import ROOT, Case, datasets, main


def random(shape, dtype=np.float64):
    parts = np.random.default_rng(shape).standard_normal((2, *shape))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def definite(count, n, dtype=np.float64):
    a = random((count, n, n), dtype)
    return a @ a.conj().swapaxes(1, 2) + n * np.eye(n, dtype=dtype)


class Batched(Case):
    def setUp(self):
        super().setUp()
        self.write((ROOT / "configs/batched.ini").read_text())

    def store(self, **arrays):
        with h5py.File(self.directory / "systems.h5", "w") as file:
            file.update(arrays)

    def compute(self, operation, *settings, **more):
        self.last = self.run_job(
            f"batched.operation={operation}", *settings, overwrite=True, **more
        )
        return datasets(self.directory / "job.h5")

    def assert_close(self, actual, expected):
        self.assertEqual((actual.dtype, actual.shape), (expected.dtype, expected.shape))
        limit = 1000 * np.finfo(expected.dtype).eps * np.abs(expected).max()
        self.assertLessEqual(np.abs(actual - expected).max(), limit)

    def test_lu_rebuilds_the_matrices(self):
        a = random((7, 9, 9), np.complex64)
        self.store(A=a)
        result = self.compute("lu")
        for matrix, pivots in zip(a, result["pivots"], strict=True):
            for k, pivot in enumerate(pivots - 1):
                matrix[[k, pivot]] = matrix[[pivot, k]]
        lower = np.tril(result["factors"], -1) + np.eye(9, dtype=a.dtype)
        self.assert_close(lower @ np.triu(result["factors"]), a)
        self.assertEqual(result["info"].tolist(), [0] * 7)
        with h5py.File(self.directory / "job.h5") as file:
            self.assertEqual(file["timings/factor"].attrs["calls"], 1)

    def test_pieces_and_ranks_do_not_change_the_result(self):
        a, b = random((23, 5, 5)), random((23, 5, 3))
        self.store(A=a, b=b)
        whole = self.compute("solve")
        self.assert_close(whole["solution"], np.linalg.solve(a, b))
        split = self.compute("solve", "batched.piece=2", ranks=3)
        for name in ("factors", "pivots", "solution", "info"):
            np.testing.assert_array_equal(split[name], whole[name])

    def test_cholesky_reads_only_the_lower_triangle(self):
        a, b = definite(4, 33, np.complex128), random((4, 33), np.float32)
        self.store(A=a + np.triu(np.full((33, 33), np.nan), 1), b=b)
        result = self.compute("cholesky_solve")
        self.assert_close(result["factors"], np.linalg.cholesky(a))
        self.assert_close(result["solution"], np.linalg.solve(a, b[..., None])[..., 0])

    def test_integers_and_more_ranks_than_matrices(self):
        self.store(A=np.array([[[0, 2], [4, 0]]]))
        self.assert_close(
            self.compute("inverse", ranks=2)["inverse"], np.array([[[0, 0.25], [0.5, 0]]])
        )

    def test_an_empty_batch_gives_empty_results(self):
        self.store(A=np.zeros((0, 3, 3)))
        self.assertEqual(self.compute("inverse")["inverse"].shape, (0, 3, 3))

    def test_failed_matrices_are_reported_and_the_others_written(self):
        a, b = definite(6, 4, np.float32), random((6, 4, 1), np.float32)
        a[4, :, 2] = a[5] = 0
        self.store(A=a, b=b)
        for operation, name, expected, cause in (
            ("solve", "solution", np.linalg.solve(a[:4], b[:4]), "singular"),
            ("inverse", "inverse", np.linalg.inv(a[:4]), "singular"),
            ("cholesky", "factors", np.linalg.cholesky(a[:4]), "not positive definite"),
        ):
            result = self.compute(operation, ranks=2, status=3)
            self.assert_one_error(self.last, f"2 of 6 matrices are {cause}", "index 4", "job.h5")
            self.assertIn(f"2 {cause}", self.last.stdout)
            self.assertEqual(result["info"].tolist(), [0, 0, 0, 0, 3, 1])
            self.assert_close(result[name][:4], expected)
            self.assertTrue(np.isnan(result[name][4:, -1, -1]).all())

    def test_nan_does_not_pass_silently(self):
        a = random((3, 4, 4))
        a[1, 2, 2] = np.nan
        self.store(A=a)
        self.assertEqual(self.compute("lu", status=3)["info"].tolist(), [0, 0, 0])
        self.assert_one_error(self.last, "NaN", "index 1")

    def test_bad_shapes_are_named(self):
        for shapes, phrases in (
            ({"A": (1, 129, 129)}, ("[1][129][129]", "128")),
            ({"A": (2, 3, 4)}, ("[2][3][4]", "[batch][n][n]")),
            ({"A": (3, 3)}, ("[3][3]", "[batch][n][n]")),
            ({"A": (2, 3, 3), "b": (2, 4)}, ("[2][4]", "[2][3][3]")),
            ({"A": (2, 3, 3), "b": (5, 3, 1)}, ("[5][3][1]", "[2][3][3]")),
            ({"A": (2, 3, 3)}, ("no dataset /b",)),
        ):
            self.store(**{name: np.ones(shape) for name, shape in shapes.items()})
            self.assert_one_error(self.check(status=2), *phrases)
        self.run_job(status=2)
        self.assertEqual(self.files(), ["job.ini", "systems.h5"])


if __name__ == "__main__":
    main()
