"""The app's widgets. Each renders only its visible lines."""
