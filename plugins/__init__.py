"""The built-in criteria, targets and SQL dialects, registered like any other plugin."""
