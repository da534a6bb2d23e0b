"""Tables as people and spreadsheets save them, and the table of reference scores."""

import math

import numpy as np
import pandas as pd
import pytest

from gae_core._decoding import delimited
from gae_core._decoding.delimited import read_blocks, read_delimited
from gae_core._errors import InputError
from gae_core._logs.reference_table import read_reference_scores
from tests.logs.files import workbook

TABLE = {"step": [1000, 2000, 3000], "reward": [1.5, -2, 1234.5]}


@pytest.mark.parametrize(
    "text",
    [
        "step,reward\n1000,1.5\n2000,-2\n3000,1234.5",
        "\ufeffstep,reward\r\n1000,1.5\r\n2000,-2\r\n3000,1234.5\r\n",
        "step,reward\r1000,1.5\r2000,-2\r3000,1234.5\r",
        "sep=;\nstep;reward\n1.000;1,5\n2.000;-2\n3.000;1.234,5\n",
        'step,reward\n1000,"1,5"\n2000,−2\n3000,"1234,5"\n',
        'step,reward\n"1,000",1.5\n"2,000",-2\n"3,000","1,234.5"\n',
        "step\treward\n1 000\t1,5\n2 000\t-2\n3 000\t1 234,5\n",
        "step,reward\n１０００,１．５\n2000,(2.00)\n3000,1234.5\n",
        "step | reward\n1000 | 1.5\n2000 | -2\n3000 | 1234.5\n",
        "step\t\treward\n1000\t1.5\n2000\t\t\t-2\n3000\t1234.5\n",
        "# step reward\n 1000   1.5\n 2000  -2\n 3000 1234.5\n",
        "Run 3, second try\nseeds,5\n\nstep,reward\n1000,1.5\n2000,-2\n3000,1234.5\n",
        "My runs,,\n,,\nstep,reward,\n1000,1.5,\n,,\n2000,-2,\n\n3000,1234.5,\n,,\n",
        ",step , reward\n,1000, 1.5\n,2000, -2 \n,3000, 1234.5\n",
        "step,reward\n1000,1.5\n# resumed\nstep,reward\n2000,-2\n3000,1234.5\n",
    ],
)
def test_spellings_of_one_table(text):
    frame, findings = read_delimited(text.encode(), "a.csv")
    assert frame.to_dict("list") == TABLE
    assert all(finding.level == "info" for finding in findings)


def test_two_tabs_are_a_blank_cell_where_the_columns_line_up():
    frame, _ = read_delimited(b"step\ttrain\ttest\n1\t5\t\n2\t\t7\n3\t6\t\n", "a.tsv")
    assert frame.fillna(0).to_dict("list") == {
        "step": [1, 2, 3],
        "train": [5, 0, 6],
        "test": [0, 7, 0],
    }


def test_a_table_without_a_digit():
    frame, _ = read_delimited(b"done;reward\nTrue;inf\nFalse;-inf\n", "a.csv")
    assert frame.to_dict("list") == {"done": [1, 0], "reward": [math.inf, -math.inf]}


def test_rows_are_indexed_by_their_line():
    frame, _ = read_delimited(b"Title\n\na,b\n1,True\n\n2,False\n", "a.csv")
    assert frame.to_dict() == {"a": {4: 1, 6: 2}, "b": {4: 1, 6: 0}}


@pytest.mark.parametrize("end", ["5,6", '5,6,"half a no'])
def test_a_cut_off_row_is_left_out(end):
    frame, (finding,) = read_delimited(f'a,b,c\n1,2,"x"\n3,4,"y"\n{end}'.encode(), "a.csv")
    assert (frame.a.tolist(), finding.code) == ([1, 3], "cut_off")


@pytest.mark.parametrize(
    ("text", "rows", "level"),
    [
        ("reward\n1,5\n2,25\n", [[1.5], [2.25]], "info"),
        ("7,5\n2,25\n3\n", [[7.5], [2.25], [3]], "info"),
        ("1,5\n2,25\n", [[1, 5], [2, 25]], "warning"),
        ("a;b\n1;1,500\n", [[1, 1.5]], "warning"),
    ],
)
def test_the_meaning_of_a_comma_is_stated(text, rows, level):
    frame, (finding,) = read_delimited(text.encode(), "a.csv")
    assert (frame.to_numpy().tolist(), finding.code, finding.level) == (
        rows,
        "decimal_comma",
        level,
    )


@pytest.mark.parametrize("clean_rows", [0, 100])
def test_a_row_with_too_many_cells_is_refused(clean_rows):
    text = "step,reward\n" + "1,2\n" * clean_rows + "1,2,5\n"
    with pytest.raises(InputError, match=f"line {clean_rows + 2}: found 3 cells"):
        read_delimited(text.encode(), "a.csv")


@pytest.mark.parametrize(
    "data",
    [
        b"task,low,high\nPong,-20.7,14.6\n",
        b"Pong,-20.7,14.6\n",
        b"Human score;Game;Random score;DQN\n14,6;Pong;-20,7;3\n",
        workbook(scores=[["env", "min", "max"], ["Pong", -20.7, 14.6]]),
    ],
    ids=["plain", "bare", "reordered", "workbook"],
)
def test_reference_scores(data):
    assert read_reference_scores(data, "scores") == (("Pong", -20.7, 14.6),)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("task,a,b\nPong,1,2\n", "has the columns task, a and b"),
        ("task,low,high\nPong,1,2\nAnt,1,\n", "line 3"),
        ("task,low,high\nPong,1,1\n", "must differ"),
        ("task,low,high\nPong,1,2\nPong,1,3\n", "other scores above"),
        ("task;low;high\nPong;1;1,500\n", "could mean 1500"),
    ],
)
def test_bad_reference_scores(text, words):
    with pytest.raises(InputError, match=words) as error:
        read_reference_scores(text.encode(), "scores.csv")
    assert error.value.field == "reference_scores"


def test_ten_thousand_columns():
    values = np.random.default_rng(0).normal(size=(4, 10_000))
    names = [f"a_long_name_for_the_reward_of_the_training_with_seed_{i}" for i in range(10_000)]
    text = "".join(",".join(map(str, row)) + "\n" for row in [names, *values.tolist()])
    frame, findings = read_delimited(text.encode(), "a.csv")
    assert (list(frame), findings) == (names, [])
    np.testing.assert_allclose(frame, values, rtol=1e-9)


@pytest.mark.parametrize(
    "labels", [["#1", "#1", "#2"], ["ppo", "ppo", "#2 tuned"], ["#a", "b", "b"]]
)
def test_a_label_may_start_with_a_hash(labels):
    rows = [f"{label},{step},2.5\n" for step, label in enumerate(labels)]
    text = "# notes\nrun,step,reward\n" + rows[0] + "# resumed, at last\n" + "".join(rows[1:])
    frame, findings = read_delimited(text.encode(), "a.csv")
    assert (frame.run.tolist(), frame.step.tolist(), findings) == (labels, [0, 1, 2], [])


@pytest.mark.parametrize("gap", [" ", ",", "\t"])
def test_a_comment_may_have_more_cells_than_the_table(gap):
    rows = [f"{step}{gap}2.5\n" for step in range(100)]
    comment = gap.join(["# resumed", "from", "the", "last", "checkpoint\n"])
    text = "".join([f"step{gap}reward\n", *rows[:70], comment, *rows[70:]])
    frame, findings = read_delimited(text.encode(), "a.csv")
    assert (frame.step.tolist(), frame.index[-1], findings) == (list(range(100)), 102, [])


@pytest.mark.parametrize("index", [True, False])
def test_no_row_is_lost_where_columns_start_late(index):
    random = np.random.default_rng(0)
    for _ in range(40):
        names = random.permutation(["step", "reward", "loss", "kl", "foo"])[: random.integers(2, 6)]
        table = pd.DataFrame(random.normal(size=(20, len(names))).round(3), columns=names)
        for name in names[1:]:
            table.loc[: random.integers(-1, 8), name] = np.nan
        frame, findings = read_delimited(table.to_csv(index=index).encode(), "a.csv")
        np.testing.assert_array_equal(frame[names], table)
        assert findings == []


def test_a_printed_data_frame_has_no_title_above_its_index():
    table = pd.DataFrame({"step": [10.0, 20, 30], "reward": [1.5, -2, 4]})
    frame, _ = read_delimited(table.to_string().encode(), "a.txt")
    assert frame[["step", "reward"]].to_dict("list") == table.to_dict("list")


@pytest.mark.parametrize("end", ["\n", ",\n"])
def test_seeds_that_count_from_one_are_a_header_above_fractions(end):
    rows = [f"{i}.5,2.5,3.5{end}" for i in range(9)]
    frame, _ = read_delimited("".join([f"1,2,3{end}", *rows]).encode(), "a.csv")
    assert (list(frame), len(frame)) == (["1", "2", "3"], 9)
    assert len(read_delimited(b"1,2,3\n4,5,6\n7,8,9\n1,1,1\n", "a.csv")[0]) == 4


def test_a_header_may_have_commas_above_spaces():
    frame, _ = read_delimited(b"# step, reward, loss\n1 2.5 3\n2 3.5 4\n", "a.txt")
    assert list(frame) == ["step", "reward", "loss"]


def test_a_row_that_was_commented_out_is_reported():
    frame, (finding,) = read_delimited(b"step,reward\n1,5\n#2,900\n3,7\n", "a.csv")
    assert frame.to_dict("list") == {"step": [1, 3], "reward": [5, 7]}
    assert "comments (3)" in finding.message


def test_a_second_header_starts_a_second_table():
    blocks, _ = read_blocks(
        b",1,2,ppo\n0,1,3,2\n1,2,4,3\n,,,\n,1,2,sac\n0,5,7,6\n1,6,8,7\n", "a.csv"
    )
    assert [block.to_dict("list") for block in blocks] == [
        {"": [0, 1], "1": [1, 2], "2": [3, 4], "ppo": [2, 3]},
        {"": [0, 1], "1": [5, 6], "2": [7, 8], "sac": [6, 7]},
    ]


def test_a_restart_may_write_its_columns_in_another_order():
    text = b"step,fps,reward,loss\n1,9,5,0.5\n2,9,6,0.4\nstep,fps,loss,reward\n3,9,0.3,7\n"
    assert read_delimited(text, "a.csv")[0].reward.to_dict() == {2: 5, 3: 6, 5: 7}


@pytest.mark.parametrize("row", ["3,crashed", "\nmean,5.5", "out of,memory"])
def test_stray_words_are_no_header(row):
    blocks, _ = read_blocks(f"step,reward\n1,5\n2,6\n{row}\n4,7\n5,8\n6,9\n".encode(), "a.csv")
    assert [block.shape for block in blocks] == [(6, 2)]


@pytest.mark.parametrize("header", ["", "episode,reward\n"])
@pytest.mark.parametrize("end", ["", "\n", "\r\n\r\n"])
def test_a_lone_number_below_the_table_is_no_row(header, end):
    frame, (finding,) = read_delimited(f"{header}1,9.0\n2,8.0\n3,7.0\n8.0{end}".encode(), "a.csv")
    assert (frame.to_numpy().tolist(), finding.level) == ([[1, 9], [2, 8], [3, 7]], "warning")


def test_chunks_join_up(monkeypatch):
    monkeypatch.setattr(delimited, "_CHUNK_CELLS", 1)
    labels = [f"run {i // 3}" for i in range(900)]
    rewards = ["crashed" if i == 700 else i / 4 for i in range(900)]
    rows = "".join(f"{label},{reward}\n" for label, reward in zip(labels, rewards, strict=True))
    frame, _ = read_delimited(f"run,reward\n{rows}".encode(), "a.csv")
    assert frame.to_dict("list") == {"run": labels, "reward": rewards}
