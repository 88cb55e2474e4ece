"""The built-in SQL dialects."""
