"""Time against the number of ranks, for the results of one task."""

from dataclasses import dataclass
from statistics import median

import numpy as np
from matplotlib.axes import Axes

from .page import Cell, Section
from .results import ReportError, Result, differences

GOOD_EFFICIENCY = 0.7
MAY_DIFFER = (
    *("lattice.", "field.shape", "run.output", "run.time_limit", "run.device"),
    *("gauge.configs", "gauge.save", "fft.layout", "fft.transport", "fft.chunks"),
)


@dataclass(frozen=True)
class Point:
    """Runs of one size on one number of ranks and nodes."""

    runs: list[Result]

    @property
    def first(self) -> Result:
        return self.runs[0]

    def times(self, phase: str) -> list[float]:
        return [run.timings[phase].most if phase in run.timings else 0 for run in self.runs]

    def mean_time(self, phase: str) -> float:
        """Over the ranks of the median run; unlike maxima or medians, these add up to a total."""
        runs = sorted(self.runs, key=lambda run: run.timings["total"].most)
        timings = runs[(len(runs) - 1) // 2].timings
        return timings[phase].mean if phase in timings else 0

    def imbalance(self) -> float:
        """The slowest ranks' excess over the mean in the innermost phases, as a share of it."""
        timings = [
            timing
            for run in self.runs
            for name, timing in run.timings.items()
            if name != "total" and not any(other.startswith(f"{name}/") for other in run.timings)
        ]
        mean = sum(timing.mean for timing in timings)
        return sum(timing.most for timing in timings) / mean - 1 if mean else 0.0


def find_points(results: list[Result]) -> list[Point]:
    groups: dict[tuple[int, int, tuple[int, ...]], list[Result]] = {}
    for result in results:
        groups.setdefault((result.ranks, result.nodes, result.shape), []).append(result)
    return [Point(groups[key]) for key in sorted(groups)]


def make_row(point: Point, base: Point, phase: str) -> dict[str, Cell]:
    run = point.first
    seconds = median(point.times(phase))
    speedup = median(base.times(phase)) / seconds * run.volume / base.first.volume
    row: dict[str, Cell] = {
        "task": run.task,
        "device": run.machine["device"],
        "size": "x".join(map(str, run.shape)),
        "nodes": run.nodes,
        "ranks": run.ranks,
        "runs": len(point.runs),
        "seconds": seconds,
        "speedup": speedup,
        "efficiency": speedup * base.first.ranks / run.ranks,
        "imbalance": point.imbalance(),
    }
    if run.machine["device"] == "cpu":
        row["core_hours"] = seconds * run.ranks * int(run.machine["threads"]) / 3600
    else:
        row["gpu_hours"] = seconds * run.ranks / 3600
    if run.iterations:
        iterations = median(each.iterations for each in point.runs)
        row["iterations"] = iterations
        row["seconds_per_iteration"] = median(point.times("solve")) / iterations
    return row


def label_ranks(plot: Axes, ranks: list[int]) -> None:
    plot.set_xscale("log")
    plot.set_xticks(ranks, [str(count) for count in ranks])
    plot.set_xticks([], minor=True)
    plot.set_xlabel("ranks")
    plot.grid(alpha=0.3)
    plot.legend()


def plot_curves(section: Section, points: list[Point], phase: str) -> None:
    ranks = [point.first.ranks for point in points]
    seconds, speedup, efficiency = (
        np.array([row[name] for row in section.table], float)
        for name in ("seconds", "speedup", "efficiency")
    )
    extremes = np.array([[pick(point.times(phase)) for point in points] for pick in (min, max)])
    plots = section.add_plots(f"Time ({phase}), seconds", "Speed-up", "Efficiency")
    plots[0].errorbar(ranks, seconds, abs(extremes - seconds), fmt="o-", label="measured")
    plots[1].plot(ranks, speedup, "o-", label="measured")
    plots[2].plot(ranks, efficiency, "o-", label="measured")
    ideals = (seconds * efficiency, speedup / efficiency, np.ones(len(ranks)))
    for plot, ideal in zip(plots, ideals, strict=True):
        plot.plot(ranks, ideal, "--", color="grey", label="ideal")
        label_ranks(plot, ranks)
    for plot in plots[:2]:
        if plot.dataLim.ymax > 10 * plot.dataLim.ymin:
            plot.set_yscale("log")
        else:
            plot.set_ylim(bottom=0)
        plot.yaxis.set_major_formatter("{x:.3g}")
    plots[2].axhline(GOOD_EFFICIENCY, color="tab:red", linewidth=0.7)
    plots[2].set_ylim(bottom=0)


def plot_breakdown(section: Section, points: list[Point]) -> None:
    names = {name for point in points for name in point.first.timings if "/" not in name}
    phases = sorted(names - {"total"}, key=lambda name: -points[0].mean_time(name))[:8]
    parts = {phase: np.array([point.mean_time(phase) for point in points]) for phase in phases}
    totals = np.array([point.mean_time("total") for point in points])
    parts["other"] = np.maximum(totals - sum(parts.values()), 0)
    plots = section.add_plots("Phases, seconds", "Phases, share of the time")
    for plot, scale in zip(plots, (np.ones(len(points)), sum(parts.values())), strict=True):
        bottom = np.zeros(len(points))
        for phase, seconds in parts.items():
            plot.bar(range(len(points)), seconds / scale, bottom=bottom, label=phase)
            bottom += seconds / scale
        plot.set_xticks(range(len(points)), [str(point.first.ranks) for point in points])
        plot.set_xlabel("ranks")
        plot.set_ylim(0, 1.05 * bottom.max())
    plots[1].legend(loc="upper left", bbox_to_anchor=(1, 1))


def scaling_section(results: list[Result], phase: str) -> Section:
    for result in results:
        if phase not in result.timings or result.timings[phase].most <= 0:
            raise ReportError(f"{result.path} has no phase {phase}: {' '.join(result.timings)}")
    points = find_points(results)
    section = Section(f"Scaling of the task {results[0].task}")
    section.table = [make_row(point, points[0], phase) for point in points]
    is_ensemble = all("gauge.configs" in result.settings for result in results)
    if differing := differences(results, MAY_DIFFER + ("gauge.file",) * is_ensemble):
        section.warnings.append(f"the runs differ in more than size: {'; '.join(differing)}")
    section.notes.append(f"Times are of the phase {phase}: the slowest rank's, the median run's.")
    if len(points) > 1:
        good = 0
        while good < len(points) and float(section.table[good]["efficiency"]) >= GOOD_EFFICIENCY:
            good += 1
        last = points[good - 1].first
        section.notes.append(
            f"Efficiency stays above {GOOD_EFFICIENCY:.0%} up to nodes = {last.nodes}, "
            f"ranks = {last.ranks}."
        )
        if len({result.volume for result in results}) > 1:
            section.notes.append("Sizes differ, so the speed-up is that of the time per site.")
        plot_curves(section, points, phase)
    plot_breakdown(section, points)
    return section
