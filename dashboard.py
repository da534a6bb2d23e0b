"""The dashboard's entry point: ``streamlit run dashboard.py``."""

import streamlit as st

st.switch_page("pages/gae_calculator.py", query_params=st.query_params.to_dict())
