"""The tree as indented text."""

from ..errors import counted
from ..tree import Tree
from .branches import Branch, branches
from .layout import aligned, paragraphs
from .wording import legend, number_text, percent, printable, region_text

#: A deeper branch starts a new part at the margin, so that text grows only as the tree does.
_LEVELS_IN_A_PART = 16


def tree_text(tree: Tree) -> str:
    """Draw the tree with each rule's number, answer, support and confidence."""
    root = branches(tree)[0]
    if root.leaf:
        return paragraphs([headline(tree), *aligned([["always", *_figures(root)]], "<<<><")])
    rows, clauses = [[headline(tree)]], []
    parts = [root]
    for number, part in enumerate(parts, start=1):
        if number > 1:
            rows += [[""], [f"Part {number}"]]
        pending = [(child, "", 1) for child in reversed(part.children)]
        while pending:
            branch, margin, level = pending.pop()
            last = branch.parent is not None and branch is branch.parent.children[-1]
            clauses.append(region_text(*branch.test))
            line = f"{margin}{'└─' if last else '├─'} {clauses[-1]}"
            if branch.leaf:
                rows.append([line, *_figures(branch)])
            elif level == _LEVELS_IN_A_PART:
                parts.append(branch)
                rows.append([f"{line}  (goes on in part {len(parts)})"])
            else:
                rows.append([line])
                margin += "   " if last else "│  "
                pending += [(child, margin, level + 1) for child in reversed(branch.children)]
    return paragraphs(aligned(rows, "<<<><"), legend(clauses))


def headline(tree: Tree) -> str:
    rules = counted(len(tree.rule_numbers()), "rule")
    rows = tree.nodes[0].rows
    return f"{printable(tree.target)}: {rules}" + (f" from {counted(rows, 'row')}" if rows else "")


def _figures(branch: Branch) -> list[str]:
    assert branch.leaf
    cells = [f"→ {branch.label}", f"rule {branch.first_rule}"]
    if not branch.rows:
        return cells
    support = counted(branch.rows, "row").ljust(len(f"{branch.rows:,} rows"))
    if branch.counts:
        return [*cells, support, f"{percent(branch.answer.confidence):>4} correct"]
    return [*cells, support, f"± {number_text(branch.leaf.deviation)}"]
