"""Pane contents.

Each pane module defines `load_pane(project, analysis_results) -> ListModel`, which runs off the UI thread.
"""
