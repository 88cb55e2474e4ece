KEYWORDS = frozenset()
