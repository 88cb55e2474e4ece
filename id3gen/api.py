"""`learn`: from whatever the user has to a model."""

from typing import Any

from .model import Model


def learn(data: object, target: str, **options: Any) -> Model:
    from .learner import learn_from

    return learn_from(data, target, **options)
