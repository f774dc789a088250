"""ARFF as Weka's manual describes it."""

import io

import pytest

from conceptlab import ConceptLabError, read_table

TOP = "@relation r\n@attribute n real\n@attribute 'the word' {a, 'b c', 'd\\'s'}\n@data\n"


def rows(text):
    return [tuple(row.values()) for row in read_table(io.StringIO(text))]


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("1.234,a", (1.234, "a")),
        ("1\t'b c'  % a remark, with 'a quote", (1, "b c")),
        ('1 , "d\'s"', (1, "d's")),
        (r"?,'d\'s',{1}", (None, "d's")),
        ("{}", (0, "a")),
        ("{1 'b c'}", (0, "b c")),
        ("{0 -2e1, 1 ?}", (-20, None)),
    ],
)
def test_rows(line, row):
    assert rows(TOP + line) == [row]


def test_declarations():
    text = (
        "% about\n@RELATION 'a, b'\n@ATTRIBUTE\twhen date 'yyyy-MM-dd HH'\n"
        "@attribute 色泽{青绿,'?'} % no space\n@attribute n integer [0, 9]\n@DATA\n"
        "'2001-04-03 12',青绿,2.5\n"
    )
    assert rows(text) == [("2001-04-03 12", "青绿", 2.5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TOP + "1,a,{5}", "line 5 ends in a weight"),
        (TOP + "1,b c", "line 5 has 3 values for 2"),
        (TOP + "\none,a", "line 6 has 'one' for the number n"),
        (TOP + "{2 a}", "places from 0 to 1"),
        (TOP + "1,'a", "line 5 opens a quote"),
        (TOP + "1,z", "outside its domain"),
        (TOP.replace("@attribute n", "@atribute n"), "line 2 should be"),
        (TOP.replace("real", "relational"), "line 2 needs one of the types"),
        (TOP.replace("real", "{" + "a," * 50), "line 2 needs one of the types"),
        (TOP.replace("@data", ""), "no `@data`"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(ConceptLabError, match=message):
        rows(text)
