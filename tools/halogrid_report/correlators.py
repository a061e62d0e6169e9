"""Pion correlators of an ensemble, with effective and fitted masses and jackknife errors."""

import numpy as np

from .page import Section
from .results import Reals, ReportError, Result, differences

NOT_PHYSICS = (
    *("run.output", "run.time_limit", "run.device", "run.detailed_timings", "run.seed"),
    *("lattice.ranks", "gauge.configs", "gauge.file", "gauge.save", "multigrid."),
    *("solver.method", "solver.batch", "solver.max_iterations", "device", "threads", "version"),
)


def fold(correlators: Reals) -> Reals:
    """The mean of C(t) and C(T - t), for t up to T / 2."""
    mirrored = np.roll(correlators[..., ::-1], 1, axis=-1)
    return (correlators + mirrored)[..., : correlators.shape[-1] // 2 + 1] / 2


def effective_mass(folded: Reals) -> Reals:
    """Solves C(t) / C(t + 1) = cosh m (T/2 - t) / cosh m (T/2 - t - 1); NaN where no m does."""
    with np.errstate(divide="ignore", invalid="ignore"):
        goal = np.log(folded[..., :-1] / folded[..., 1:])
    distance = np.arange(goal.shape[-1], 0, -1)
    low, high = np.zeros_like(goal), np.full_like(goal, 50.0)
    for _ in range(60):
        mass = (low + high) / 2
        far, near = mass * distance, mass * (distance - 1)
        too_light = np.logaddexp(far, -far) - np.logaddexp(near, -near) < goal
        low, high = np.where(too_light, mass, low), np.where(too_light, high, mass)
    return np.where(np.isfinite(goal) & (goal > 0), low, np.nan)


def jackknife_samples(values: Reals) -> Reals:
    """The means without each configuration in turn; of one configuration, itself."""
    return (
        np.asarray((values.sum(axis=0) - values) / (len(values) - 1)) if values[1:].size else values
    )


def jackknife_error(samples: Reals) -> Reals:
    if len(samples) < 2:
        return np.full(samples.shape[1:], np.nan)
    return np.asarray(np.sqrt((len(samples) - 1) * samples.var(axis=0)))


def fit_mass(folded: Reals, window: tuple[int, int]) -> tuple[float, float]:
    """A constant fitted to the effective masses of the window, without their correlations."""
    inside = slice(window[0], window[1] + 1)
    samples = effective_mass(jackknife_samples(folded))[:, inside]
    errors = jackknife_error(samples)
    weights = errors**-2 if np.all(errors > 0) else np.ones_like(errors)
    weights /= weights.sum()
    mass = effective_mass(folded.mean(axis=0))[inside] @ weights
    return float(mass), float(jackknife_error(samples @ weights))


def one_per_field(results: list[Result]) -> list[Result]:
    """Repeats on one gauge field are no new samples."""

    def field_of(result: Result) -> tuple[str | None, ...]:
        keys = ["gauge.file"] if "gauge.file" in result.settings else ["run.seed", "gauge.configs"]
        return tuple(result.settings.get(key) for key in keys)

    return list({field_of(result): result for result in results}.values())


def correlator_section(results: list[Result], window: tuple[int, int] | None) -> Section:
    section = Section("Pion correlators")
    if differing := differences(results, NOT_PHYSICS):
        section.notes.append(f"Not averaged, since the physics differs: {'; '.join(differing)}")
        return section
    if results[0].settings.get("quark.boundary_t") == "open":
        section.notes.append("No masses are fitted: with open boundaries, C(t) is not a cosh.")
        return section
    fields = one_per_field(results)
    half = len(next(iter(fields[0].pions.values()))) // 2
    first, last = window or (min(half // 2 + 1, half - 1), half - 1)
    if not 0 <= first <= last < half:
        raise ReportError(f"--fit must lie within 0:{half - 1}")

    plots = section.add_plots("Correlator", "Effective mass")
    for name in fields[0].pions:
        folded = fold(np.array([result.pions[name] for result in fields]))
        samples = jackknife_samples(folded)
        mean = folded.mean(axis=0)
        mass, error = fit_mass(folded, (first, last))
        row = {"correlator": name, "fit": f"{first}:{last}"}
        section.table.append({**row, "configurations": len(fields), "mass": mass, "error": error})

        errors = np.nan_to_num(jackknife_error(effective_mass(samples)))
        plots[0].errorbar(
            range(half + 1), mean, np.nan_to_num(jackknife_error(samples)), fmt=".", label=name
        )
        colour = (
            plots[1].errorbar(range(half), effective_mass(mean), errors, fmt=".")[0].get_color()
        )
        plots[1].plot([first, last], [mass, mass], color=colour, linewidth=0.8)
        plots[1].fill_between([first, last], mass - error, mass + error, color=colour, alpha=0.25)
    plots[0].set_yscale("log")
    plots[0].legend(fontsize="small")
    for plot in plots:
        plot.set_xlabel("t")
        plot.grid(alpha=0.3)
    section.notes.append(
        "Errors are jackknife estimates that take the configurations as independent. "
        "Choose --fit on the plateau."
    )
    return section
