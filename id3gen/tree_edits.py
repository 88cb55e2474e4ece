"""The same tree, for a table that spells its names or its values differently."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from .tree import CategoryTest, Node, Tree, Value

#: By feature and category, all the spellings that were learned as that category.
Spellings = Mapping[str, Mapping[Value, list[Value]]]


def with_names(tree: Tree, names: Mapping[str, str]) -> Tree:
    """Rename the features that `names` has a key for."""
    features = (replace(each, name=names.get(each.name, each.name)) for each in tree.features)
    nodes = (
        replace(node, test=replace(node.test, feature=names[node.test.feature]))
        if node.test and node.test.feature in names
        else node
        for node in tree.nodes
    )
    return replace(tree, features=tuple(features), nodes=tuple(nodes))


def with_spellings(tree: Tree, spellings: Spellings) -> Tree:
    """Send each spelling where its category goes, since scored rows will have them too."""

    def spelled_out(name: str, categories: Iterable[Value]) -> tuple[Value, ...]:
        return tuple(sorted(each for category in categories for each in spellings[name][category]))

    def widened(node: Node) -> Node:
        if not isinstance(test := node.test, CategoryTest) or test.feature not in spellings:
            return node
        groups = tuple(spelled_out(test.feature, group) for group in test.groups)
        return replace(node, test=replace(test, groups=groups))

    if not spellings:
        return tree
    features = (
        replace(each, categories=spelled_out(each.name, each.categories))
        if each.name in spellings
        else each
        for each in tree.features
    )
    return replace(tree, features=tuple(features), nodes=tuple(map(widened, tree.nodes)))
