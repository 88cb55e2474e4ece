"""Ready checks for plugin authors. Call them from any test; they raise AssertionError."""

from .criteria import check_criterion

__all__ = ["check_criterion"]
