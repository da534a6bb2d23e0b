"""Widgets, made from the fields of the settings classes."""

from collections.abc import Mapping, Sequence
from typing import Any, Generic, Literal, get_args, get_origin

import streamlit as st

from gae_core._errors import InputError
from gae_core._render.text import markdown
from gae_core._settings.fields import S, as_typed, checked, fields
from gae_core._ui import messages, state

_WORDS = {
    "sma": "SMA",
    "ema": "EMA",
    "iqm": "IQM",
    "ci": "Confidence interval",
    "whole_curve": "Whole-curve band",
    "sd": "Standard deviation",
    "se": "Standard error",
    "envs": "One run",
    "seeds": "Separate seeds",
    "last": "Only the last pass",
    "joined": "One training",
}
_STEPS = {
    "epsilon": 1e-8,
    "gamma": 0.01,
    "lam": 0.01,
    "confidence": 0.01,
    "tolerance": 0.01,
    "font_size": 0.5,
}


class Form(Generic[S]):
    """A visitor's values for one settings class. A setting keeps its value while it is hidden."""

    def __init__(self, kind: type[S]) -> None:
        self._kind = kind
        self._fields = fields(kind)

    def __getitem__(self, name: str) -> Any:
        return st.session_state.get(self._key(name), self._fields[name].default)

    def settings(self) -> S:
        """Return the values, checked. A bad one that is not on the page counts as its default."""
        values = self.values()
        while True:
            try:
                return checked(self._kind, values, by_title=True)
            except InputError as error:
                if error.field not in values or messages.was_drawn(self._key(error.field)):
                    raise
                del values[error.field]

    def values(self, *names: str) -> dict[str, Any]:
        """Return the unchecked values of the named settings, or of all."""
        return {name: self[name] for name in names or self._fields}

    def set(self, values: Mapping[str, Any]) -> None:
        """Change values, in a callback or before their widgets are drawn."""
        st.session_state.update({self._key(name): value for name, value in values.items()})

    def reset(self, *names: str) -> None:
        """Restore the defaults of the named settings, or of all."""
        self.set({name: self._fields[name].default for name in names or self._fields})

    def row(self, *names: str, empty: str = "auto") -> None:
        """Draw settings side by side, with room for a message under them.

        Args:
            empty: What an optional setting shows while it has no value.
        """
        with st.container(horizontal=len(names) > 1, gap="xsmall"):
            for name in names:
                self._widget(name, empty)
        messages.reserve(*names)

    def choose(
        self, name: str, choices: Sequence[str], empty: str = "Automatic", **options: Any
    ) -> None:
        """Draw a setting whose choices come from the data.

        A value from a link or a recipe stays although it is not among them, so that the analysis
        can say what is wrong with it.
        """
        st.selectbox(
            options=list(dict.fromkeys([None, *choices, self[name]])),
            format_func=lambda choice: empty if choice is None else choice or "(unnamed)",
            placeholder=empty,
            **self._common(name),
            **options,
        )

    def choose_several(self, name: str, choices: Sequence[str], empty: str) -> None:
        """Draw a tuple of texts, or one text of several with commas. With no choices, any goes."""
        value, key = self[name], f"{self._key(name)}.several"
        is_text = not isinstance(self._fields[name].default, tuple)
        chosen = [part.strip() for part in value.split(",")] if value and is_text else value or ()
        st.session_state[key] = list(chosen)

        def record() -> None:
            picked = st.session_state[key]
            self.set({name: (",".join(picked) or None) if is_text else tuple(picked)})

        st.multiselect(
            options=list(dict.fromkeys([*choices, *chosen])),
            key=key,
            on_change=record,
            placeholder=empty,
            accept_new_options=not choices and not is_text,
            **self._words(name),
        )
        messages.reserve(name)

    def cap(self, name: str, greatest: int) -> None:
        """Bring a position back within data that has shrunk."""
        if self[name] > greatest:
            self.set({name: greatest})

    def slider(self, name: str) -> None:
        """Draw a bounded number as a slider."""
        limits = self._fields[name].metadata
        low, high = (
            next(getattr(m, end) for m in limits if hasattr(m, end)) for end in ("ge", "le")
        )
        st.slider(min_value=float(low), max_value=float(high), step=0.01, **self._common(name))

    def _widget(self, name: str, empty: str) -> None:
        hint = self._fields[name].annotation
        if get_origin(hint) is tuple:
            self._text_of_items(name, empty)
            return
        common = self._common(name)
        kinds = get_args(hint) or (hint,)
        if hint is bool:
            st.toggle(**common)
        elif get_origin(hint) is Literal and len(kinds) <= 3:
            st.segmented_control(
                options=kinds, format_func=_word, required=True, width="stretch", **common
            )
        elif get_origin(hint) is Literal:
            st.selectbox(options=kinds, format_func=_word, **common)
        elif get_origin(kinds[0]) is Literal:
            words = {None: "Automatic"} | {word: _word(word) for word in get_args(kinds[0])}
            st.selectbox(
                options=words, format_func=words.__getitem__, placeholder=words[None], **common
            )
        elif str in kinds:
            st.text_input(value=None, placeholder=empty, **common)
        else:
            # No bounds here: the widget would quietly keep the old value, and show a stale result.
            optional = type(None) in kinds
            st.number_input(
                value=None if optional else "min",
                step=1 if int in kinds else _STEPS.get(name, 0.05),
                format="%d" if int in kinds else "%g",
                placeholder=empty if optional else None,
                **common,
            )

    def _text_of_items(self, name: str, empty: str) -> None:
        """Draw names or pairs as a text box. The setting itself reads what is typed."""
        key = f"{self._key(name)}.text"
        st.session_state[key] = self[name] if isinstance(self[name], str) else as_typed(self[name])
        st.text_input(
            key=key,
            on_change=lambda: self.set({name: st.session_state[key]}),
            placeholder=empty,
            **self._words(name),
        )

    def _key(self, name: str) -> str:
        return f"{self._kind.__name__}.{name}"

    def _words(self, name: str) -> dict[str, Any]:
        messages.note_drawn(self._key(name))
        field = self._fields[name]
        return {"label": field.title, "help": markdown(field.description or "")}

    def _common(self, name: str) -> dict[str, Any]:
        return self._words(name) | state.kept(self._key(name), self._fields[name].default)


def _word(option: str) -> str:
    return _WORDS.get(option, option.replace("_", " ").capitalize())
