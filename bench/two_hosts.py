#!/usr/bin/env python3
"""On two hosts made of network namespaces: the scaling model against measured times, the FFT
tuner's choice between two unequal rails, and the gain from gathering a coarse level.
It needs root and Open MPI, and runs on the CPU."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT / "library/python"), str(ROOT / "tests/support")]

from halogrid.report import model, projection  # noqa: E402
from halogrid.report.results import Result, read_result  # noqa: E402
from namespaces import Link, NotAllowedError, two_hosts  # noqa: E402

FFT = "[run]\ntask = fft\n[field]\nshape = 64 64 64\n[fft]\nrepeat = 3\n"
SOLVER = """\
[lattice]
size = 8 8 8 8
[gauge]
start = heatbath
beta = 6.0
sweeps = 2
[quark]
kappa = 0.12
[solver]
method = multigrid
[multigrid]
vectors = 8
"""
TRANSPORTS = {"mpi": ["comm.transport=mpi"], "ucx": ["comm.transport=ucx", "comm.rails=rail0"]}
SLOWER_RAIL = 4


@dataclass(frozen=True)
class Runner:
    program: Path
    launcher: Sequence[str] = ()

    def run(self, job: str, *settings: str) -> Result:
        """With an empty tuning cache, and one thread for each rank."""
        with tempfile.TemporaryDirectory() as folder:
            config = Path(folder, "job.ini")
            config.write_text(job)
            output = config.with_suffix(".h5")
            words = [*self.launcher, str(self.program), "run", str(config)]
            for setting in ("run.device=cpu", f"run.output={output}", *settings):
                words += ["--set", setting]
            variables = os.environ | {"HALOGRID_CACHE_DIR": folder, "OMP_NUM_THREADS": "1"}
            subprocess.run(words, env=variables, stdout=subprocess.DEVNULL, check=True)
            return read_result(output)


def compare_model(options: argparse.Namespace, link: Link) -> None:
    """The model gets a run on one rank and the link's nominal delay and rate, and nothing else."""
    network = model.Network(link.delay, link.rate)
    cases = [
        (SOLVER, [], {"setup": "setup_seconds", "solve": "model_seconds"}),
        (FFT, ["fft.tuning_seconds=0"], {"fft": "model_seconds"}),
    ]
    print(f"{'phase':6} {'transport':9} {'one rank':>9} {'measured':>9} {'model':>9} {'error':>6}")
    with two_hosts([link], options.mpiexec) as hosts:
        across = Runner(options.program, hosts.launcher(options.mpiexec, 1))
        for job, settings, columns in cases:
            alone = Runner(options.program).run(job, *settings)
            predicted = projection.project(alone, network, 2)[-1]
            for transport, choice in TRANSPORTS.items():
                timings = across.run(job, *settings, *choice).timings
                for phase, column in columns.items():
                    measured, modelled = timings[phase].most, float(predicted[column])
                    print(
                        f"{phase:6} {transport:9} {alone.timings[phase].most:9.3f} "
                        f"{measured:9.3f} {modelled:9.3f} {modelled / measured - 1:+6.0%}"
                    )


def compare_rails(options: argparse.Namespace, fast: Link) -> None:
    """Between two ranks the rule "by peer" puts all messages on rail 1, as "only rail 1" does."""
    slow = Link(fast.delay, fast.rate / SLOWER_RAIL)
    settings = ["comm.transport=ucx", "comm.rails=rail0 rail1", "fft.layout=slab", "fft.chunks=4"]
    for links in ([fast, slow], [slow, fast]):
        with two_hosts(links, options.mpiexec) as hosts:
            across = Runner(options.program, hosts.launcher(options.mpiexec, 1))
            by_rule, tuned = (
                across.run(FFT, *settings, f"fft.tuning_seconds={budget}").fft for budget in (0, 60)
            )
        print(
            f"rail {links.index(fast)} is the faster: {by_rule['rail_rule']} takes "
            f"{float(by_rule['seconds']):.3f} s; the tuner chooses {tuned['rail_rule']}, "
            f"which takes {float(tuned['seconds']):.3f} s"
        )


def compare_gathering(options: argparse.Namespace, link: Link) -> None:
    """Blocks of 2^4 give a level of 256 sites, which the rule leaves split."""
    with two_hosts([link], options.mpiexec) as hosts:
        across = Runner(options.program, hosts.launcher(options.mpiexec, 1))
        for measures in "no", "yes":
            key = f"comm.measure_gathering={measures}"
            timings = across.run(SOLVER, "multigrid.block=2 2 2 2", key).timings
            print(
                f"{key}: setup {timings['setup'].most:.2f} s, solve {timings['solve'].most:.2f} s"
            )


EXPERIMENTS = {"model": compare_model, "rails": compare_rails, "gathering": compare_gathering}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=EXPERIMENTS)
    parser.add_argument("--program", type=Path, default=ROOT / "build/halogrid")
    parser.add_argument("--mpiexec", default="mpirun")
    parser.add_argument("--delay-ms", type=float, default=1, help="of the link, one way")
    parser.add_argument("--mb-per-s", type=float, default=2, help="of the link, each way")
    options = parser.parse_args()
    options.program = options.program.resolve()
    link = Link(1e-3 * options.delay_ms, 1e6 * options.mb_per_s)
    try:
        EXPERIMENTS[options.experiment](options, link)
    except NotAllowedError as reason:
        sys.exit(f"cannot make two hosts: {reason}")


if __name__ == "__main__":
    main()
