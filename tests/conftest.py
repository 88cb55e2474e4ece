"""Fixtures that more than one folder of tests needs."""

import os
from contextlib import ExitStack

import pytest
from engines import engine_params, running
from servers import Unavailable


@pytest.fixture(scope="session")
def start_engine():
    """Give a function from a name to that running `Engine`. A missing one fails only in CI."""
    started = {}
    with ExitStack() as stack:

        def start(name):
            if name not in started:
                try:
                    started[name] = stack.enter_context(running(name))
                except Unavailable as reason:
                    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name}: {reason}")
            return started[name]

        yield start


@pytest.fixture(params=engine_params())
def engine(request, start_engine):
    """Each of the seven engines in turn. `engines.on(...)` narrows them."""
    return start_engine(request.param)
