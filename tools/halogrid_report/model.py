"""A model of halos, reductions and transposes; docs/scaling.md gives its assumptions."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

from .results import Result, Work

Extents = tuple[int, ...]

# What multigrid/plan.c holds whole on every rank, for a CPU and for a GPU.
WHOLE_SITES = {False: 32, True: 512}
DENSE_UNKNOWNS = {False: 768, True: 3072}
MAX_GATHERED_SITES = 8192

# The least time that a GPU kernel takes, and a round trip between host and GPU.
KERNEL_SECONDS = 3e-6
HOST_TRIP_SECONDS = 15e-6
COMPLEX_BYTES = 16


@dataclass(frozen=True)
class Network:
    latency: float  # seconds
    bandwidth: float  # bytes per second, for each rank

    def __str__(self) -> str:
        return f"a latency of {1e6 * self.latency:g} us and {1e-9 * self.bandwidth:g} GB/s per rank"


@dataclass(frozen=True)
class Traffic:
    """Of one rank, on average."""

    messages: float
    volume: float  # bytes

    def seconds(self, network: Network) -> float:
        return self.messages * network.latency + self.volume / network.bandwidth


@dataclass(frozen=True)
class Level:
    size: Extents
    grid: Extents  # all 1 where every rank holds the whole level
    components: int

    @property
    def local(self) -> Extents:
        return tuple(extent // ranks for extent, ranks in zip(self.size, self.grid, strict=True))

    @property
    def is_split(self) -> bool:
        return math.prod(self.grid) > 1

    @property
    def parities(self) -> int:
        even = all(extent % 2 == 0 or extent == 1 for extent in self.size)
        return 2 if even and math.prod(self.size) > 1 else 1

    def split_extents(self) -> list[int]:
        return [extent for extent, ranks in zip(self.local, self.grid, strict=True) if ranks > 1]


def numbers(result: Result, key: str) -> list[int]:
    return [int(word) for word in result.settings.get(key, "").split()]


def lay_out_levels(result: Result, grid: Extents) -> list[Level] | None:
    """The result's levels on another process grid, or None if its blocks rule that grid out."""
    on_gpu = result.machine["device"] != "cpu"
    flat = numbers(result, "multigrid.block")
    levels = [Level(result.shape, grid, 12)]
    for index, vectors in enumerate(numbers(result, "multigrid.vectors")):
        block, fine = flat[4 * index : 4 * index + 4], levels[-1]
        if any(extent % side for extent, side in zip(fine.local, block, strict=True)):
            if index == 0 or math.prod(fine.size) > MAX_GATHERED_SITES:
                return None
            fine = levels[-1] = Level(fine.size, (1, 1, 1, 1), fine.components)
        size = tuple(extent // side for extent, side in zip(fine.size, block, strict=True))
        coarse = Level(size, fine.grid, 2 * (vectors + vectors % 2))
        unknowns = math.prod(size) // coarse.parities * coarse.components
        if math.prod(size) <= WHOLE_SITES[on_gpu] or unknowns <= DENSE_UNKNOWNS[on_gpu]:
            coarse = Level(size, (1, 1, 1, 1), coarse.components)
        levels.append(coarse)
    return levels


def process_grids(size: Extents, ranks: int) -> Iterator[Extents]:
    choices = [[n for n in range(1, extent // 2 + 1) if extent % n == 0] for extent in size]
    return (grid for grid in itertools.product(*choices) if math.prod(grid) == ranks)


def block_bytes(work: Work) -> int:
    """Of one component in all columns."""
    return work.columns * work.bits // 4


def halo(level: Level, work: Work) -> Traffic:
    """Of one hop. The fine level sends two spins of four."""
    faces = [math.prod(level.local) / extent for extent in level.split_extents()]
    components = 6 if work.level == 0 else level.components
    return Traffic(2 * len(faces), 2 * sum(faces) / level.parities * components * block_bytes(work))


def reduction(level: Level, work: Work, result: Result, measured: Level) -> Traffic:
    """Of one pass of inner products, whose mean count follows from the bytes that it read."""
    field = math.prod(measured.local) / measured.parities * level.components * block_bytes(work)
    fields = work.volume / (result.ranks * work.calls * field)
    return Traffic(1, (fields + 1) * work.columns * COMPLEX_BYTES)


def gather(coarse: Level, work: Work) -> Traffic:
    """Of one restriction to a level that every rank holds."""
    return Traffic(coarse.parities, math.prod(coarse.size) * coarse.components * block_bytes(work))


def solve_traffic(result: Result, levels: list[Level]) -> Iterator[tuple[str, Work, Traffic]]:
    """The messages that each call of a kernel causes."""
    measured = lay_out_levels(result, result.grid) or levels
    for work in result.solve_work:
        level = levels[work.level]
        if not level.is_split:
            continue
        if work.name == "hop":
            yield "halo", work, halo(level, work)
        elif work.name == "dots":
            yield "reduction", work, reduction(level, work, result, measured[work.level])
        elif work.name == "restrict" and not levels[work.level + 1].is_split:
            yield "gather", work, gather(levels[work.level + 1], work)


def kernel_rates(result: Result, measured: list[Level], floor: float) -> tuple[float, float]:
    """Seconds per byte on the fine level and on the coarse ones, without launches and waits."""

    def busy(phase: str) -> float:
        return result.timings[phase].mean - result.waiting(phase) if phase in result.timings else 0

    def rate(seconds: float, coarse: bool) -> float:
        kernels = [w for w in result.solve_work if not w.messages and (w.level > 0) == coarse]
        moving = max(seconds - floor * sum(work.calls for work in kernels), 0.1 * seconds)
        return moving * result.ranks / sum(work.volume for work in kernels) if kernels else 0

    coarse_seconds = busy("solve/level1") if len(measured) > 1 else 0
    return rate(busy("solve") - coarse_seconds, False), rate(coarse_seconds, True)


def solve_seconds(result: Result, levels: list[Level], network: Network) -> dict[str, float]:
    """The parts of the result's solves, with as many calls, on the grid of `levels`."""
    on_gpu = result.machine["device"] != "cpu"
    floor, trip = (KERNEL_SECONDS, HOST_TRIP_SECONDS) if on_gpu else (0, 0)
    measured = lay_out_levels(result, result.grid) or levels
    rates = kernel_rates(result, measured, floor)

    def call_seconds(work: Work) -> float:
        share = math.prod(levels[work.level].local) / math.prod(measured[work.level].local)
        return floor + rates[work.level > 0] * share * work.volume / (result.ranks * work.calls)

    parts = dict.fromkeys(("split_levels", "whole_levels", "halo", "reduction", "gather"), 0.0)
    for work in result.solve_work:
        if not work.messages:
            whole = levels[0].is_split and not levels[work.level].is_split
            parts["whole_levels" if whole else "split_levels"] += work.calls * call_seconds(work)
    rounds = math.ceil(math.log2(math.prod(levels[0].grid)))
    for name, work, traffic in solve_traffic(result, levels):
        if name == "halo":
            interior = math.prod(max(0, 1 - 2 / n) for n in levels[work.level].split_extents())
            travel = trip + network.latency + traffic.volume / network.bandwidth
            seconds = 2 * floor + max(0, travel - interior * call_seconds(work))
        else:
            sums = Traffic(2 * rounds * traffic.messages, 2 * traffic.volume)
            seconds = 2 * trip * traffic.messages + sums.seconds(network)
        parts[name] += work.calls * seconds
    return parts


def transposes(points: int, number_bytes: int, grid: Extents, chunks: int) -> Traffic:
    """Of one transform that ends transposed: an all-to-all along each axis of the process grid."""
    local = points * number_bytes / math.prod(grid)
    return Traffic(chunks * sum(n - 1 for n in grid), local * sum(1 - 1 / n for n in grid))


def fft_seconds(
    shape: Extents, number_bytes: int, ranks: int, alone: float, network: Network
) -> tuple[float, Extents]:
    """The best time and its process grid, given the time of one rank alone."""
    best: tuple[float, Extents] = (math.inf, ())
    for rows in (n for n in range(1, ranks + 1) if ranks % n == 0):
        grid = (rows, ranks // rows)
        if grid[0] > min(shape[:2]) or grid[1] > min(shape[1:]):
            continue
        # Three passes over the data transform it, and one more packs each transpose.
        compute = alone / ranks * (1 + sum(n > 1 for n in grid) / 3)
        for chunks in (1, 2, 4, 8, 16):
            travel = transposes(math.prod(shape), number_bytes, grid, chunks).seconds(network)
            best = min(best, (max(compute, travel) + min(compute, travel) / chunks, grid))
    return best
