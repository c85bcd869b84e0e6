"""A slip costs one patient, who is counted. A loss that would change the result stops the run."""

import json

import numpy as np
import pandas as pd
import pytest

import stratalyst as st

CALLS = "".join(f"P{n},TP53\n" for n in range(30))
ROWS = [f"P{n},{400 + n},{n % 2}" for n in range(30)]


def clinical(*rows):
    return "\n".join(["patient,time,status", *rows]) + "\n"


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("P0,about 400,1", "an unreadable time or status"),
        ("P0,99999,1", "an unreadable time or status"),
        ("P0,400,Daed", "an unreadable time or status"),
        ("P0,-3,0", "a negative time"),
        ("P0,400,1\nP0,500,0", "contradict each other"),
        (",400,1", "no id"),
    ],
)
def test_one_bad_cell_of_the_clinical_table_costs_one_outcome(load, write, counts, row, reason):
    cohort = load(mutations=CALLS, survival=clinical(row, *ROWS[1:]))
    assert (len(cohort.mutations), len(cohort.survival), counts(cohort, reason)[0]) == (30, 29, 1)
    assert [name for name, _ in cohort.account.left_out] == ["P0"]
    assert "P0" not in cohort.account.to_frame().to_string()
    with pytest.warns(UserWarning, match=reason):
        assert len(st.read_survival(write("s.csv", clinical(row, *ROWS[1:])))) == 29


def test_one_bad_cell_of_a_matrix_costs_one_patient_or_one_value(load, counts):
    rows = "".join(f"P{n},1,{n % 2}\n" for n in range(1, 30))
    for cell in ("O", "NA", "0.5"):
        listed = "sample\n" + "".join(f"P{n}\n" for n in range(30))
        cohort = load(
            mutations=f"id,TP53,KRAS\nP0,1,{cell}\n{rows}", survival=clinical(*ROWS), samples=listed
        )
        assert len(cohort.mutations) == 29 and [name for name, _ in cohort.account.left_out] == ["P0"]
    cohort = load(
        expression="gene,S1,S2,S3,S4\nTP53,1.5,2,3..1,4\nKRAS,4,3,2.5,1\n", labels="S1,a\nS2,a\nS3,b\nS4,b\n"
    )
    assert cohort.expression.isna().sum().sum() == counts(cohort, "Unreadable")[0] == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda n, time, status: ("" if status and n > 5 else time, status),
            "12 of the 15 patients who had the event",
        ),
        (lambda n, time, status: (time if status else -time, status), "15 of the 15 patients who are alive"),
        (lambda n, time, status: (time, status or ""), "15 of the 30 patients with a time have no status"),
    ],
)
def test_a_loss_that_depends_on_the_outcome_stops_the_run(load, change, message):
    rows = ["P{},{},{}".format(n, *change(n, 400 + n, n % 2)) for n in range(30)]
    with pytest.raises(st.InputError, match=message):
        load(mutations=CALLS, survival=clinical(*rows))


def test_a_loss_that_falls_on_both_sides_alike_does_not(load):
    rows = [f"P{n},{400 + n if n < 10 else ''},{n % 2}" for n in range(30)]
    assert len(load(mutations=CALLS, survival=clinical(*rows)).survival) == 10


def test_a_filled_in_day_of_death_does_not_kill_the_living(write):
    header = "id,vital_status,days_to_death,days_to_last_follow_up\nA,Dead,900,\n"
    assert st.read_survival(write("s.csv", header + "B,Alive,0,800\nC,Alive,0,700\n")).event.sum() == 1
    with pytest.raises(st.InputError, match="many patients have a value under 'days_to_death'"):
        st.read_survival(write("s.csv", header + "B,Alive,9999,800\nC,Alive,9999,700\n"))


def test_calls_under_other_ids_do_not_leave_a_cohort_of_the_unmutated(load):
    calls = "P0,TP53\n" + "".join(f"lab-{n},TP53\n" for n in range(1, 30))
    with pytest.raises(st.InputError, match="29 of the 30 patients with a mutation have no outcome"):
        load(
            mutations=calls,
            survival=clinical(*ROWS),
            samples="sample\n" + "".join(f"P{n}\n" for n in range(30)),
        )


def test_failed_calls_are_counted(load, counts):
    header = "Hugo_Symbol,Variant_Classification,Tumor_Sample_Barcode,Validation_Status,FILTER\n"
    cohort = load(
        mutations=f"{header}TP53,Splice_Site,P1,,wga\nKRAS,Splice_Site,P1,,oxog\nEGFR,Splice_Site,P1,Invalid,\n"
    )
    assert list(cohort.mutations) == ["TP53"]
    assert (counts(cohort, "a filter"), counts(cohort, "validation")) == ((1, "oxog (1)"), (1, "Invalid (1)"))


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (st.read_mutations, "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\n17\t5\t.\n", "VCF.*vcf2maf"),
        (st.read_mutations, "Tumor_Sample_Barcode,Variant_Classification\nP1,Silent\n", "`gene_column`"),
        (st.read_mutations, ",P1,P2\n1,0,1\n2,1,1\n", "numbers its rows"),
        (st.read_mutations, "id,TP53,KRAS,APC\nP1,1,0,-1\nP2,0,1,0\n", "copy number"),
        (
            st.read_mutations,
            'gene\tsample\tx\ty\nTP53\tA\t1\t"5\nAPC\tB\t1\t\nNF1\tC\t1\tx"\n',
            "quotation mark",
        ),
        (st.read_expression, "ENSG01\t10\t5\t77\nENSG02\t1\t2\t3\n", "Add a row of names"),
        (st.read_survival, "id,site,time,event\n1,a,400,0\n1,b,500,1\n", "different people"),
        (st.read_survival, "id,last_contact,status\nA,2006,1\nB,2007,0\nC,2011,0\n", "calendar years"),
        (st.read_survival, "id,diagnosis,last_seen,status\nA,15-03-01,20-05-01,1\n", "year may come first"),
        (st.read_survival, "id,days_to_death,status\nA,400,1\nB,0,0\nC,0,0\n", "no usable time"),
        (st.read_survival, ",time,event\n1,400,1\n2,500,0\n", "holds the ids"),
        (
            st.read_survival,
            "a\t1\t2\npatient.bcr_patient_barcode\tx\ty\npatient.vital_status\tdead\talive\n",
            "Transpose",
        ),
        (st.read_network, ",A,B,C\nA,0,1,1\nB,1,0,0\nC,1,0,0\n", "not a list of edges"),
    ],
)
def test_other_kinds_of_file_are_named(write, read, text, message):
    with pytest.raises(st.InputError, match=message):
        read(write("table.txt", text))


def test_a_cls_file_that_two_tools_read_in_opposite_ways_is_refused(write, load):
    write("e.gct", "#1.2\n1\t4\nName\tDescription\tS1\tS2\tS3\tS4\np1\tna\t1.5\t2\t3\t4\n")
    write("e.cls", "4 2 1\n# tumour normal\n1 1 0 0\n")
    with pytest.raises(st.InputError, match="two ways"):
        load(expression="e.gct")


def test_the_stage_is_that_of_gdcs_primary_disease(write):
    text = """
        cases.submitter_id,time,event,diagnoses.ajcc_pathologic_stage,diagnoses.diagnosis_is_primary_disease
        A,400,1,Stage I,false
        A,400,1,Stage IIIB,true
        B,500,0,Stage IV,false
        B,500,0,'--,true
    """
    assert st.read_survival(write("s.csv", text)).stage.dropna().to_dict() == {"A": "III"}


@pytest.mark.parametrize(
    "text",
    [
        "sample,gene,Freq\nA,TP53,1\nA,KRAS,0\nB,TP53,0\nB,KRAS,2\n",
        "sample,gene,status\nA,TP53,MUT\nA,KRAS,WT\nB,KRAS,MUT\n",
        "sample,gene,status\nA,TP53,0\nB,KRAS,1\n",
        "sample,gene,MS\nA,TP53,Somatic\nA,KRAS,Likely germline\nB,KRAS,Somatic\n",
        "sample,gene,type\nA,TP53,missense\nA,KRAS,synonymous\nB,KRAS,missense\n",
        "ID,gene,individual\nrs1,TP53,A\nrs2,KRAS,B\n",
        "patient,sample,gene,sample_type\nA,1,KRAS,Normal\nA,2,TP53,Tumor\nB,3,TP53,Metastasis\nB,4,KRAS,Tumor\n",
        "V1,V2\nA,TP53\nB,KRAS\n",
        "patient,TP53,KRAS,TMB\nA,1,0,12\nB,0,1,3\n",
        "STUDY_ID,SAMPLE_ID,TP53,KRAS\nours,A,E746_A750del,p.T125=\nours,B,WT,G12D G13D\n",
    ],
)
def test_rows_and_columns_that_are_no_mutations_do_not_count(write, text):
    read = st.read_mutations(write("m.csv", text))
    assert read.to_dict() == {"TP53": {"A": 1, "B": 0}, "KRAS": {"A": 0, "B": 1}}


def test_a_sample_that_may_not_have_been_sequenced_never_replaces_one_with_calls(load):
    cohort = load(mutations="t,TP53\nu,KRAS\n", samples="sample,patient\nblood,P1\nt,P1\nu,P2\n")
    assert cohort.mutations["TP53"].to_dict() == {"P1": 1, "P2": 0}


def test_a_sample_of_nothing_but_text_is_left_out_and_not_named_in_the_report(load):
    matrix = "gene,S1,S2,S3,S4,S5\nTP53,1.5,2.5,3.5,4.5,failed\nKRAS,4.5,3.5,2.5,1.5,failed\n"
    account = load(expression=matrix, labels="S1,a\nS2,a\nS3,b\nS4,b\nS5,b\n").account
    assert [name for name, _ in account.left_out] == ["S5"] and "S5" not in account.to_frame().to_string()


def test_logged_values_with_a_floor_are_not_taken_for_counts():
    rng, samples = np.random.default_rng(0), [f"S{n}" for n in range(8)]
    levels = rng.choice([1, 4, 9], 500, p=[0.5, 0.1, 0.4])
    values = pd.DataFrame(rng.normal(levels, 0.5, (8, 500)).clip(np.log2(5)), samples).add_prefix("G")
    read = st.load_cohort(expression=values, labels=pd.Series(list("aaaabbbb"), samples)).expression
    assert read.equals(values[read.columns])


def test_the_classes_are_no_gene():
    values = pd.DataFrame({"TP53": [1.5, 2.5, 3.5, 4.5], "response": [0, 0, 1, 1]}, ["S1", "S2", "S3", "S4"])
    assert list(st.load_cohort(expression=values, labels=values["response"]).expression) == ["TP53"]


@pytest.mark.parametrize(
    ("text", "endpoint"),
    [
        ("id,time_to_death,status\nA,366,1\nB,731,0\n", "OS"),
        ("id,DSS.time,DSS_status\nA,366,1:Dead of disease\nB,731,0:Dead\n", "DSS"),
        ("id,diagnosis,DOD,last_seen\nA,2020-01-01,2021-01-01,2020-02-01\nB,2020-01-01,,2022-01-01\n", "OS"),
    ],
)
def test_outcomes_under_less_usual_names(write, text, endpoint):
    read = st.read_survival(write("s.csv", text), endpoint=endpoint)
    assert read[["time", "event"]].T.to_dict("list") == {"A": [366, True], "B": [731, False]}


def test_an_empty_table_of_visits_changes_nothing(write):
    write("follow_up.tsv", "cases.case_id\tfollow_ups.days_to_follow_up\n")
    path = write("clinical.tsv", "case_id\tdays_to_death\tdays_to_last_follow_up\nA\t400\t\nB\t\t500\n")
    assert st.read_survival(path).time.to_dict() == {"A": 400, "B": 500}


def on_panels(sizes):
    """Calls in which every patient has every gene of their panel mutated."""
    genes = {"big": ["TP53", "KRAS", "EGFR", "KMT2D"], "usual": ["TP53", "KRAS", "KMT2D"], "tiny": ["TP53"]}
    panels = [name for name, size in sizes.items() for _ in range(size)]
    rows = [(f"P{n}", gene, panel) for n, panel in enumerate(panels) for gene in genes[panel]]
    return pd.DataFrame(rows, columns=["sample", "gene", "Gene Panel"])


def test_a_few_patients_on_a_tiny_panel_are_left_out_and_many_are_not(load, counts):
    cohort = load(mutations=on_panels({"big": 14, "usual": 14, "tiny": 2}), survival=clinical(*ROWS))
    assert (
        sorted(cohort.mutations)
        == json.loads(cohort.mutations.attrs["reading"])["panel"]
        == ["KMT2D", "KRAS", "TP53"]
    )
    assert [name for name, _ in cohort.account.left_out] == ["P28", "P29"] and len(cohort.survival) == 28
    assert counts(cohort, "not every panel") == (1, "14% of the mutations, most in EGFR")
    many = {"mutations": on_panels({"big": 20, "tiny": 10}), "survival": clinical(*ROWS)}
    assert load(**many).mutations.shape == (30, 1)
    assert load(**many, panels="none").mutations.shape == (30, 4)


def test_keep_comes_first_and_the_clinical_table_may_name_the_panels(load):
    calls = on_panels({"big": 20, "usual": 10})
    survival = pd.DataFrame({"time": 400, "event": 1, "panel": calls.groupby("sample")["Gene Panel"].first()})
    given = {"mutations": calls[["sample", "gene"]], "survival": survival}
    assert load(**given).mutations.shape == (30, 3)
    assert load(**given, keep={"panel": "big"}).mutations.shape == (20, 4)


@pytest.mark.parametrize(
    "lists",
    ["stable_id: USUAL\ngene_list: TP53\tEGFR\tMLL2\n", "panel,gene\nusual,TP53\nusual,EGFR\nusual,MLL2\n"],
)
def test_a_list_overrules_the_calls_and_may_use_old_symbols(load, lists):
    cohort = load(mutations=on_panels({"big": 20, "usual": 10}), survival=clinical(*ROWS), panels=lists)
    assert sorted(cohort.mutations) == ["EGFR", "KMT2D", "TP53"]


def test_a_model_reads_its_own_patients_back_under_old_symbols(load, tmp_path):
    calls = on_panels({"big": 20, "usual": 10}).replace("KMT2D", "ALR").drop(index=[1, 5, 9, 13, 17, 21])
    cohort = load(mutations=calls, survival=clinical(*ROWS))
    st.save_model(st.GuidedClustering(cohort.network, 2).fit(cohort.mutations), tmp_path / "model")
    model = st.load_model(tmp_path / "model")
    again = model.on_panel(model.read_patients(mutations=calls).mutations)
    assert sorted(again) == sorted(cohort.mutations) == ["KMT2D", "KRAS", "TP53"]


def test_panels_that_share_too_little_stop_the_run(load):
    calls = on_panels({"big": 15, "usual": 15})
    apart = calls[(calls["Gene Panel"] == "big") == (calls["gene"] == "EGFR")]
    with pytest.raises(st.InputError, match="share so few genes"):
        load(mutations=apart, survival=clinical(*ROWS))
