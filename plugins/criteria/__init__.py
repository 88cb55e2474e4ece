"""The built-in split criteria."""

import id3gen


@id3gen.hookimpl
def id3gen_criteria() -> list[id3gen.Criterion]:
    # Imported here so that commands which only compile never load NumPy.
    from .chi_square import chi_square
    from .fewest_errors import fewest_errors
    from .gain_ratio import gain_ratio
    from .gini import gini
    from .hellinger import hellinger
    from .information_gain import information_gain
    from .net_gain import net_gain
    from .net_squared_error import net_squared_error
    from .squared_error import squared_error

    return [
        id3gen.Criterion("information_gain", information_gain),
        id3gen.Criterion("gain_ratio", gain_ratio),
        id3gen.Criterion("gini", gini),
        id3gen.Criterion("chi_square", chi_square),
        id3gen.Criterion("hellinger", hellinger),
        id3gen.Criterion("net_gain", net_gain),
        id3gen.Criterion("fewest_errors", fewest_errors),
        id3gen.Criterion("squared_error", squared_error, task="regression"),
        id3gen.Criterion("net_squared_error", net_squared_error, task="regression"),
    ]
