"""A slip costs one patient, who is counted. A loss that would change the result stops the run."""

import json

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


def test_panels_that_share_too_little_stop_the_run(load):
    calls = on_panels({"big": 15, "usual": 15})
    apart = calls[(calls["Gene Panel"] == "big") == (calls["gene"] == "EGFR")]
    with pytest.raises(st.InputError, match="share so few genes"):
        load(mutations=apart, survival=clinical(*ROWS))
