"""Reads result files."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
FORMAT_VERSION = 1
WAITS = {"halo_wait": "halo waits", "reduction": "reductions", "wait": "transposes"}


class ReportError(Exception):
    """Bad input."""


@dataclass(frozen=True)
class Timing:
    mean: float
    most: float


@dataclass(frozen=True)
class Work:
    """One kind of kernel or message. Calls are those of a rank, and the rest is over all ranks."""

    level: int
    name: str
    bits: int
    columns: int
    calls: int
    volume: float  # bytes
    messages: int


@dataclass(frozen=True)
class Result:
    path: Path
    task: str
    ranks: int
    nodes: int
    machine: dict[str, str]  # the device, the threads and the version
    settings: dict[str, str]  # by section.key; where auto chose, what it chose
    timings: dict[str, Timing]
    shape: tuple[int, ...]  # of the problem
    iterations: int  # summed over the solves of blocks of right-hand sides
    histories: dict[str, Reals]  # the residual after each iteration, by solve
    pions: dict[str, Reals]  # at momentum 0, averaged over sources, by sink and quarks
    grid: tuple[int, ...]
    gpus: int  # that differ
    solve_work: list[Work]
    fft: dict[str, str]  # the attributes of /fft

    @property
    def volume(self) -> int:
        return math.prod(self.shape)

    def waiting(self, phase: str, kind: str = "") -> float:
        """The ranks' mean time on one kind of WAITS inside a phase, or on all kinds."""
        return sum(
            timing.mean
            for name, timing in self.timings.items()
            if name.startswith(f"{phase}/")
            and name.rpartition("/")[2] in ([kind] if kind else WAITS)
        )


def text_of(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def parse_input(text: str) -> dict[str, str]:
    settings = {}
    section = ""
    for line in text.splitlines():
        if match := re.fullmatch(r"\[(\w+)\]", line):
            section = match[1]
        elif match := re.fullmatch(r"(\w+) = (?:auto +; )?(.*)", line):
            settings[f"{section}.{match[1]}"] = match[2]
    return settings


def read_timings(group: h5py.Group) -> dict[str, Timing]:
    names: list[str] = []
    group.visit(names.append)
    return {
        name: Timing(float(group[name].attrs["mean"]), float(group[name].attrs["max"]))
        for name in names
        if "max" in group[name].attrs
    }


def read_solve_work(file: h5py.File) -> list[Work]:
    return [
        Work(
            int(level.removeprefix("level")),
            match[1],
            int(match[2]),
            int(match[3]),
            int(kind.attrs["calls"]),
            float(kind.attrs["bytes"]),
            int(kind.attrs.get("messages", 0)),
        )
        for level, kinds in file.get("work/solve", {}).items()
        for name, kind in kinds.items()
        if (match := re.fullmatch(r"(\w+)_(\d+)x(\d+)", name))
    ]


def read_shape(file: h5py.File, settings: dict[str, str]) -> tuple[int, ...]:
    if size := settings.get("lattice.size") or settings.get("field.shape"):
        return tuple(int(word) for word in size.split())
    main = [name for name in ("field", "factors", "solution", "inverse") if name in file]
    return tuple(file[main[0]].shape) if main else ()


def read_pions(file: h5py.File, sources: list[h5py.Group]) -> dict[str, Reals]:
    if not sources:
        return {}
    pion = [text_of(name) for name in file["channels"]].index("g5-g5")
    return {
        f"{quarks}, {sink} sink": np.mean(
            [source["mesons"][sink][quarks][pion, 0].real for source in sources], axis=0
        )
        for sink, pairs in sources[0]["mesons"].items()
        for quarks in pairs
    }


def read_open_file(path: Path, file: h5py.File) -> Result:
    if file.attrs["format_version"] > FORMAT_VERSION:
        raise ReportError(f"{path} is of a later format than this tool reads")
    settings = parse_input(text_of(file["input"][()]))
    sources = [file[name] for name in file if re.fullmatch(r"source\d+", name)]
    solves = [item for source in sources for item in source.values() if "iterations" in item]
    batch = int(settings.get("solver.batch", 12))
    return Result(
        path=path,
        task=text_of(file.attrs["task"]),
        ranks=int(file.attrs["ranks"]),
        nodes=int(file.attrs["nodes"]),
        machine={name: text_of(file.attrs[name]) for name in ("device", "threads", "version")},
        settings=settings,
        timings=read_timings(file["timings"]),
        shape=read_shape(file, settings),
        iterations=sum(
            int(solve["iterations"][first : first + batch].max())
            for solve in solves
            for first in range(0, 12, batch)
        ),
        histories={solve.name[1:]: solve["history"][:] for solve in solves if "history" in solve},
        pions=read_pions(file, sources),
        grid=tuple(int(extent) for extent in file.attrs.get("process_grid", ())),
        gpus=len(set(file["placement/gpu"]))
        if "placement/gpu" in file
        else int(file.attrs["ranks"]),
        solve_work=read_solve_work(file),
        fft={name: text_of(value) for name, value in file["fft"].attrs.items()}
        if "fft" in file
        else {},
    )


def read_result(path: Path) -> Result:
    try:
        with h5py.File(path, "r") as file:
            return read_open_file(path, file)
    except (OSError, KeyError, ValueError) as error:
        raise ReportError(f"{path} cannot be read as a result of halogrid: {error}") from error


def differences(results: list[Result], ignored: tuple[str, ...]) -> list[str]:
    """A description of each key that differs, unless its name starts with one of `ignored`."""
    rows = [result.settings | result.machine for result in results]
    found = []
    for key in sorted({key for row in rows for key in row if not key.startswith(ignored)}):
        values = list(dict.fromkeys(row.get(key, "not set") for row in rows))
        if len(values) > 1:
            found.append(f"{key} ({' | '.join(values[:4])}{' | ...' * (len(values) > 4)})")
    return found
