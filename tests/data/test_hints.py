"""A stop names a setting. Pasted into a parameter file, that setting gives the right result."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml

import stratalyst as st


def followed(read, **chosen):
    """Read, and follow the hint of the refusal: paste its `key: value`, or give the key that it names a value."""
    with pytest.raises(st.InputError) as refusal:
        read()
    message = str(refusal.value)
    if chosen:
        assert all(f"`{name}`" in message for name in chosen)
        return read(**chosen)
    return read(**yaml.safe_load(re.search(r"`(\w+: [^`]+)`", message)[1]))


@pytest.mark.parametrize(
    ("text", "chosen"),
    [
        ("id,OS.time,OS\nA,1,1\nB,2,0\n", {"time_unit": "years"}),
        ("id,time,event\nA,12,1\nB,24,0\n", {"time_unit": "months"}),
        ("id,os_days,status\nA,1,1\nB,2,0\n", {"time_unit": "years"}),
        ("id,OS_MONTHS,OS_STATUS\nA,365.25,1\nB,730.5,0\n", {"time_unit": "days"}),
        ("id,os_years,status\nA,365.25,1\nB,730.5,0\n", {"time_unit": "days"}),
        ("id,time,status\nA,365.25,gone\nB,730.5,well\n", {"event_values": ["gone"]}),
        ("id,time,status\nA,365.25,Died\nB,730.5,Relapsed\n", {"event_values": ["Died"]}),
        ("patient,subject,time,event\n1,A,365.25,1\n2,B,730.5,0\n", {"patient_column": "subject"}),
        (",time,event,who,where\n1,365.25,1,A,x\n2,730.5,0,B,y\n", {"patient_column": "who"}),
        ("code,biopsy,time,event\nA,b1,365.25,1\nB,b2,730.5,0\n", {"patient_column": "code"}),
    ],
)
def test_survival(write, text, chosen):
    path = write("s.csv", text)
    read = followed(lambda **hint: st.read_survival(path, **hint), **chosen)
    assert read[["time", "event"]].T.to_dict("list") == {"A": [365.25, True], "B": [730.5, False]}


def test_a_column_of_another_endpoint(write):
    path = write("s.csv", "id,PFS status (months),PFS status,OS.time,OS\nA,12,1:Progressed,900,0\n")
    read = followed(lambda **hint: st.read_survival(path, time_column="PFS status (months)", **hint))
    assert read.loc["A", ["time", "event"]].tolist() == [365.25, True]


@pytest.mark.parametrize(
    ("text", "chosen", "days"),
    [
        ("id,diagnosis,last_seen,status\nA,01/02/2020,01/03/2020,1\n", {"date_order": "day_first"}, 29),
        ("id,diagnosis,last_seen,status\nA,01/02/2020,01/03/2020,1\n", {"date_order": "month_first"}, 1),
        ("id,diagnosis,surgery,death\nA,2020-01-01,2020-01-05,2020-01-31\n", {"start_column": "surgery"}, 26),
        ("id,diagnosis,closed,status\nA,2020-01-01,2020-01-05,1\n", {"time_column": "closed"}, 4),
    ],
)
def test_dates(write, text, chosen, days):
    path = write("s.csv", text)
    assert followed(lambda **hint: st.read_survival(path, **hint), **chosen).time["A"] == days


def test_naming_the_last_visit_does_not_hide_the_day_of_death(write):
    path = write(
        "s.csv", "id,vital_status,days_to_last_follow_up,days_to_death\nA,Dead,100,900\nB,Alive,800,\n"
    )
    for column in ("days_to_last_follow_up", "days_to_death"):
        assert st.read_survival(path, time_column=column).time.to_dict() == {"A": 900, "B": 800}


MAF = "Hugo_Symbol,Variant_Classification,Tumor_Sample_Barcode"


@pytest.mark.parametrize(
    ("text", "chosen"),
    [
        (f"{MAF},Gene\nUnknown,Splice_Site,A,TP53\nUnknown,Splice_Site,B,KRAS\n", {"gene_column": "Gene"}),
        (
            f"{MAF},FILTER\nTP53,Splice_Site,A,ours\nKRAS,Splice_Site,B,ours\nAPC,Splice_Site,B,oxog\n",
            {"filters": "ours"},
        ),
        (f"{MAF}\nTP53,odd,A\nKRAS,odd,B\nAPC,Silent,B\n", {"variant_classes": ["non_silent", "odd"]}),
        ("sample,sample_id,gene\n1,A,TP53\n2,B,KRAS\n", {"sample_column": "sample_id"}),
        ("sample,locus,effect\nA,TP53,stop_gained\nB,KRAS,stop_gained\n", {"gene_column": "locus"}),
        ("who,gene,effect\nA,TP53,stop_gained\nB,KRAS,stop_gained\n", {"sample_column": "who"}),
        ("id,TP53,KRAS\nA,1,0\nB,NA,1\n", {}),
    ],
)
def test_mutations(write, text, chosen):
    path = write("m.csv", text)
    read = followed(lambda **hint: st.read_mutations(path, **hint), **chosen)
    assert read.to_dict() == {"TP53": {"A": 1, "B": 0}, "KRAS": {"A": 0, "B": 1}}


@pytest.mark.parametrize(
    "saved",
    [
        lambda logs, depth: np.round(2 ** (logs + depth)),
        lambda logs, depth: 2 ** (logs + depth),
        lambda logs, depth: 2**logs,
        lambda logs, depth: logs + depth,
    ],
    ids=["counts", "intensities that differ in scale", "intensities", "logs that differ in level"],
)
def test_no_gene_differs_between_classes_that_differ_only_in_depth(saved):
    rng, labels = np.random.default_rng(0), pd.Series(["a"] * 20 + ["b"] * 20).add_prefix("S")
    logs = pd.DataFrame(rng.normal(rng.normal(8, 1.5, 200), 0.3, (40, 200)), labels.index).add_prefix("G")
    values = saved(logs, 1.0 * (labels == "b").to_numpy()[:, None])
    read = followed(lambda **hint: st.load_cohort(expression=values, labels=labels, **hint)).expression
    assert read.groupby(labels).mean().diff().abs().max(axis=None) < 0.4 and read.max(axis=None) < 20
    assert st.load_cohort(expression=values, labels=labels, transform="none").expression.equals(values)
    values.iloc[:5] = 2 ** (2 * values.iloc[:5].clip(upper=20))
    with pytest.raises(st.InputError):
        st.load_cohort(expression=values, labels=labels)


def test_a_class_of_one(load):
    matrix, labels = "gene,S1,S2,S3,S4,S5\nTP53,1.5,2.5,3.5,4.5,5\n", "S1,a\nS2,a\nS3,b\nS4,b\nS5,c\n"
    assert list(followed(lambda **hint: load(expression=matrix, labels=labels, **hint)).labels) == list(
        "aabb"
    )
