"""The ``gae-lab`` command. Each subcommand imports what it needs, so that all start quickly."""

import io
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, CycloptsError, Parameter, validators

import gae_core
from gae_core._cli import server
from gae_core._cli.flags import settings_from, with_flags
from gae_core._cli.output import Output, progress_bar
from gae_core._errors import InputError
from gae_core._render.text import printable
from gae_core._settings.curves import CurveSettings
from gae_core._settings.gae import DiagnosisSettings, GaeSettings
from gae_core._settings.reading import ReadSettings
from gae_core._version import VERSION

app = App(
    name="gae-lab",
    help="Check advantage estimates and compare reinforcement-learning runs.",
    version=VERSION,
    result_action="return_value",
)

_TERMINAL = Output()
_PORT = Parameter(validator=validators.Number(gte=1, lte=65535))


@app.default
@app.command
def serve(
    folder: Path | None = None,
    /,
    *,
    port: Annotated[int | None, _PORT] = None,
    host: str = "127.0.0.1",
    browser: bool = True,
) -> int:
    """Open the dashboard. This is the default command.

    Args:
        folder: Runs to show and to follow while they train. Nothing outside it is read.
        port: By default the first free one from 8501.
        host: The address to listen on. 0.0.0.0 lets other machines in.
        browser: Open a browser window.
    """
    server.start(folder, host, port, browser)
    return 0


@app.command
@with_flags(GaeSettings, "Settings")
def gae(
    file: Path, /, *, convention: str | None = None, output: Output = _TERMINAL, **flags: Any
) -> int:
    """Compute the advantages of a rollout.

    Args:
        file: A rollout as .npz, CSV or JSON, or a saved analysis.
        convention: The library that saved it, such as sb3 or cleanrl. By default it is recognized.
    """
    output.check()
    rollout = gae_core.read_rollout(file, convention=convention)
    settings = settings_from(GaeSettings, flags, *rollout._settings)
    output.deliver(gae_core.analyze_rollout(rollout, settings))
    return 0


@app.command
@with_flags(DiagnosisSettings, "Settings")
def diagnose(
    file: Path,
    /,
    *,
    convention: str | None = None,
    advantages: str | None = None,
    output: Output = _TERMINAL,
    **flags: Any,
) -> int:
    """Check the advantages that your code produced. Exits 1 on a mistake or if nothing fits.

    Args:
        file: A rollout with its advantages, as .npz, CSV or JSON, or a saved analysis.
        convention: The library that saved it, such as sb3 or cleanrl. By default it is recognized.
        advantages: The array or column that holds them.
    """
    output.check()
    rollout = gae_core.read_rollout(file, convention=convention, advantages=advantages)
    meant = settings_from(DiagnosisSettings, flags, *rollout._settings)
    report = gae_core.diagnose(rollout, gamma=meant.gamma, lam=meant.lam)
    output.deliver(report)
    return int(any(finding.level == "error" for finding in report.findings))


@app.command
@with_flags(CurveSettings, "Settings")
@with_flags(ReadSettings, "Reading")
def curves(
    *paths: Annotated[Path, Parameter(required=True)],
    cluster: Annotated[str | None, Parameter(group="Reading")] = None,
    output: Output = _TERMINAL,
    **flags: Any,
) -> int:
    """Summarize and compare training runs.

    Args:
        paths: Log files, folders, zips or saved analyses.
        cluster: The address of a Dask scheduler whose workers see the same paths.
    """
    from gae_core._readers.cluster import cluster_executor
    from gae_core._readers.runs import read_paths

    output.check()
    reading = settings_from(ReadSettings, flags)
    with cluster_executor(cluster) if cluster else nullcontext() as executor, progress_bar() as bar:
        runs = read_paths(paths, reading, executor=executor, progress=bar)
    output.deliver(
        gae_core.analyze_curves(runs, settings_from(CurveSettings, flags, runs.settings))
    )
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit code: 2, with one message, for bad input."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows has no λ.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return app(arguments, exit_on_error=False, print_error=False) or 0
    except (InputError, CycloptsError, OSError) as error:
        print(f"gae-lab: {printable(str(error))}", file=sys.stderr)
        return 2
