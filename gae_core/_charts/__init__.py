"""Vega-Lite drawings, by topic."""
