"""A file and a link in format 4. Never make them again.

They read the table below with its level as the task, and with its two agents averaged.
"""

import json
from pathlib import Path

from gae_core import read_runs
from gae_core._saved import link, parquet
from gae_core._settings.choices import choices_of
from gae_core._settings.reading import ReadSettings
from tests.logs.files import points, read, write
from tests.ui.visitor import Visitor

FOLDER = Path(__file__).with_name("version_4")
STARTS = {"north": 0, "south": 100}
TABLE = "algo,level,agent,step,reward\n" + "".join(
    f"ppo,{level},{agent},{10 * i},{start + i + 2 * agent}\n"
    for level, start in STARTS.items()
    for agent in (0, 1)
    for i in range(1, 10)
)


def test_the_file_opens_with_its_roles():
    runs = read_runs(FOLDER / "runs.parquet")
    assert [(run.group, run.task) for run in runs] == [("ppo", "north"), ("ppo", "south")]
    assert points(runs) == [[(10 * i, y + i + 1) for i in range(1, 10)] for y in STARTS.values()]
    choices = parquet.saved_choices((FOLDER / "runs.parquet").read_bytes(), "runs.parquet")
    assert choices.get(ReadSettings).roles == (("level", "task"), ("agent", "ignore"))


def test_the_link_gives_the_roles_in_its_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GAE_LAB_FOLDER", str(write(tmp_path / "logs", {"r.csv": TABLE})))
    visitor = Visitor("reward_curves", json.loads((FOLDER / "links.json").read_text())["folder"])
    # The final score is the mean of the last three points.
    assert visitor.finals == {("north", "ppo"): [9], ("south", "ppo"): [109]}


def test_roles_are_written_in_format_4():
    choices = choices_of(read({"r.csv": TABLE}, roles="level=task"))
    assert link.encode(link.Link(choices=choices), 8000).startswith("4.")
