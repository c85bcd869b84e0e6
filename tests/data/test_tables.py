"""However a table was saved, it reads as the clean one does."""

import gzip

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some

import stratalyst as st
from stratalyst.data import tables, text
from stratalyst.data.cells import decimal_mark, means, to_number
from stratalyst.data.limits import LIMITS

ROWS = [
    ["patient", "os_days", "vital_status", "site"],
    ["007", "1200.5", "Dead", "Zürich"],
    ["P2", "340", "Alive", "Besançon – 2°"],
    ["#3", "28.25", "Dead", "Graz"],
]
CLEAN = pd.DataFrame(
    {"time": [1200.5, 340, 28.25], "event": [True, False, True], "site": [row[3] for row in ROWS[1:]]},
    pd.Index(["007", "P2", "#3"], name="patient"),
)


@given(
    separator=some.sampled_from([",", ";", "\t"]),
    encoding=some.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=some.sampled_from(["\n", "\r\n", "\r"]),
    cell=some.sampled_from(["{}", " {} ", '"{}"']),
    case=some.sampled_from([str, str.upper, str.title]),
    above=some.sampled_from([[], ["Our cohort, 2021", ""], ["# exported today"], ["sep=;"]]),
    gaps=some.booleans(),
    zipped=some.booleans(),
)
def test_saved_forms_give_one_result(
    tmp_path_factory, separator, encoding, ending, cell, case, above, gaps, zipped
):
    rows = [[case(name) for name in ROWS[0][:3]] + ["site"]] + [[a, b, case(c), d] for a, b, c, d in ROWS[1:]]
    lines = [separator.join(cell.format(value) for value in row) for row in rows]
    if separator == ";":
        lines = [line.replace(".", ",") for line in lines]
    if gaps:
        lines = [lines[0], "", *lines[1:3], separator * 3, lines[3], " "]
    content = ending.join(above + lines).encode(encoding)
    path = tmp_path_factory.mktemp("saved") / "survival.txt"
    path.write_bytes(gzip.compress(content) if zipped else content)
    pd.testing.assert_frame_equal(st.read_survival(path)[CLEAN.columns], CLEAN)


def test_workbook_with_notes_first_and_a_table_that_starts_at_c3(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["this", "study"], "by": ["us", "them"]}).to_excel(book, sheet_name="Notes")
        CLEAN.to_excel(book, sheet_name="All", startrow=2, startcol=2)
        CLEAN[:2].to_excel(book, sheet_name="Early")
    pd.testing.assert_frame_equal(st.read_survival(path), CLEAN)
    assert len(st.read_survival(path, sheets={"survival": "early"})) == 2
    with pytest.raises(st.InputError, match=r"no sheet 'Late'.*Notes, All, Early"):
        st.read_survival(path, sheets={"survival": "Late"})


@pytest.mark.parametrize(
    ("reader", "clean", "above"),
    [
        (st.read_expression, "gene,S1,S2\nTP53,1.5,2\nKRAS,2,3\n", "Expression, log2\n"),
        (st.read_expression, "gene\tS1\tS2\nTP53\t1\t2\nKRAS\t2\t3\n", "#"),
        (st.read_survival, "id,time,Status (1 = dead)\nP1,400,1\n", "Patient, time and status\n\n"),
        (st.read_survival, "id;time;event\nP1;1,5;1\nP2;402,5;0\n", "Survival, in days\nby us, 2020\n"),
        (st.read_mutations, "P1 TP53\nP2 KRAS\n", "Our list of calls\n\n"),
        (lambda path: nx.to_pandas_adjacency(st.read_network(path)), "A,B\nB,C\n", "Our network, v2\n"),
    ],
)
def test_titles_and_footnotes_that_resemble_rows(write, reader, clean, above):
    below = "" if " " in clean.split("\n")[1] else "\nNote: checked by hand\n"
    pd.testing.assert_frame_equal(
        reader(write("a.txt", above + clean + below)), reader(write("b.txt", clean))
    )


def test_r_writes_no_heading_over_row_names(write):
    path = write("r.txt", '"S1" "S2"\n"TP53" 1.5 2\n"KRAS" 3 −4\n')
    assert st.read_expression(path).to_dict() == {"TP53": {"S1": 1.5, "S2": 2}, "KRAS": {"S1": 3, "S2": -4}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no table"),
        (b"patient,time,event\n", "no patients"),
        (gzip.compress(b"patient,time,event\n" + b"P1,5,1\n" * 99)[:-9], "cannot be read"),
        (b"PK\x03\x04 not a workbook", "cannot be read"),
        (b"\x89PNG\x81\x8d\x90" * 20, "not a text file"),
        (b'patient,time,event\n"P1,5,1\nP2,6,0\n', "quotation mark"),
        (b"patient,time,event\nP1,5,1\nP2,6,5,0\nP3,7,1\n", "has 4 cells and the header has 3"),
    ],
    ids=["empty", "header", "cut short", "zip", "picture", "open quote", "extra cell"],
)
def test_damaged_files_are_refused(write, content, message):
    with pytest.raises(st.InputError, match=message):
        st.read_survival(write("bad.csv", content))


@given(some.integers(-(10**9), 10**9), some.sampled_from(["", ",", " "]), some.booleans())
def test_numbers_survive_either_convention(hundredths, thousands, continental):
    text = f"{hundredths / 100:,.2f}".replace(",", thousands)
    text = text.translate(str.maketrans(".,", ",.")) if continental else text
    assert to_number(text, decimal_mark([text], False, "")) == hundredths / 100


def test_points_between_thousands_are_not_taken_for_decimals(write):
    path = write("s.tsv", "patient\tdays\tstatus\nP1\t2.288\t1\nP2\t810\t0\n")
    with pytest.raises(st.InputError, match="`decimal`"):
        st.read_survival(path)
    assert st.read_survival(path, decimal=",")["time"]["P1"] == 2288


def test_a_table_of_many_blocks_reads_as_a_small_one_does(write, monkeypatch):
    rows = "".join(f"GENE{n},{n}.5,{'NA' if n == 40 else n},Zürich\n" for n in range(60))
    path = write("e.csv", f"gene,S1,S2,note\n{rows}".replace("\n", "\r\n").encode("cp1252"))
    whole = st.read_expression(path)
    monkeypatch.setattr(tables, "_BLOCK", 9)
    monkeypatch.setattr(text, "_BLOCK", 50)
    pd.testing.assert_frame_equal(st.read_expression(path), whole)
    assert whole.loc["S1"].tolist() == [n + 0.5 for n in range(60)] and whole.isna().sum().sum() == 1


def test_an_ambiguous_number_asks_for_the_mark(write):
    path = write("s.tsv", "patient\tdays\tstatus\nP1\t1,234\t1\nP2\t500\t0\n")
    with pytest.raises(st.InputError, match=r"s\.tsv, column 'days'.*'1,234'.*`decimal`"):
        st.read_survival(path)
    assert st.read_survival(path, decimal=".")["time"]["P1"] == 1234
    assert st.read_survival(path, decimal=",")["time"]["P1"] == 1.234


@pytest.mark.parametrize(
    ("cell", "wanted", "same"),
    [
        ("No", False, True),
        ("Yes", False, False),
        (1.0, 1, True),
        ("2", "2.0", True),
        ("008", 8, False),
        ("007", "007", True),
    ],
)
def test_values_as_yaml_reads_them(cell, wanted, same):
    assert means(cell, wanted) is same


def test_limits_are_above_real_use():
    assert LIMITS["patients or samples"] >= 20_000
    assert LIMITS["network genes"] >= 25_000
    assert LIMITS["features"] >= 60_000
    assert LIMITS["matrix cells"] >= 20_000 * 60_000


@pytest.mark.parametrize(
    ("limit", "reader", "text"),
    [
        ("patients or samples", st.read_mutations, "P1,TP53\nP2,TP53\nP3,TP53\n"),
        ("rows of calls or edges", st.read_mutations, "P1,TP53\nP1,KRAS\nP1,EGFR\n"),
        ("patients or samples", st.read_survival, "id,time,event\nP1,1,1\nP2,1,1\nP3,400,1\n"),
        ("network genes", st.read_network, "A,B\nB,C\n"),
        ("network edges", st.read_network, "A,B\nB,C\nA,C\n"),
        # The text in the last row shows that the refusal comes before any value is read.
        ("features", st.read_expression, "gene,S1,S2\nTP53,1,2\nKRAS,1,2\nEGFR,1,text\n"),
        ("matrix cells", st.read_expression, "gene,S1,S2\nTP53,1,2\nKRAS,1,text\n"),
        ("characters in a line", st.read_network, "A,B\n"),
    ],
)
def test_input_past_a_limit_is_refused(write, monkeypatch, limit, reader, text):
    monkeypatch.setitem(LIMITS, limit, 2)
    with pytest.raises(st.InputError, match=f"over the limit of 2 {limit}"):
        reader(write("big.csv", text))
