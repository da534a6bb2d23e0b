"""The exports in the programs that they are for: LaTeX and matplotlib."""

import runpy
import shutil
import subprocess
import zipfile
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from scipy import stats

from gae_core import InputError, export
from gae_core._cli.commands import main
from gae_core._render.export import render
from tests.curves.builders import analyze, close, scored, seeds
from tests.paper.benchmark import TASKS, control_runs

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")

MANUAL = Path(__file__).parents[2] / "docs" / "paper.md"


def from_the_manual(language):
    return MANUAL.read_text("utf-8").split(f"```{language}\n")[1].partition("```")[0]


def compiled(folder, body):
    """Return the text of each page, and the log."""
    preamble = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}"
    source = f"{preamble}\n\\begin{{document}}\nText.\n{body}\n\\end{{document}}\n"
    (folder / "paper.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert not done.returncode, done.stdout[-1500:]
    return [page.extract_text() for page in PdfReader(folder / "paper.pdf").pages], done.stdout


@needs_latex
def test_one_command_makes_a_figure_and_a_table_that_fit_an_article(tmp_path, monkeypatch):
    for run in control_runs():
        file = tmp_path / "results" / run.group / f"{run.task}.csv"
        file.parent.mkdir(parents=True, exist_ok=True)
        rows = pd.DataFrame({"step": run.x.astype(int), "reward": run.y, "seed": run.name[-1]})
        rows.to_csv(file, mode="a", header=not file.exists(), index=False)
    (tmp_path / "paper.toml").write_text(from_the_manual("toml"))
    monkeypatch.chdir(tmp_path)
    assert main(from_the_manual("text").split()[1:]) == 0

    source = (tmp_path / "table.tex").read_text()
    assert source.count("\n%") < 15
    caption = source.partition("% For the figure: ")[2].partition("\n")[0]
    picture = r"\includegraphics[width=\linewidth]{figure}"
    pages, log = compiled(
        tmp_path, rf"\begin{{figure*}}{picture}{caption}\end{{figure*}}\input{{table}}"
    )
    assert "Overfull" not in log and "too large" not in log
    for kind in "Figure 1:", "Table 1:":
        [page] = ["".join(page.split()) for page in pages if kind in page]
        assert all(task.title().replace("-", "") in page for task in TASKS)
        assert "Mean,39tasks" in page
        assert page.index("TD-MPC2") < page.index("DreamerV3")
    assert "2runs." in page and "atstep4M" in page


@needs_latex
def test_letters_that_pdflatex_lacks_get_a_warning_and_do_not_stop_it(tmp_path):
    runs = [run for name in ("Привет", "한국", "Zoë λ ą") for run in scored([1, 2], group=name)]
    with pytest.warns(UserWarning, match=r"prints \? for Н а г р д П и в in"):
        export(analyze(runs, y_label="награда"), tmp_path / "table.tex")
    assert "Привет" in (tmp_path / "table.tex").read_text(encoding="utf-8")
    assert "??????" in compiled(tmp_path, r"\input{table}")[0][-1]


def redrawn(report, script):
    """Run the exported script, and return its matplotlib figure."""
    pytest.importorskip("matplotlib").use("pdf")
    from matplotlib import pyplot

    export(report, script)
    with pyplot.rc_context():
        figure = runpy.run_path(str(script))["figure"]
    pyplot.close(figure)
    return figure


def test_the_script_redraws_the_curves_and_saves_a_pdf_of_its_name(tmp_path):
    report = analyze(control_runs(TASKS[:3]), baseline=300, y_max=950, group_colors="sac=red")
    figure = redrawn(report, tmp_path / "mine.py")
    assert len((tmp_path / "mine.py").read_text().splitlines()) < 100
    assert PdfReader(tmp_path / "mine.pdf").pages[0].mediabox.width == pytest.approx(486)
    summary, *panels = figure.axes
    assert summary.get_ylim()[1] < 1.5 and len(summary.lines) == 4
    curve = report.tables["curve"].query("group == 'sac'")
    for panel, task in zip(panels, TASKS[:3], strict=True):
        [line] = [line for line in panel.lines if line.get_color() == "#ff0000"]
        close(line.get_xydata(), curve[curve.task == task][["x", "smoothed"]])
        assert "".join(panel.get_title().split()) == task and panel.get_ylim()[1] == 950
        assert len(panel.collections) == 4 and panel.lines[-1].get_ydata() == [300, 300]


def test_the_script_draws_the_whiskers_of_final_scores_side_by_side(tmp_path):
    runs = [run for group in "ab" for run in seeds([[1.0], [2.0], [4.0]], group=group)]
    [panel] = redrawn(analyze(runs), tmp_path / "scores.py").axes
    whiskers = [line for line in panel.lines if len(line.get_xydata()) == 2]
    interval = stats.t.interval(0.95, 2, 7 / 3, stats.sem([1, 2, 4]))
    close([line.get_ydata() for line in whiskers], [interval] * 2, rtol=1e-5)
    one, other = (line.get_transform().transform(line.get_xydata())[0, 0] for line in whiskers)
    assert abs(one - other) > 4 and not len(panel.get_xticks())


def test_names_stay_text_in_the_script_and_in_its_csv(tmp_path):
    names = ['"""+1/0+"""\\', "=1+1", "'quoted", "_hidden $\\x$", "{{ 7 * 7 }}\nimport"]
    runs = [run for name in names for run in seeds([np.arange(5)], group=name, task="=A1")]
    settings = {"x_label": names[0], "log_y": True, "legend": "bottom"}
    figure = redrawn(analyze(runs, **settings), tmp_path / "figure.py")
    assert [text.get_text() for text in figure.legends[0].texts] == names
    [panel] = figure.axes
    assert (panel.get_title(), panel.get_yscale()) == ("=A1", "log")
    assert len({line.get_color() for line in panel.lines} - {"#1f77b4"}) == len(names)
    assert set(pd.read_csv(tmp_path / "figure_data.csv").panel) == {"'=A1"}


def test_the_script_downloads_with_its_csv_and_draws_no_other_chart():
    report = analyze(scored([1, 2], group="a") + scored([3, 4], group="b"))
    names = zipfile.ZipFile(BytesIO(render(report, ".py"))).namelist()
    assert sorted(names) == ["figure.py", "figure_data.csv"]
    with pytest.raises(InputError, match="draws the main figure"):
        render(report, ".py", chart="differences")
