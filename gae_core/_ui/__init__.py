"""The dashboard's parts: the only importer of Streamlit."""
