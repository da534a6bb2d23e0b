"""Messages about bad input, each shown beside the input that it concerns."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from gae_core._errors import InputError
from gae_core._render.text import markdown


def forget_places() -> None:
    """Start a rerun with no place reserved."""
    st.session_state["places"] = {}


def reserve(*fields: str | None) -> None:
    """Keep this place for a message about any of the fields."""
    place = st.empty()
    st.session_state["places"].update(dict.fromkeys(fields, place))


@contextmanager
def errors_shown(fallback: str | None = None) -> Iterator[None]:
    """End the block at an InputError, and show it at its field's place, the fallback's, or here."""
    try:
        yield
    except InputError as error:
        places = st.session_state["places"]
        place = places.get(error.field) or places.get(fallback)
        message = markdown(str(error))
        (place or st).error(message, icon=":material/error:")
        # Said again here, since the input may be folded away or in a closed sidebar.
        if place:
            st.info(f"No result until an input is corrected. {message}", icon=":material/edit:")
