"""Plotly figures. Each is defined here once; the browser swaps in data and a light or dark theme."""
