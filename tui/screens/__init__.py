"""The main screen and the dialogs. Dialog modules are imported on first use."""
