"""Files and links in format 2, and a recipe in format 1. Never make them again.

They hold ppo and a2c, whose seed s logs the reward s + t, or 10 more, at t = 1 to 4.
"""

import json
from pathlib import Path

import pytest

from gae_core import diagnose, read_rollout, read_runs
from gae_core._saved import recipe
from gae_core._saved.link import decode
from gae_core._selection.edits import as_read
from gae_core._selection.renamed import located
from gae_core._settings.choices import Edit
from gae_core._settings.curves import CurveSettings
from tests.logs.files import events, read, write
from tests.ui.visitor import Visitor

FOLDER = Path(__file__).with_name("version_2")
LINK = json.loads((FOLDER / "links.json").read_text())["runs"]
SETTINGS = CurveSettings(direction="lower", group_colors={"ppo": "teal"})


@pytest.mark.parametrize(
    "opened", [lambda: read_runs(FOLDER / "runs.parquet"), lambda: decode(LINK).data]
)
def test_runs_open_with_their_configs_other_metrics_and_edits(opened):
    runs = opened()
    assert [(run.name, run.group, run.config["lr"], run.y[-1]) for run in runs] == [
        *((f"a2c/seed_{s}", "Ours λ", 0.01, 14 + s) for s in range(3)),
        *((f"ppo/seed_{s}", "ppo", 0.1, 4 + s) for s in range(2)),
    ]
    assert runs.settings == SETTINGS
    other = runs.select("entropy", "episodes")[0]
    assert (other.x.tolist(), other.y.tolist()) == ([1, 2, 3, 4], [4, 3, 2, 1])
    assert [(run.group, run.y[-1]) for run in as_read(runs)][2::3] == [("a2c", 16), ("ppo", 6)]


def test_the_link_opens_on_its_tab():
    visitor = Visitor("reward_curves", LINK)
    assert visitor.finals == {("", "Ours λ"): [13, 14, 15], ("", "ppo"): [3, 4]}
    assert visitor.app.session_state["view.curves.tab"] == "Compare"


def test_a_batch_with_no_critic_opens_whole():
    rollout = read_rollout(FOLDER / "rollout.parquet")
    assert (rollout.name, rollout.groups.tolist()) == ("Two prompts", [0, 0, 1, 1])
    assert rollout.logged_advantages.tolist() == [[0.5, -0.5, -0.5, 0.5]]
    assert "dr_grpo" in set(diagnose(rollout).tables["matches"].estimator)


def test_the_recipe_gives_its_choices():
    choices = recipe.load((FOLDER / "recipe.toml").read_bytes(), "recipe.toml", "curves")
    assert choices.get(CurveSettings) == SETTINGS
    assert set(choices.edits) == {
        Edit(run="ppo/seed_2", include=False),
        Edit(group="a2c", new_group="Ours λ"),
    }


def renamed_logs():
    """Logs whose runs release 1.1 named otherwise. Each run's reward is a constant."""
    table = "step,{0},{0},{0},{0},{0}\n1,{1},{1},{1},{1},{1}\n2,{1},{1},{1},{1},{1}\n"
    files = {f"{m}.csv": table.format("reward", n) for m, n in (("sac", 3), ("td3", 4))}
    for n in (1, 2):
        files[f"mappo/run{n}/logs/reward/reward/events"] = events({"reward": [(1, n), (2, n)]})
    return files


def test_edits_in_a_link_follow_runs_that_were_renamed(tmp_path, monkeypatch):
    """The link leaves out sac and MAPPO's second run, and moves td3 to TD3."""
    monkeypatch.setenv("GAE_LAB_FOLDER", str(write(tmp_path / "logs", renamed_logs())))
    link = json.loads(FOLDER.with_name("version_2_edits.json").read_text())["link"]
    visitor = Visitor("reward_curves", link)
    assert visitor.finals == {("", "mappo"): [1], ("", "TD3"): [4] * 5}
    assert "found no run" not in visitor.text


def test_edits_in_a_recipe_follow_them_too():
    old = [Edit(run=name, include=False) for name in ("sac", "mappo/run2/logs/reward/reward")]
    assert [edit.run for edit in located(old, read(renamed_logs()))] == [
        "sac/seed *",
        "mappo/run2/logs",
    ]
