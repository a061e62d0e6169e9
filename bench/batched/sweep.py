#!/usr/bin/env python3
"""Tunes the shapes of the batched kernels for a GPU, in three steps:

sweep.py build DIR                 compiles the candidates; needs nvcc, but no GPU
DIR/sweep > times.csv              times them
sweep.py choose times.csv > batched/gpu/shapes.inc
"""

import argparse
import csv
import itertools
import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
WARP = 32
METHODS = {
    "Lu": "HG_BATCHED_LU",
    "Cholesky": "HG_BATCHED_CHOLESKY",
    "Inverse": "HG_BATCHED_INVERSE",
    "LuSolve": "HG_BATCHED_LU_SOLVE",
    "CholeskySolve": "HG_BATCHED_CHOLESKY_SOLVE",
    "BlockedLu": "HG_BATCHED_LU",
    "BlockedCholesky": "HG_BATCHED_CHOLESKY",
    "BlockedInverse": "HG_BATCHED_INVERSE",
}
# Each scalar's name in C, and its size in registers.
SCALARS = {
    "float": ("HG_REAL_SINGLE", 1),
    "double": ("HG_REAL_DOUBLE", 2),
    "Complex<float>": ("HG_COMPLEX_SINGLE", 2),
    "Complex<double>": ("HG_COMPLEX_DOUBLE", 4),
}
CLASSES = (4, 6, 8, 12, 16, 24, 32, 40, 48, 64, 80, 104, 128)
LU_SOLVE_CLASSES = (4, 8, 12, 16, 24, 32, 48, 64, 128)
# The limits at which one more warp fits in a quarter of a multiprocessor.
REGISTER_LIMITS = (64, 80, 96, 128, 168, 255)
SMALLEST_BLOCKED = 24
KERNELS_PER_FILE = 24
SHARED_BYTES = 228 * 1024  # of a Hopper multiprocessor

Times = dict[int, tuple[float, str]]  # for each order, the least time and its choice


class Shape(NamedTuple):
    """A candidate; batched/gpu/team.cuh explains the fields."""

    method: str
    scalar: str
    order: int
    p: int
    q: int
    registers: int = 0

    @property
    def rows(self) -> int:
        return -(-self.order // self.p)

    @property
    def columns(self) -> int:
        return -(-self.order // self.q)

    @property
    def slots(self) -> int:
        """The matrix elements that a thread keeps in registers."""
        if self.method.endswith("Solve"):
            return self.rows * (0 if self.p < 16 else 4 if self.order <= 64 else 8)
        if self.method != "Cholesky":
            return self.rows * self.columns
        slots = itertools.product(range(self.rows), range(self.columns))
        return sum(r * self.p < (c + 1) * self.q for r, c in slots)

    @property
    def registers_needed(self) -> int:
        words = SCALARS[self.scalar][1]
        per_row = words if self.method == "Cholesky" else words + 2
        return words * (self.slots + 2) + per_row * self.rows + 20

    @property
    def cost(self) -> float:
        """A rough model of a step, in instructions per matrix, which only picks what to time."""
        words = SCALARS[self.scalar][1]
        threads = self.p * self.q
        warps = max(1, threads // WARP)
        if self.method.endswith("Solve"):
            return abs(threads - self.order / 2) + self.rows
        products = self.slots * words * (2 if "Complex" in self.scalar else 1)
        if self.method == "Cholesky":
            step = products / 3 + words * (self.rows + self.columns) + 15 + 30 / warps
        else:
            broadcast = (
                words * self.columns * (1 + self.rows if warps == 1 else 0.5 + self.rows / 2)
            )
            share = 1 if self.method == "Inverse" else 0.55
            search = (40 + 15 * self.rows) / warps
            step = share * (products + broadcast) + 5 * self.rows + search + 45 * (warps > 1)
        # Few resident warps hide less latency, and no kernel beats the memory.
        computing = step * threads / WARP * (1 + (self.registers_needed / 210) ** 2)
        return max(computing, 2 * words * self.order) + computing / 10 + self.registers_needed / 20


def layouts(method: str, scalar: str, order: int) -> Iterator[Shape]:
    """The ways to spread a matrix over threads that fit the registers and compile quickly."""
    for p, q in itertools.product((1, 2, 4, 8, 16, 32), range(1, 33)):
        shape = Shape(method, scalar, order, p, q)
        threads = p * q
        is_team = WARP % threads == 0 or threads % WARP == 0
        is_tight = (shape.columns - 1) * q < order <= p * shape.rows and p < 2 * order
        # Other warp counts load the four quarters of a multiprocessor too unevenly.
        is_even = threads // WARP in (0, 1, 2, 3, 4, 6, 8, 12, 16)
        if not (is_team and is_tight and is_even) or shape.rows > 8 or q > p:
            continue
        if method.endswith("Solve"):
            if q == 1 or (q in (2, 4) and p == WARP and order > WARP):
                yield shape
        elif shape.columns <= 16 and shape.registers_needed <= 1.1 * register_limits(threads)[-1]:
            yield shape


def register_limits(threads: int) -> list[int]:
    return [limit for limit in REGISTER_LIMITS if limit * -(-threads // 128) <= 512]


def one_warp_candidates(method: str, scalar: str) -> Iterator[Shape]:
    """For the methods that keep a triangle in shared memory, which limits the matrices."""
    words = SCALARS[scalar][1]
    for order in (order for order in CLASSES if order >= SMALLEST_BLOCKED):
        matrices = SHARED_BYTES // (2 * words * order * (order + 8) + 1024)
        fitting = [limit for limit in REGISTER_LIMITS if limit * WARP * matrices <= 65536]
        least = max(fitting, default=REGISTER_LIMITS[0])
        for limit in [limit for limit in REGISTER_LIMITS if limit >= least][:3]:
            yield Shape(method, scalar, order, WARP, 1, limit)


def blocked_inverse_candidates(method: str, scalar: str) -> Iterator[Shape]:
    """Q counts warps here. Shared memory limits the matrices, and they share all registers."""
    words = SCALARS[scalar][1]
    for order in (order for order in CLASSES if order >= SMALLEST_BLOCKED):
        matrices = SHARED_BYTES // (4 * words * order * (order + 1) + 1024)
        needed = words * (10 * -(-order // WARP) + 6) + 30
        for warps in (1, 2, 3, 4, 6, 8):
            room = 65536 // (WARP * warps * max(matrices, 1))
            limits = [limit for limit in REGISTER_LIMITS if limit >= min(needed, 255)]
            if matrices * warps >= 6 and (warps == 1 or matrices * warps <= 32):
                fitting = [limit for limit in limits if limit <= room]
                least = max(fitting, default=limits[0])
                enough = [limit for limit in register_limits(WARP * warps) if limit >= least]
                for limit in enough[:2]:
                    yield Shape(method, scalar, order, WARP, warps, limit)


def candidates(method: str, scalar: str, breadth: int) -> Iterator[Shape]:
    if method == "BlockedInverse":
        yield from blocked_inverse_candidates(method, scalar)
        return
    if method.startswith("Blocked"):
        yield from one_warp_candidates(method, scalar)
        return
    for order in LU_SOLVE_CLASSES if method == "LuSolve" else CLASSES:
        for shape in sorted(layouts(method, scalar, order), key=lambda s: s.cost)[:breadth]:
            limits = register_limits(shape.p * shape.q)
            enough = [limit for limit in limits if limit >= shape.registers_needed] or limits[-1:]
            for limit in enough[: 2 if enough[0] < shape.registers_needed + 8 else 1]:
                yield shape._replace(registers=limit)


def source_of(name: str, shapes: list[Shape]) -> str:
    lines = [
        '#include "bench/batched/sweep.cuh"',
        "using namespace batched;",
        f"extern const Candidate {name}[] = {{",
    ]
    for s in shapes:
        arguments = f"{s.method}, {s.scalar}, Shape<{s.order}, {s.p}, {s.q}, {s.registers}>"
        label = ",".join(map(str, s))
        lines.append(
            f'candidate<{arguments}>("{label}", {METHODS[s.method]}, {SCALARS[s.scalar][0]}),'
        )
    return "\n".join([*lines, "{}};", ""])


def build(shapes: list[Shape], folder: Path, architecture: str, jobs: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    files = -(-len(shapes) // KERNELS_PER_FILE)
    texts = {f"list{i}": source_of(f"list{i}", shapes[i::files]) for i in range(files)}
    texts["lists"] = (
        '#include "bench/batched/sweep.cuh"\n'
        + "".join(f"extern const Candidate {name}[];\n" for name in texts)
        + f"const Candidate *const candidate_lists[] = {{{', '.join(texts)}, nullptr}};\n"
    )
    for name, text in texts.items():
        (folder / f"{name}.cu").write_text(text)
    nvcc = [
        "nvcc",
        "-std=c++17",
        "-O3",
        f"-I{ROOT}",
        f"-gencode=arch=compute_{architecture},code=sm_{architecture}",
    ]

    def compile_one(source: Path) -> Path:
        target = folder / f"{source.stem}.o"
        subprocess.run([*nvcc, "-c", source, "-o", target], check=True)
        return target

    print(f"compiling {len(shapes)} kernels, {jobs} at a time", file=sys.stderr)
    sources = [ROOT / "bench/batched/sweep.cu", *(folder / f"{name}.cu" for name in texts)]
    with ThreadPoolExecutor(jobs) as pool:
        objects = list(pool.map(compile_one, sources))
    subprocess.run([*nvcc, *objects, "-o", folder / "sweep"], check=True)


def format_choice(row: dict[str, str]) -> str:
    if not row["method"].startswith("Blocked"):
        return "Choice<{order}, {p}, {q}, {registers}, {teams}>".format(**row)
    above = CLASSES[CLASSES.index(int(row["order"])) - 1]
    return "Blocked<{above}, {order}, {q}, {registers}, {teams}>".format(above=above, **row)


def choose(tables: list[Path]) -> str:
    """The table of the fastest shapes, as C++."""
    rows = [row for table in tables for row in csv.DictReader(table.read_text().splitlines())]
    best: dict[tuple[str, str], Times] = {key: {} for key in itertools.product(METHODS, SCALARS)}
    for row in sorted(rows, key=lambda row: float(row["nanoseconds"])):
        entry = float(row["nanoseconds"]), format_choice(row)
        best[row["method"], row["scalar"]].setdefault(int(row["order"]), entry)
    lines = [
        "/* Written by bench/batched/sweep.py: Choice<order, P, Q, registers, teams per block>,",
        " * and Blocked<the next smaller class, order, warps, registers, teams per block>. */",
    ]
    for (method, scalar), classes in best.items():
        if not classes:
            sys.exit(f"the tables have no times for {method} in {scalar}")
        orders = sorted(classes)
        if method.startswith("Blocked"):
            plain = best[method.removeprefix("Blocked"), scalar]
            orders = [n for n in orders if n in plain and classes[n][0] < 0.97 * plain[n][0]]
        choices = [classes[order][1] for order in orders]
        body = ",\n    ".join(", ".join(choices[i : i + 3]) for i in range(0, len(choices), 3))
        lines += [
            "",
            f"template <> struct Tuned<{method}, {scalar}> : Classes<",
            f"    {body}> {{}};",
        ]
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    builder = commands.add_parser("build", help="compile the candidates into DIR/sweep")
    builder.add_argument("folder", metavar="DIR", type=Path)
    builder.add_argument("--architecture", default="90", help="compute capability [90]")
    builder.add_argument("--breadth", type=int, default=5, help="layouts per size class [5]")
    builder.add_argument("--jobs", type=int, default=os.cpu_count() or 1)
    builder.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    builder.add_argument("--scalars", nargs="+", choices=SCALARS, default=list(SCALARS))
    chooser = commands.add_parser("choose", help="print the fastest shapes of one or more tables")
    chooser.add_argument("tables", metavar="CSV", type=Path, nargs="+")
    options = parser.parse_args()
    try:
        if options.command == "choose":
            print(choose(options.tables))
            return
        kinds = itertools.product(options.methods, options.scalars)
        shapes = [shape for kind in kinds for shape in candidates(*kind, options.breadth)]
        build(shapes, options.folder, options.architecture, options.jobs)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
