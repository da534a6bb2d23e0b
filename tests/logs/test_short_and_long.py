"""Short logs beside long ones: which are runs, and which are tries, tests, scores or copies."""

import json

import pytest

from gae_core._selection.renamed import located
from gae_core._settings.choices import Edit
from tests.logs.files import events, monitor, read, said, warnings
from tests.logs.test_evidence import logged, rewards, table
from tests.logs.test_layouts import sizes


def numbers(seed, points):
    return "\n".join(map(str, rewards(seed, points)))


def test_a_stub_after_a_whole_training_is_no_seed():
    files = {"ppo/events.1": logged(0, 400), "ppo/events.2": logged(1, 7, 1.8e9)}
    (run,) = runs = read(files)
    assert run.y == pytest.approx(rewards(0, 400))
    assert "7 points" in said(runs, "false_starts")
    assert len(read(files | {"ppo/events.2": logged(1, 40, 1.8e9)})) == 2


def test_a_later_training_that_counts_episodes_is_no_stub():
    by_step = events({"reward": [(1000 * i, y) for i, y in enumerate(rewards(0))]})
    assert len(read({"a/events.1": by_step, "a/events.2": logged(1, 40, 1.8e9, "reward")})) == 2


def test_a_short_run_that_logs_its_last_row_twice_is_no_table_of_results():
    short = table(0, 20, "step,ep_rew_mean")
    files = {"ppo/a.csv": short + short.splitlines()[-1], "es/a.csv": table(1, 400)}
    assert [len(run.y) for run in read(files)] == [400, 20]


def test_one_score_does_not_hide_the_curve_beside_it():
    files = {f"{name}/avg_rewards.txt": numbers(n, 200) for n, name in enumerate(["dqn", "ppo"])}
    runs = read(files | {"ppo/rewards.txt": "3.25"})
    assert [run.y.tolist() for run in runs] == [rewards(n, 200).tolist() for n in range(2)]


def test_a_final_test_with_an_x_of_its_own_is_no_run():
    files = {
        "training_log.csv": table(0, 500, "episode,total_reward"),
        "final_test_metrics.csv": table(1, 24, "time_slot,step_reward"),
    }
    (run,) = runs = read(files)
    assert (run.y.tolist(), warnings(runs)) == (rewards(0, 500).tolist(), [])
    assert len(read(files | {"final_test_metrics.csv": table(1, 500, "step,mean_return")})) == 2


def test_the_start_of_a_run_under_another_name_is_doubted():
    runs = read({"dqn.csv": table(0, 300), "dueling.csv": table(0, 200)})
    assert len(runs) == 2
    assert "dueling may be a copy of dqn" in said(runs, "unsure")
    assert warnings(read({"dqn.csv": table(0, 300), "dueling.csv": table(0, 20)})) == []


def test_equal_values_under_other_settings_are_no_spare_copy():
    files = {"a/progress.csv": table(0), "more/b/progress.csv": table(0)}
    for name, gamma in ("a", 0.9), ("more/b", 0.99):
        files[f"{name}/config.json"] = json.dumps({"gamma": gamma, "lr": 0.1})
    assert (len(read(files)), "identical_runs" in warnings(read(files))) == (2, True)


def test_seeds_may_stop_early_where_the_other_groups_count_alike():
    files = {f"ppo_{n}.csv": table(n, points) for n, points in enumerate([40, 100, 200])}
    assert "very different points" in said(read(files), "unsure")
    for first, name in (10, "dqn"), (20, "sac"):
        files |= {f"{name}_{n}.csv": table(first + n, 200) for n in range(3)}
    assert (sizes(read(files)), warnings(read(files))) == ({"dqn": 3, "ppo": 3, "sac": 3}, [])


def test_a_training_that_soon_stalls_counts_once_in_two_formats():
    y = [-204.5, -200.25, -137.5, -194.75] + [0] * 500
    rows = "step,reward\n" + "".join(f"{x},{value}\n" for x, value in enumerate(y))
    files = {"tables/first.csv": rows, "tb/second/events": events({"reward": list(enumerate(y))})}
    assert [run.y.tolist() for run in read(files)] == [y]


def test_a_long_log_above_the_runs_that_repeats_none_is_doubted():
    files = {f"logs/PPO_{n}/events": logged(n) for n in (1, 2)}
    episodes = [(y, 100, i) for i, y in enumerate(rewards(7, 60))]
    runs = read(files | {"logs/monitor.csv": monitor(1.6e9, episodes)})
    assert len(runs) == 2
    assert 'logs/monitor.csv holds "r"' in said(runs, "unsure")
    for own in monitor(1.6e9, episodes[:9]), monitor(1.7e9 - 5, episodes):
        assert "unsure" not in warnings(read(files | {"logs/monitor.csv": own}))


def trained_and_tested():
    return {
        f"{name}.json": json.dumps(
            {"train_scores": rewards(n, 300).tolist(), "eval": {"scores": rewards(9, 20).tolist()}}
        )
        for n, name in enumerate(["a2c", "ppo"])
    }


def test_the_episodes_of_a_final_test_do_not_stand_in_for_the_training():
    runs = read(trained_and_tested())
    assert {run.name: run.y.tolist() for run in runs} == {
        "a2c": rewards(0, 300).tolist(),
        "ppo": rewards(1, 300).tolist(),
    }
    assert [len(run.y) for run in read(trained_and_tested(), metric="scores")] == [20, 20]


def test_a_stored_edit_follows_a_run_that_was_named_after_its_test():
    (edit,) = located([Edit(run="ppo/eval", include=False)], read(trained_and_tested()))
    assert edit.run == "ppo"


def test_evaluations_along_the_training_are_no_final_test():
    files = {
        "train.csv": table(0, 300, "step,mean_reward"),
        "eval.csv": table(1, 20, "step,return"),
    }
    assert read(files)[0].metric == "return"


def test_a_table_that_hides_earlier_trainings_is_passed_over_with_one_click():
    files = {f"logs/events.{n}": logged(n, 40, 1.7e9 + 1000 * n) for n in range(3)}
    files["logs/progress.csv"] = table(2, 40, "time/total_timesteps,rollout/ep_rew_mean")
    (question,) = read(files)._questions
    seeds, last, joined = (read(files, **answer) for answer in question.replies.values())
    assert [run.y[0] for run in seeds] == pytest.approx([rewards(n)[0] for n in range(3)])
    assert [run.y.tolist() for run in last] == [rewards(2).tolist()]
    assert [len(run.y) for run in joined] == [120]
    assert warnings(seeds) == warnings(last) == warnings(joined) == []


def test_a_table_hides_nothing_of_a_training_that_was_resumed():
    pairs = [(100 * i, y) for i, y in enumerate(rewards(0))]
    files = {f"ppo/events.{n}": events({"reward": pairs[n : n + 20]}, 1.7e9 + n) for n in (0, 20)}
    assert warnings(read(files | {"ppo/progress.csv": table(0)})) == []


def test_a_printout_named_after_its_run_is_no_second_run():
    printed = "".join(f"Epoch {i} | EpRet {y:.0f}\n" for i, y in enumerate(rewards(5, 41)))
    files = {
        "PandaReach_s300/progress.csv": table(0, 40, "step,EpRet"),
        "PandaReach_s300print.log": printed,
    }
    assert [run.y.tolist() for run in read(files)] == [rewards(0).tolist()]
    files["PandaReach_s301print.log"] = files.pop("PandaReach_s300print.log")
    assert len(read(files)) == 2


def test_a_log_that_has_only_its_header_is_no_damaged_run():
    files = {f"ppo_{n}.csv": table(n) for n in range(3)}
    runs = read(files | {"ppo_3.csv": "episode,timestep,reward,lr_actor,lr_critic,seed,\n"})
    assert warnings(runs) == ["file_skipped"]
