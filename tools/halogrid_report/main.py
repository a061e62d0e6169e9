"""The command line, and the short sections."""

import argparse
import re
import sys
from pathlib import Path

import h5py
import numpy as np
from matplotlib.ticker import MaxNLocator

from .correlators import correlator_section
from .gantt import schedule_sections
from .page import Section, to_csv, to_html, to_terminal
from .projection import can_project, model_section, network_of
from .results import ReportError, Result, read_result
from .scaling import scaling_section

MAX_HISTORIES = 10
MAX_PIXELS = 512


def history_section(results: list[Result]) -> Section:
    section = Section("Solves")
    (plot,) = section.add_plots("Largest relative residual")
    curves = [(result, *item) for result in results for item in result.histories.items()]
    for result, name, history in curves[:MAX_HISTORIES]:
        label = f"{name} of {result.path.name[-32:]}".replace("$", r"\$")
        plot.semilogy(range(1, len(history) + 1), history, label=label)
    plot.set_xlabel("iteration")
    plot.xaxis.set_major_locator(MaxNLocator(integer=True))
    plot.legend(fontsize="small", loc="upper left", bbox_to_anchor=(1, 1))
    section.figures[0].set_figwidth(8.8)
    if len(curves) > MAX_HISTORIES:
        section.notes.append(f"The page shows the first {MAX_HISTORIES} of {len(curves)} solves.")
    return section


def field_section(result: Result) -> Section:
    """A spectrum is cut at index 0, where most of it is, and anything else through its middle."""
    section = Section(f"Slices of {result.path.name}")
    is_spectrum = result.settings.get("fft.direction") == "forward"
    with h5py.File(result.path, "r") as file:
        field = file.get("field")
        if field is None or field.ndim != 3:
            return section
        cuts = [0 if is_spectrum else extent // 2 for extent in field.shape]
        what = "log10 |field|" if is_spectrum else "|field|" if field.dtype.kind == "c" else "field"
        plots = section.add_plots(*(f"{what}, axis {axis} at {cuts[axis]}" for axis in range(3)))
        for axis, plot in enumerate(plots):
            index = [slice(None, None, 1 + (extent - 1) // MAX_PIXELS) for extent in field.shape]
            values = field[(*index[:axis], cuts[axis], *index[axis + 1 :])]
            values = abs(values) if is_spectrum or field.dtype.kind == "c" else values
            rows, columns = np.delete(field.shape, axis)
            image = plot.imshow(
                np.ma.log10(values) if is_spectrum else values,
                origin="lower",
                aspect="auto",
                extent=(0, columns, 0, rows),
            )
            section.figures[0].colorbar(image, ax=plot)
    return section


def files_section(results: list[Result]) -> Section:
    section = Section("Files")
    for result in results:
        total = result.timings["total"].most
        section.table.append(
            {"file": str(result.path), "ranks": result.ranks, "total": total, **result.machine}
        )
    return section


def fit_window(text: str) -> tuple[int, int]:
    if match := re.fullmatch(r"(\d+):(\d+)", text):
        return int(match[1]), int(match[2])
    raise argparse.ArgumentTypeError(f"'{text}' is not FIRST:LAST, such as 8:15")


def report(options: argparse.Namespace) -> None:
    for output in filter(None, (options.out, options.csv)):
        if output.is_file() and h5py.is_hdf5(output):
            raise ReportError(f"{output} is an HDF5 file, and was kept. Choose another name")
    paths = {path.resolve(): path for path in options.results}.values()
    results = [read_result(path) for path in paths]
    network = network_of(options.site) if options.site else None
    sections = [
        scaling_section(
            [result for result in results if result.task == task],
            options.phase,
            network,
            options.max_ranks,
        )
        for task in sorted({result.task for result in results})
    ]
    points = [row for section in sections for row in section.table]
    if network and can_project(base := min(results, key=lambda result: result.ranks)):
        sections.append(model_section(base, network, options.max_ranks))
    if solved := [result for result in results if result.pions]:
        sections.append(correlator_section(solved, options.fit))
    if solved := [result for result in results if result.histories]:
        sections.append(history_section(solved))
    fields = {result.task: result for result in results if result.task in ("fft", "poisson")}
    sections += [field_section(result) for result in fields.values()]
    sections += schedule_sections(results)

    for section in sections:
        if section.table or section.notes:
            print(to_terminal(section))
    if options.out:
        page = to_html([*sections, files_section(results)])
        options.out.write_text(page, encoding="utf-8", errors="replace")
    if options.csv:
        options.csv.write_text(to_csv(points), encoding="utf-8", newline="")


def main() -> int:
    parser = argparse.ArgumentParser(description="Tables and plots from halogrid's result files.")
    parser.add_argument("results", type=Path, nargs="+", metavar="RESULT.h5")
    parser.add_argument("--out", type=Path, help="the HTML page, with its plots inside it")
    parser.add_argument("--csv", type=Path, help="the scaling table")
    parser.add_argument("--phase", default="total", help="the timer that is scaled, such as solve")
    parser.add_argument(
        "--fit", type=fit_window, metavar="FIRST:LAST", help="times of the mass fit"
    )
    parser.add_argument("--site", type=Path, help="adds a model of scaling on this site's network")
    parser.add_argument("--max-ranks", type=int, default=1024, help="how far the model goes")
    try:
        report(parser.parse_args())
    except (ReportError, OSError) as error:
        print(f"halogrid-report: error: {error}", file=sys.stderr)
        return 2 if isinstance(error, ReportError) else 4
    return 0
