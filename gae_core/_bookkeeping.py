"""The entries of a config that are no hyperparameters: seeds, times, paths and machines."""

import re
from typing import TypeVar

from gae_core._vocabulary import EVALUATION, REWARD, SECOND, SEED, key, role, word_set, words

T = TypeVar("T")

_PLACE = word_set(
    "dir dirs directory folder path paths file filename logdir prefix suffix root url "
    "workdir savedir outdir cwd"
)
_MACHINE = word_set(
    "pid hostname gpu gpus cpus cuda uuid uid username notes comment description timestamp "
    "datetime verbose verbosity wandb tensorboard tb mlflow neptune comet render logger logging "
    "save saving checkpoint checkpoints ckpt resume overwrite headless print gui visualize remark "
    "remarks memo addr slurm git quiet plot debug graphics"
)
_WHOLE_NAMES = word_set(
    "id machine array_id local_rank time index solved_episode best_episode token hf_token "
    "hub_token api_token auth_token access_token status"
)
# These name parts of a task too, as in num_devices, force_mag and track_lin_vel.weight.
_TWO_FACED = word_set(
    "port host device devices cpu node hash commit user entity project tags date job jobs "
    "track video videos log logs load force progress display"
)
_NEUTRAL = word_set(
    "use is no show enable enabled disable capture record id ids idx index name rank level bar "
    "base master api step run from model existing agent buffer only array task length fps"
)
_COUNTS_OF_MACHINES = word_set("n_jobs device_num job_num")
_OF_A_QUANTITY = word_set("penalty bonus weight coef coeff scale lr dim ratio")
_STARTED_FROM = word_set(
    "pretrained base dataset ref reward expert demo demos teacher map maze level layout scene "
    "scenario route track xml urdf"
)
_GIVEN = word_set("data model policy weights checkpoint ckpt load init config cfg input train")
_WRITTEN = word_set(
    "save saving out output log logs logger logging result results seed wandb tensorboard run"
)
_OF_A_WARM_UP = word_set(
    "steps frames episodes size samples trajs trajectories"
)  # as in seed_steps
_HOW_OFTEN = word_set("freq frequency interval every episodes nepisode")
_NUMBERED = word_set("run trial rep replicate repeat repetition exp experiment worker process")
_FITTED = re.compile(r"\[+(-?\d+\.\d{10,}(e-\d+)?,){5}")  # as the means of a dataset are
_ENCODED = re.compile(r"[A-Za-z0-9+/]{200,}={0,2}")  # as rllab saves its arguments and seed
_OF_JAX = re.compile(r"\[ *\d{6,10}[, ]+\d{6,10}\]")
_OF_TIME = word_set("s sec secs seconds min mins minutes h hours")
_OUTCOME = word_set("best final last elapsed duration achieved")


def without_address(value: T) -> T | str:
    """Drop from a printed function or object what differs at every launch.

    >>> without_address("<function relu at 0x7f3a>"), without_address(0.5)
    ('<function relu>', 0.5)
    """
    return re.sub(r" at 0x[0-9A-Fa-f]+", "", value) if isinstance(value, str) else value


def is_bookkeeping(name: str, value: object = "") -> bool:
    """Say whether a config entry tells only the seed, or when, where and how a run was logged.

    Whatever is not listed here counts as a hyperparameter.

    >>> [is_bookkeeping(n) for n in ("env_args.seed", "output_dir", "run_id", "start_time")]
    [True, True, True, True]
    >>> [is_bookkeeping(n) for n in ("action_repeat", "lora_rank", "model_name", "log_std_init")]
    [False, False, False, False]
    """
    last = words(name.rpartition(".")[2]) or [""]
    found, is_number = set(words(name)), type(value) in (int, float)
    if isinstance(value, str) and _ENCODED.fullmatch(value):
        return True
    if last[-1] == "key" and _OF_JAX.fullmatch(str(value)):
        return True
    if isinstance(value, int | float) and 1.4e9 < value < 2.2e9 and value % 100 and value % 64:
        return True  # It is a moment, in seconds since 1970.
    if name.startswith("_last_"):  # W&B's callback saves all that Stable-Baselines3's model holds.
        return True
    if is_number and last[-1] in _OF_A_QUANTITY:
        return False
    if is_number and last[-1] in REWARD:
        return bool(found & _OUTCOME) or last[0] in ("mean", "avg", "std")
    if found & {*SEED, "rng"} or last == ["random", "state"]:
        return found.isdisjoint(_OF_A_WARM_UP)
    if key(name) in ("rank", "version"):  # LoRA's rank, and the v2 of a method
        return not re.fullmatch(r"4|8|16|32|64|128|256|v\d+", str(value))
    if last in (["screen", "width"], ["screen", "height"]):  # screen_size is what the agent sees
        return True
    if last[-1] in ("mean", "std") and isinstance(value, str) and _FITTED.match(value):
        return True
    if found & {"std", "alpha", "prob"} or role(name) == "task":
        return False
    if found & EVALUATION and found & _HOW_OFTEN:
        return True
    if key(name) in _WHOLE_NAMES:
        return True
    if found & _MACHINE or _is_of_a_machine(name, value):
        return True
    is_path = re.fullmatch(r"out(put)?|\w+(dir|path)", last[-1]) and "/" in str(value)
    if last[-1] in _PLACE or is_path:  # The weights or data that a run starts from are a choice.
        return not ("or" in last or found & _STARTED_FROM or (is_number and "max" in last))
    if last[-1] in ("time", "at") or (last[-2:-1] == ["time"] and last[-1] in _OF_TIME):
        return bool(found & {"start", "end", "run", "created", "wall", "total", "training"})
    is_count = last[0] in _NUMBERED and last[1:] in (
        [[], ["id"], ["idx"], ["index"], ["num"], ["number"], ["no"]]
    )
    is_count &= not isinstance(value, str) or not value or last[1:] == ["id"]
    is_loss = last[-1] == "loss" and (is_number or value == "")
    return is_count or bool(found & _OUTCOME and (is_loss or found & (REWARD | SECOND)))


def may_be_input(name: str) -> bool:
    """Say whether an entry that passes for a path or a date may tell what a run was given.

    >>> [may_be_input(n) for n in ("model_path", "start_date", "save_model_path", "log_dir")]
    [True, True, False, False]
    """
    found, last = set(words(name)), set(words(name.rpartition(".")[2]))
    if "date" in last:
        return bool(last & {"start", "end", "train"}) and last.isdisjoint({"time", *_WRITTEN})
    is_place = last & (_PLACE | {"checkpoint", "ckpt", "load"}) and found != {"data", "dir"}
    return bool(is_place and found & _GIVEN) and not found & _WRITTEN


def _is_of_a_machine(name: str, value: object) -> bool:
    """Judge a key with a word that has two meanings by its other words, and by its value."""
    segments = [words(segment) for segment in re.split(r"[./]", name)]
    first = next((at for at, found in enumerate(segments) if _TWO_FACED.intersection(found)), None)
    if first is None or (key(name) == "track" and not isinstance(value, bool)):
        return False
    found = [word for segment in segments[first:] for word in segment]
    if segments[first] in (["log"], ["logs"]) or "_".join(found) in _COUNTS_OF_MACHINES:
        return True
    if not _HOW_OFTEN.isdisjoint(found) and {"log", "video", "progress", "display"} & set(found):
        return True
    if isinstance(value, bool) and found[0] == "log":
        return True
    is_text = isinstance(value, str) or found[-1] in ("id", "port")
    return (_TWO_FACED | _NEUTRAL).issuperset(found[-1:] if is_text else found)
