import subprocess
from itertools import combinations
from xml.etree import ElementTree

import pytest

import id3gen
from id3gen import Model
from id3gen.testing.trees import awkward_trees, chain_tree, random_tree

TREES = awkward_trees()


def texts(svg):
    found = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return {" ".join((each.text or "").split()) for each in found}


def captions(tree):
    return {" ".join(line.split()) for box in id3gen.draw(tree).boxes for line in box.caption}


@pytest.mark.parametrize("name", TREES)
def test_svg_is_well_formed_and_names_every_answer(name):
    answers = {" ".join(box.title.split()) for box in id3gen.draw(TREES[name]).boxes if box.rule}
    assert answers <= texts(Model(TREES[name])._repr_svg_())


@pytest.mark.parametrize("name", ["awkward_labels", "awkward_names", "awkward_sets", "one_leaf"])
def test_graphviz_shows_text_as_it_is(name, program):
    source = Model(TREES[name]).compile("dot").encode()
    drawn = subprocess.run([program("dot"), "-Tsvg"], input=source, capture_output=True, check=True)
    assert captions(TREES[name]) <= texts(drawn.stdout)


def test_mermaid_spells_out_its_own_syntax():
    model = id3gen.from_dict({'a"]b': {"<i>x</i>": "`#1;`", "$$y$$": "*好*"}})
    assert model.compile("mermaid").splitlines()[:4] == [
        "flowchart TD",
        '  n0("a#34;#93;b")',
        '  n0 -->|"= #60;i#62;x#60;/i#62;"| n1("#96;#35;1#59;#96;<br>rule 1")',
        """  n0 -->|"= #36;#36;y#36;#36;"| n2("'#42;好#42;'<br>rule 2")""",
    ]


@pytest.mark.parametrize("seed", range(20))
def test_boxes_neither_overlap_nor_leave_the_picture(seed):
    drawing = id3gen.draw(random_tree(seed, leaves=10))
    assert drawing.layout == "spread"
    for a, b in combinations(drawing.places, 2):
        assert a.y != b.y or abs(a.x - b.x) > (a.width + b.width) / 2
    for place in drawing.places:
        assert place.width / 2 < place.x < drawing.width - place.width / 2
        assert place.y + place.height < drawing.height


def test_a_large_tree_stays_as_narrow_as_a_page():
    drawing = id3gen.draw(TREES["200_leaves"])
    assert (drawing.layout, drawing.width < 1200) == ("list", True)


def test_a_deep_tree_is_drawn_but_not_unasked():
    model = Model(chain_tree(1500))
    assert "rule 1501" in texts(model.compile("svg"))
    assert model._repr_svg_() is None
