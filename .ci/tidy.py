"""Runs clang-tidy on each source as the builds compile it, once for each precision."""

import argparse
import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Unit = tuple[Path, list[str]]
CMPLX = "CMPLX(re,im)=__builtin_complex((double)(re),(double)(im))"


def preprocessor_flags(words: list[str], directory: Path) -> list[str]:
    """The include paths and macros of a gcc or nvcc command."""
    flags: list[str] = []
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word == "--options-file":
            flags += preprocessor_flags(shlex.split((directory / following).read_text()), directory)
        elif word == "-isystem":
            flags += [word, following]
        elif word.startswith("-isystem="):
            flags += word.split("=", 1)
        elif word.startswith(("-I", "-D", "-mavx", "-mfma", "-mf16c", "-fopenmp", "-std=")):
            flags.append(word)
    return [flag for flag in flags if flag != "-DNDEBUG"]


def language_flags(source: Path, compiler: str) -> list[str]:
    if source.suffix == ".cu":
        toolkit = Path(compiler).resolve().parent.parent
        # The device pass, which also parses the host code, sees what __CUDA_ARCH__ guards.
        return [
            *("-xcuda", "--cuda-device-only", "--cuda-gpu-arch=sm_90", "-nocudalib"),
            *(f"--cuda-path={toolkit}", "-Wno-unknown-cuda-version"),
            *("-Xclang", "-target-sdk-version=12.0"),  # or kernel launches take CUDA 9's form
        ]
    # gcc's omp.h has an attribute that clang lacks, and glibc defines CMPLX only for gcc.
    headers = subprocess.check_output([compiler, "-print-file-name=include"], text=True).strip()
    return ["-idirafter", headers, "-D__malloc__(...)=__malloc__", f"-D{CMPLX}"]


def find_units(builds: list[Path], wanted: set[Path]) -> list[Unit]:
    """Where several builds compile a source, the first one's command counts."""
    units: dict[tuple[Path, str], Unit] = {}
    for build in builds:
        for entry in json.loads((build / "compile_commands.json").read_text()):
            source = Path(entry["file"]).resolve()
            words = shlex.split(entry["command"])
            variant = " ".join(w for w in words if w.startswith("-DHG_") and "HG_CUDA" not in w)
            if (source, variant) not in units and (not wanted or source in wanted):
                flags = preprocessor_flags(words, Path(entry["directory"]))
                units[source, variant] = (source, flags + language_flags(source, words[0]))
    return sorted(units.values(), key=lambda unit: unit[0].suffix != ".cu")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang-tidy", default="clang-tidy")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--build", type=Path, action="append", required=True)
    parser.add_argument("sources", type=Path, nargs="*")
    options = parser.parse_args()

    def is_clean(unit: Unit) -> bool:
        command = [options.clang_tidy, "--quiet", str(unit[0]), "--", *unit[1]]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout or result.stderr, flush=True)
        return result.returncode == 0

    units = find_units(options.build, {source.resolve() for source in options.sources})
    with ThreadPoolExecutor(options.jobs) as workers:
        clean = sum(workers.map(is_clean, units))
    print(f"clang-tidy: {clean} of {len(units)} translation units are clean")
    return 0 if units and clean == len(units) else 1


if __name__ == "__main__":
    sys.exit(main())
