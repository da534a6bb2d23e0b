"""What surrounds both pages: navigation, title, tabs and the guide."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gae_core._charts import colours
from gae_core._saved.link import Link
from gae_core._ui import delivery, housekeeping, links, messages, view

_HERE = Path(__file__).parent
_PAGES = {
    "pages/gae_calculator.py": ("GAE calculator", ":material/calculate:"),
    "pages/reward_curves.py": ("Reward curves", ":material/show_chart:"),
}


def open_page(name: str, question: str) -> DeltaGenerator:
    """Draw the top of a page, and return the place for its export buttons."""
    st.set_page_config(
        f"{name} · GAE Lab", str(_HERE / "icon.svg"), layout="wide", initial_sidebar_state=350
    )
    # Switching the theme does not rerun the page, so the charts follow it through CSS.
    st.html(f"<style>{(_HERE / 'style.css').read_text('utf-8')}{colours.stylesheet()}</style>")
    housekeeping.start()
    messages.forget_places()
    with st.container(horizontal=True, vertical_alignment="center", key="navigation"):
        st.markdown("**GAE Lab**", width="content")
        for page, (label, icon) in _PAGES.items():
            st.page_link(page, label=label, icon=icon)
    with st.container(horizontal=True, vertical_alignment="center", key="heading"):
        st.title(question, anchor=False)
        actions = st.container(horizontal=True, width="content", gap="xsmall", key="actions")
    with st.container(key="phone_hint"):
        st.caption("Your data and the settings are behind the » at the top left.")
    delivery.reserve()
    return actions


def close_page(page: str, link: Link, uploads: str = "") -> None:
    """Bring the address bar up to date, and send a file that was asked for. Call it last.

    Args:
        link: The page's inputs. Its choices are added.
        uploads: What to ask for again after a reload, if the inputs are too large for an address.
    """
    links.keep_address(page, link, uploads)
    delivery.send()


def tabs(page: str, names: Sequence[str]) -> tuple[str, DeltaGenerator]:
    """Draw the tabs, and return the open one: only its content needs computing."""
    key, kept = f"{page}.tabs", f"{page}.tab"
    # Tabs forget their state at a page switch, and a link names the one to open.
    opened = st.session_state[key] = view.get(kept) if view.get(kept) in names else names[0]

    def remember() -> None:
        view.put(kept, st.session_state[key])

    # If the open tab moves, the browser may look it up among the old names and open another.
    # Tabs that are drawn in a new place have no old names.
    before, place = st.session_state.get(f"{key}.drawn", (names, 0))
    if opened not in before or before.index(opened) != names.index(opened):
        place = 1 - place
    st.session_state[f"{key}.drawn"] = names, place
    if place:
        st.empty()
    drawn = st.tabs(names, key=key, on_change=remember)
    if not place:
        st.empty()
    return next((name, tab) for name, tab in zip(names, drawn, strict=True) if tab.open)


def guide(name: str) -> None:
    """Show a guide, with each question under a third-level heading folded."""
    opening, *answers = (_HERE / "guides" / f"{name}.md").read_text("utf-8").split("\n### ")
    with st.container(width=780):
        st.markdown(opening)
        for answer in answers:
            question, _, text = answer.partition("\n")
            st.expander(question).markdown(text)
