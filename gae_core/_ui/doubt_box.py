"""A reading's doubts above the results, each with the answers that mend it."""

import contextlib
import shlex

import pandas as pd
import streamlit as st

from gae_core._errors import InputError
from gae_core._numbers import listed
from gae_core._question import Answer, Item, Question
from gae_core._render.text import markdown
from gae_core._run import Runs
from gae_core._settings.fields import checked
from gae_core._settings.reading import ReadSettings, arguments
from gae_core._ui.controls import Form

_ASKING = {"parts": "What does each of these tell?", "columns": "What is each column?"}
_ANSWERED = "curves.answered"
"""By topic, the settings as they were before the first answer."""

reading = Form(ReadSettings)


def draw(found: Runs | None) -> None:
    """Ask what is in doubt. What was answered stays at hand, folded, with its flags."""
    doubts = [f.message for f in (found.findings if found else ()) if f.code == "unsure"]
    answered = st.session_state.setdefault(_ANSWERED, {})
    for topic, before in list(answered.items()):
        if before == reading.values(*before):
            del answered[topic]
    questions = found._questions if found else ()
    if doubts:
        with st.container(border=True, key="questions"):
            guesses = "\n\n".join(map(markdown, doubts))
            st.warning(f"**This reading is a guess.** {guesses}", icon=":material/help:")
            for question in questions:
                if question.doubts:
                    _ask(question)
    if answered:
        # An answer that leaves no runs can still be taken back.
        with st.expander("Your answers on how to read these logs", True, icon=":material/check:"):
            for question in questions:
                if question.topic in answered and not question.doubts:
                    _ask(question)
            _flags({name: old for before in answered.values() for name, old in before.items()})


def _ask(question: Question) -> None:
    if question.items:
        st.markdown(f"**{_ASKING[question.topic]}**")
    for place, item in enumerate(question.items):
        key = f"curves.question.{question.topic}.{place}"
        st.session_state[key] = item.role
        with st.container(horizontal=True, vertical_alignment="center", key=f"item_{key}"):
            st.markdown(markdown(_shown(item)))
            if item.sketch:
                _sketch(item)
            st.segmented_control(
                markdown(item.title),
                list(item.answers),
                format_func=str.capitalize,
                key=key,
                required=True,
                label_visibility="collapsed",
                on_change=_choose,
                args=(question, item, key),
            )
    with st.container(horizontal=True):
        for place, (words, answer) in enumerate(
            question.replies.items() if question.doubts else ()
        ):
            key = f"curves.reply.{question.topic}.{place}"
            st.button(markdown(words), key, on_click=_apply, args=(question, answer))


def _shown(item: Item) -> str:
    examples = listed([text.removeprefix(f"{item.title}=") for text in item.examples], 3)
    return f"{item.title}: {examples}" if item.is_column and examples else examples or item.title


def _sketch(item: Item) -> None:
    frame = pd.DataFrame({"x": range(len(item.sketch)), "y": item.sketch})
    encoding = {
        name: {"field": name, "type": "quantitative", "axis": None, "scale": {"zero": False}}
        for name in frame
    }
    padding = dict.fromkeys(["top", "bottom", "left", "right"], 2)
    spec = {"mark": "line", "encoding": encoding, "padding": padding}
    st.vega_lite_chart(frame, spec, width=130, height=36, alt=f"The values of {item.title}")
    st.caption(f"{min(item.sketch):.3g} to {max(item.sketch):.3g}", width=130)


def _choose(question: Question, item: Item, key: str) -> None:
    _apply(question, item.answers[st.session_state[key]])


def _apply(question: Question, answer: Answer) -> None:
    answered = st.session_state[_ANSWERED]
    answered[question.topic] = reading.values(*answer) | answered.get(question.topic, {})
    reading.set(answer)


def _flags(before: dict[str, object]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("On the command line:", width="content")
        with contextlib.suppress(InputError):  # The sidebar says what is wrong with a typed one.
            flags = arguments(checked(ReadSettings, reading.values(*before)))
            st.code(shlex.join(flags), language=None, wrap_lines=True)
        st.button("Undo", "curves.reply.undo", on_click=reading.set, args=(before,))
