"""Making a share link, and opening one."""

import dataclasses
from collections.abc import Callable

import streamlit as st

from gae_core._errors import InputError
from gae_core._render.text import markdown
from gae_core._rollout import Rollout
from gae_core._run import Runs
from gae_core._saved import parquet
from gae_core._saved.link import URL_LENGTH, Link, decode, encode
from gae_core._ui import controls, host, messages, state

_PARAMETER = "s"


def open_link(page: str, restore: Callable[[Link], None]) -> None:
    """Load the link in the address bar, once, so that the visitor can go on from it."""
    payload = st.query_params.get(_PARAMETER)
    if payload is None or payload == st.session_state.get(f"{page}.link"):
        return
    try:
        link = decode(payload)
        if link.stored is not None:
            data = parquet.load(host.store().get(link.stored), "The shared analysis")
            link = dataclasses.replace(link, data=data)
        restore(link)
    except InputError as error:
        # Going on would show the example, which could pass for the sender's result.
        st.error(markdown(str(error)), icon=":material/link_off:")
        st.button("Continue without the link", on_click=st.query_params.clear)
        st.stop()
    controls.load(*link.settings)
    st.session_state.update(
        {f"{page}.{k}": link.view[k] for k in ("tab", "task") if k in link.view}
    )
    st.session_state[f"{page}.link"] = payload


def share(page: str, link: Link, data: Runs | Rollout | None) -> None:
    """Draw the Share button. If the link is too long, it offers to store `data`."""
    popover = st.popover("Share", icon=":material/link:", type="primary", on_change="rerun")
    if not popover.open:
        return
    view = {k: v for k in ("tab", "task") if (v := st.session_state.get(f"{page}.{k}"))}
    link = dataclasses.replace(link, view=view)
    with popover, st.container(width=380), messages.errors_shown():
        if url := _url(link):
            _show(url, _terms(link))
        elif data is not None:
            _offer_store(page, Link(settings=link.settings, view=view), data)


def _offer_store(page: str, link: Link, data: Runs | Rollout) -> None:
    terms = (
        "Anyone who has the link, and the server's operator, can see the parsed data. "
        f"It is kept {host.store_lifetime()}."
    )
    if not state.has(f"{page}.stored", data):
        offer = st.empty()
        with offer.container():
            st.markdown(f"This data is too large for a link, but this server can store it. {terms}")
            if not st.button("Store it and make a link", type="primary"):
                return
        offer.empty()
    if _url(dataclasses.replace(link, stored="f" * 32)) is None:
        raise InputError("These settings are too long for a link. Send the saved analysis instead.")
    name = state.remembered(
        f"{page}.stored", lambda data: host.store().put(parquet.dump(data, link.settings)), data
    )
    _show(_url(dataclasses.replace(link, stored=name)) or "", terms)


def _url(link: Link) -> str | None:
    # The address comes from the visitor's own browser, and goes nowhere but back to it.
    start = f"{st.context.url or ''}?{_PARAMETER}="
    payload = encode(link, URL_LENGTH - len(start))
    return payload and start + payload


def _terms(link: Link) -> str:
    if link.folder is not None:
        return (
            "The link holds your settings and points to this server's folder. It shows the data "
            "as it is at the time, to anyone who can reach the server."
        )
    return (
        "Nothing is stored: the link itself holds all that is needed, so it does not expire. "
        "Anyone who has it can see the data."
    )


def _show(url: str, terms: str) -> None:
    st.code(url, language=None)
    st.caption(markdown(terms))
    if any(f"//{name}" in url for name in ("localhost", "127.0.0.1")):
        st.caption(
            "This address works on your machine only. For a colleague elsewhere, send the web "
            "page or the saved analysis from **More**, or host the dashboard."
        )
