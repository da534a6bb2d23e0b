"""The files that gave no run: why, and whether that casts doubt on the others."""

from collections import Counter
from collections.abc import Sequence

from gae_core import _vocabulary as vocabulary
from gae_core._finding import Finding
from gae_core._logs.doubts import Doubts
from gae_core._logs.log import UNNAMED, Log, Parsed
from gae_core._logs.paths import ancestors, folder_of, name_of, numberless, stem_of
from gae_core._logs.shapes import shape_of
from gae_core._logs.trainings.training import Training
from gae_core._numbers import listed
from gae_core._remarks import Remarks, first_few

_PICKLES = (".pkl", ".pickle", ".p")
_CONSOLE = (".log", ".out", "/log.txt", "/stdout.txt", "/output.txt")


def doubt_unread(files: Sequence[Parsed], trainings: Sequence[Training], doubts: Doubts) -> None:
    """Doubt a reading in which many files give no reward that are named like those that do."""

    def shape(path: str) -> str:
        return numberless(name_of(path))

    read = {source.file.path for t in trainings if t.reward for source in t.sources}
    shapes = {shape(t.lead.file.path) for t in trainings if t.reward and t.lead.file.folder is None}
    others = (file for file in files if file.path not in read and not file.is_side_file)
    unread = [file for file in others if shape(file.path) in shapes and not file.is_empty]
    methods = vocabulary.algorithms(" ".join([*read, *(t.group for t in trainings)]))
    for file in (file for file in files if file.problem or file.path.endswith(_PICKLES)):
        if not methods or vocabulary.algorithms(file.path) <= methods:
            continue
        if file.report:
            doubts.on_files["unread"] = (
                f"{file.path} holds one score of a method that has no curve, and is missing here. "
                "To compare such scores, read a folder that holds nothing else."
            )
        elif not vocabulary.REWARD.isdisjoint(vocabulary.words(stem_of(file.path))):
            doubts.on_files["unread"] = (
                f"{file.path} could not be read, and seems to hold the rewards of a method that "
                "is missing here. Save it as CSV."
            )
    for training in (t for t in trainings if not t.reward and not t.is_evaluation):
        curve = shape_of(training)
        is_curve = bool(training.lead.guess or (curve and curve.points > 1))
        if is_curve and methods and not training.algorithms <= methods:
            doubts.on_files.setdefault(
                "left out",
                f"{training.name} lacks the reward of the other runs, so its method is missing "
                "here. To read it, choose its metric.",
            )
    broken = [file.path for file in files if file.problem and not file.is_side_file]
    if len(broken) > len(read) and all(t.points(t.reward) < 2 for t in trainings if t.reward):
        doubts.on_files["unread"] = (
            f"Only single scores were found, and {listed(broken, 2)} could not be read. If those "
            "hold the curves, save them as CSV."
        )
    is_damaged = any(file.problem for file in unread[:100])
    if is_damaged or 3 * len(unread) > sum(bool(training.reward) for training in trainings):
        doubts.on_files["unread"] = (
            f"No reward was found in {listed([file.path for file in unread], 2)}, though the logs "
            "of other runs are named alike. If those are runs too, choose their metric."
        )


def doubt_lost_folders(
    files: Sequence[Parsed], trainings: Sequence[Training], doubts: Doubts
) -> None:
    """Doubt a folder that gives no run, and has a log which most runs' folders have too."""

    def place(path: str) -> tuple[int, str]:
        return path.count("/"), name_of(path)

    runs = [training for training in trainings if training.reward]
    read = {source.file.path for training in runs for source in training.sources}
    folders = {above for path in read for above in ancestors(folder_of(path))}
    curves = [f.path for f in files if any(_may_be_curve(log, f.path) for log in f.logs)]
    usual = Counter(place(path) for path in curves if folder_of(path) in folders)
    most = max(1, len({training.folder for training in runs}) / 2)
    lost = [p for p in curves if folder_of(p) not in folders and usual[place(p)] > most]
    if lost := [path for path in lost if not vocabulary.names_an_evaluation(folder_of(path))]:
        doubts.on_files.setdefault(
            "left out",
            f"{listed(lost, 2)} gave no run, since its folder lacks the log from which the others "
            "were read. To compare them all, include only the files of that name.",
        )


def _may_be_curve(log: Log, path: str) -> bool:
    is_told = vocabulary.is_reward(stem_of(path)) or vocabulary.names_an_evaluation(stem_of(path))
    reward = vocabulary.best_reward(log.series) or UNNAMED
    return bool(reward or is_told) and reward in log.series and len(log.series[reward].y) > 1


def passed_over(files: Sequence[Parsed], remarks: Remarks) -> list[Finding]:
    """Name the files that gave nothing, and say why."""
    for file in files:
        if file.is_deleted:
            remarks.add("runs_deleted", file.title or file.folder or "")
        elif file.is_side_file and not file.config:
            remarks.add("not_logs", file.path)
    # A run with a good log lacks nothing if its console's output is empty or only prose.
    good = [file for file in files if file.logs and not file.path.endswith(_CONSOLE)]
    logged = {folder for file in good for folder in (folder_of(file.path), file.folder)}
    above = {outer for folder in logged for outer in ancestors(folder or "")}
    skipped = (f for f in files if f.problem and not f.is_side_file)
    problems = [
        f"Skipped: {file.problem}"
        for file in skipped
        if not file.path.endswith(_CONSOLE)
        or folder_of(file.path) not in (above if file.is_empty else logged)
    ]
    return [Finding("file_skipped", "warning", first_few(problems))] if problems else []


def nothing_found(files: Sequence[Parsed]) -> str:
    """Say why there are no runs."""
    if problems := [file.problem for file in files if file.problem]:
        return "No runs were found. " * (len(files) > 1) + first_few(problems)
    if not files:
        return "There are no files to read. Choose a log, or a folder or zip of logs."
    return (
        f"No runs were found, only {listed([file.path for file in files])}. Give logs such as "
        "CSV, JSON, NumPy or TensorBoard files. Pickles and checkpoints are never loaded."
    )
