"""Expression matrices, their labels, and their preparation."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some
from hypothesis.extra.numpy import arrays

import stratalyst as st

MATRIX = "gene,S1,S2,S3,S4\nTP53,1.5,2,3,4\nKRAS,4,3,2.5,1\n"
LABELS = "sample,class\nS4,b\nS3,b\nS2,a\nS1,a\n"
CLASSES = {"S1": "a", "S2": "a", "S3": "b", "S4": "b"}
COUNTS = "gene,S1,S2,S3,S4\nTP53,100,200,300,40\nKRAS,900,1800,700,60\nEGFR,0,0,0,0\n"


def geo(*characteristics, table='"p1"\t1.5\t2\t3\tnull\n"p2"\t4\t3\t2.5\t1\n'):
    lines = "".join(
        "!Sample_characteristics_ch1\t" + line.replace("|", "\t") + "\n" for line in characteristics
    )
    return (
        f'!Series_title\t"The "best" study"\n{lines}!series_matrix_table_begin\n'
        f'"ID_REF"\t"S1"\t"S2"\t"S3"\t"S4"\n{table}!series_matrix_table_end\n'
    )


@given(
    values=arrays(float, (3, 4), elements=some.floats(-1e6, 1e6)),
    flipped=some.booleans(),
    style=some.sampled_from([{}, {"sep": "\t"}, {"sep": ";", "decimal": ","}]),
)
def test_values_come_back_exactly_either_way_round(tmp_path_factory, values, flipped, style):
    frame = pd.DataFrame(values, ["S1", "S2", "S3"], ["TP53", "A", "B", "C"])
    frame.iloc[0, 1] = np.nan
    path = tmp_path_factory.mktemp("matrix") / "genes.csv"
    (frame.T if flipped else frame).to_csv(path, **style)
    pd.testing.assert_frame_equal(st.read_expression(path), frame, check_exact=True)


@pytest.mark.parametrize(
    "text",
    [
        ",gene,S1,S2,S3,S4\n1,TP53,1.5,2,3,4\n2,KRAS,4,3,2.5,1\n",
        "S1,S2,S3,S4,gene\n1.5,2,3,4,TP53\n4,3,2.5,1,KRAS\n",
        "gene,Entrez_Gene_Id,S1,S2,S3,S4\n,,,,,\nTP53,1,1.5,2,3,4\nKRAS,2,4,3,2.5,1\nTotal,3,5.5,5,5.5,5\n",
        "#1.3\n2\t4\t1\t1\nid\tgc\tS1\tS2\tS3\tS4\ndose\tna\t1\t1\t2\t2\nTP53\t.4\t1.5\t2\t3\t4\nKRAS\t.6\t4\t3\t2.5\t1\n",
    ],
    ids=["row numbers", "names last", "ids and totals", "GCT 1.3"],
)
def test_lines_that_are_not_values_are_set_aside(write, text):
    pd.testing.assert_frame_equal(
        st.read_expression(write("a.txt", text)), st.read_expression(write("b.csv", MATRIX))
    )


@pytest.mark.parametrize(
    "labels",
    [LABELS, "S1,a\nS2,a\nS3,b\nS4,b\n", "age,Sample ID,response\n1,s1,a\n2,s2,a\n3,s3,b\n4,s4,b\n4,s4,b\n"],
)
def test_labels_are_matched_by_id(load, labels):
    assert load(expression=MATRIX, labels=labels).labels.to_dict() == CLASSES


def test_the_labels_show_which_way_round_a_matrix_is(load):
    cohort = load(expression=",a,b,c,d\nw,1.5,2,3,4\nx,4,3,2,1.5\n", labels="a,0\nb,0\nc,1\nd,1\n")
    assert cohort.expression.shape == (4, 2)


def test_labels_inside_the_matrix(load):
    cohort = load(expression="id,class,TP53,KRAS\nS1,0,1.5,2\nS2,0,2.5,1\nS3,1,3.5,0.5\nS4,1,1,0.5\n")
    assert (list(cohort.expression), list(cohort.labels)) == (["TP53", "KRAS"], ["0", "0", "1", "1"])


@pytest.mark.parametrize("line", ["b b a a", "0 0 1 1", "x x y y"])
def test_gct_with_its_cls(write, load, line):
    write(
        "e.gct", "#1.2\n2\t4\nName\tDescription\tS1\tS2\tS3\tS4\np1\tna\t1.5\t2\t3\t4\np2\tna\t4\t3\t2.5\t1\n"
    )
    write("e.cls", f"4 2 1\n# b a\n{line}\n")
    assert list(load(expression="e.gct").labels) == ["b", "b", "a", "a"]
    write("e.cls", "3 2 1\n# b a\n0 0 1\n")
    with pytest.raises(st.InputError, match="3 labels, but the matrix has 4"):
        load(expression="e.gct")


def test_geo_characteristics_named_or_not(load):
    assert load(expression=geo("male|female|male|female", "a|a|b|b")).labels.to_dict() == CLASSES
    shuffled = geo("arm: a|site: x|arm: b|arm: b", "site: x|arm: a|site: y|site: x")
    with pytest.raises(st.InputError, match=r"`label_column` to one of: arm \(a, b\); site"):
        load(expression=shuffled)
    assert load(expression=shuffled, label_column="arm").labels.to_dict() == CLASSES
    with pytest.raises(st.InputError, match="no expression table"):
        load(expression=geo("a|a|b|b", table=""))


def test_a_patients_label_goes_to_one_tumour_and_a_samples_label_to_that_sample(load):
    samples = [f"TCGA.AA.000{patient}.{kind}A" for patient, kind in ["11", "21", "31", "41"]]
    samples = [name.replace(".1A", ".01A") for name in samples] + ["TCGA.AA.0001.11A", "TCGA.AA.0002.11A"]
    matrix = f"gene,{','.join(samples)}\nTP53,1.5,2.5,3.5,4.5,5.5,6.5\n"
    by_patient = load(
        expression=matrix, labels="".join(f"TCGA-AA-000{i},{'aabb'[i - 1]}\n" for i in range(1, 5))
    )
    assert (list(by_patient.expression["TP53"]), by_patient.groups) == ([1.5, 2.5, 3.5, 4.5], None)
    by_sample = load(expression=matrix, labels="".join(f"{name[:15]},t{name[13:15]}\n" for name in samples))
    assert by_sample.labels.value_counts().to_dict() == {"t01": 4, "t11": 2}
    assert by_sample.groups.nunique() == 4


def test_groups_and_keep(load):
    labels = "sample,class,mouse,site\nS1,a,m1,x\nS2,a,m2,x\nS3,b,m1,x\nS4,b,m2,x\nS5,c,m3,y\nS6,,m3,x\n"
    matrix = "gene,S1,S2,S3,S4,S5,S6,S7\nTP53,1.5,2.5,3.5,4.5,5,6,7\n"
    cohort = load(expression=matrix, labels=labels, groups="mouse", keep={"site": "x"})
    assert list(cohort.groups) == ["m1", "m2", "m1", "m2"]
    assert sorted(name for name, _ in cohort.account.left_out) == ["S5", "S6", "S7"]


def test_raw_counts_stop_until_a_transform_is_chosen(load):
    with pytest.raises(st.InputError, match=r"raw counts.*`transform: log_cpm`"):
        load(expression=COUNTS, labels=LABELS)
    cpm = load(expression=COUNTS, labels=LABELS, transform="log_cpm", genes=["TP53", "EGFR"]).expression
    # S2 is S1 at twice the depth: a tenth of the reads in both.
    assert cpm.to_dict("list") == {"TP53": pytest.approx(np.log2(np.array([1e5, 1e5, 3e5, 4e5]) + 1))}
    assert load(expression=COUNTS, labels=LABELS, transform="log2").expression["TP53"]["S1"] == np.log2(101)
    assert load(expression=COUNTS, labels=LABELS, transform="none").expression["TP53"]["S1"] == 100


def test_constant_genes_missing_values_and_repeats_are_counted(load, counts):
    cohort = load(expression=MATRIX + "FLAT,2,2,NA,2\nTP53,1.5,NA,3,\n2-Sep,1.5,2,3,9\n", labels=LABELS)
    assert list(cohort.expression) == ["TP53", "KRAS", "TP53 (2)", "2-Sep"]
    assert counts(cohort, "Constant") == (1, "FLAT")
    assert counts(cohort, "Missing values")[0] == 2
    assert counts(cohort, "Excel") == (1, "2-Sep")


def test_an_annotation_gives_probes_their_symbols(load):
    platform = "#ID = probe\nID\tGene Title\tGene Symbol\np1\ttumour protein\tTP53 /// WRAP53\np2\t\t\n"
    assert load(expression=geo("a|a|b|b"), annotation=platform).symbols.to_dict() == {
        "p1": "TP53 /// WRAP53",
        "p2": "p2",
    }
    assert list(load(expression=geo("a|a|b|b"), annotation=platform, genes=["tp53"]).expression) == ["p1"]
    with pytest.raises(st.InputError, match="names none of the probes"):
        load(expression=geo("a|a|b|b"), annotation="probe,symbol\nq1,TP53\n")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": LABELS.replace("b", "A")}, "only one class"),
        ({"labels": LABELS.replace("S4,b", "S4,a")}, "class 'b' has only one sample, S3"),
        ({"labels": LABELS.replace("S", "X")}, "no ids in common.*S1.*X4"),
        ({"labels": LABELS + "S1,b\n"}, "conflicting duplicates: S1"),
        ({"labels": None}, "Set `labels`"),
        ({"expression": MATRIX.replace(",3,", ",high,")}, "'high' in row 'TP53', column 'S3'"),
        ({"expression": MATRIX.replace("2.5", "-2.5"), "transform": "log2"}, "KRAS has -2.5"),
        ({"expression": "S1,S2,S3\n1.5,2,3\n2.5,3,4\n"}, "no column of names"),
        ({"expression": "TP53,1.5,2\nKRAS,2.5,3\n"}, "Add a row of names"),
        ({"expression": "#1.2\n9\t4\n" + MATRIX.replace(",", "\t")}, "says it has 9 genes"),
    ],
)
def test_faults_are_named(load, options, message):
    with pytest.raises(st.InputError, match=message):
        load(**{"expression": MATRIX, "labels": LABELS, **options})
