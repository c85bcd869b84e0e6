"""Calls and matrices become the same patients by genes."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some

import stratalyst as st

MAF = "Hugo_Symbol\tVariant_Classification\tTumor_Sample_Barcode\tMutation_Status\n"


def mutated(frame):
    return {patient: sorted(row.index[row == 1]) for patient, row in frame.iterrows()}


def maf(*calls):
    return MAF + "".join("\t".join(call.split()) + "\n" for call in calls)


@given(
    some.sets(
        some.tuples(some.integers(1, 6), some.sampled_from(["TP53", "KRAS", "EGFR", "NF1"])), min_size=1
    )
)
def test_every_format_gives_the_same_matrix(tmp_path_factory, pairs):
    calls = pd.DataFrame(
        [(f"P{patient}", gene) for patient, gene in sorted(pairs)], columns=["sample", "gene"]
    )
    matrix = pd.crosstab(calls["sample"], calls["gene"])
    texts = [
        maf(*(f"{gene} Missense_Mutation {patient} Somatic" for patient, gene in calls.to_numpy())),
        calls.assign(effect="stop_gained").to_csv(index=False),
        calls.to_csv(index=False, header=False),
        calls[["gene", "sample"]].to_csv(index=False, header=False, sep="\t"),
        matrix.to_csv(),
        matrix.T.astype(float).to_csv(sep=";", decimal=","),
        matrix.astype(bool).to_csv(),
    ]
    path = tmp_path_factory.mktemp("formats") / "mutations.txt"
    for text in texts:
        path.write_text(text)
        read = st.read_mutations(path)
        assert mutated(read) == mutated(matrix)
        assert set(read.dtypes.astype(str)) == {"int8"}


def test_silent_and_germline_calls_are_dropped_but_their_patients_stay(load, counts):
    cohort = load(
        mutations="#version 2.4\n"
        + maf(
            "TP53 missense_variant,splice_region_variant P1 Somatic",
            "KRAS Silent P2 Somatic",
            "EGFR Nonsense_Mutation P3 Germline",
            "EGFR 3_prime_UTR_variant P1 Somatic",
            "KRAS Frame_Shift_Del P1",
        )
    )
    assert mutated(cohort.mutations) == {"P1": ["KRAS", "TP53"], "P2": [], "P3": []}
    assert counts(cohort, "Germline") == (1, "Germline (1)")
    assert counts(cohort, "Silent")[0] == 2
    assert [name for name, why in cohort.account.left_out if "no mutation" in why] == ["P2", "P3"]


def test_an_unknown_class_is_reported_and_can_be_admitted(write):
    path = write("a.maf", maf(*["TP53 Missense_Mutation P1"] * 4, "KRAS Odd_Thing P1"))
    with pytest.warns(UserWarning, match=r"unknown class.*Odd_Thing \(1\)"):
        assert mutated(st.read_mutations(path)) == {"P1": ["TP53"]}
    assert mutated(st.read_mutations(path, variant_classes=["non_silent", "odd thing"])) == {
        "P1": ["KRAS", "TP53"]
    }
    with pytest.raises(st.InputError, match="no call of the class Od_Thing"):
        st.read_mutations(path, variant_classes="Od_Thing")
    with pytest.raises(st.InputError, match=r"unknown variant class: Odd_Thing.*`variant_classes`"):
        st.read_mutations(write("b.maf", maf("TP53 Missense_Mutation P1", "KRAS Odd_Thing P1")))


def test_each_patient_has_one_tumour_and_other_ids_stay_whole(write):
    text = """
        TCGA-AA-0001-06A,KRAS
        tcga.aa.0001.01a.11d,TP53
        TCGA-AA-0001-10A,EGFR
        TCGA-AA-0002-06,KRAS
        TCGA-AA-0003-11,KRAS
        007,TP53
        7,KRAS
        MY-LONG-ID-0001-01,tp53
    """
    assert mutated(st.read_mutations(write("pairs.csv", text))) == {
        "TCGA-AA-0001": ["TP53"],
        "TCGA-AA-0002": ["KRAS"],
        "007": ["TP53"],
        "7": ["KRAS"],
        "MY-LONG-ID-0001-01": ["TP53"],
    }


def test_a_folder_as_gdc_nests_it(write, load, tmp_path):
    header = "Hugo_Symbol\tVariant_Classification\tTumor_Sample_Barcode\tcase_id\n"
    write("gdc/a/a.maf.gz", f"#version gdc\n{header}TP53\tSplice_Site\tT_1\tuuid-1\n")
    write("gdc/b/b.maf.gz", f"{header}KRAS\tIn_Frame_Del\tT_2\tuuid-2\n")
    write("gdc/c/c.maf.gz", header)
    write("gdc/MANIFEST.txt", "id\tfilename\n")
    assert mutated(st.read_mutations(tmp_path / "gdc")) == {"T_1": ["TP53"], "T_2": ["KRAS"]}
    cohort = load(
        mutations="gdc", survival="case_id,case_submitter_id,time,event\nuuid-1,A,500,1\nuuid-2,B,600,0\n"
    )
    assert mutated(cohort.mutations) == {"A": ["TP53"], "B": ["KRAS"]}
    assert [name for name, _ in cohort.account.left_out] == ["c.maf.gz"]


def test_a_cbioportal_study(write, load):
    write("study/data_mutations.txt", maf("TP53 Missense_Mutation b", "KRAS Missense_Mutation a"))
    write(
        "study/data_clinical_sample.txt",
        "#Patient Identifier\tSample Identifier\tSample Type\n#x\ty\tz\n#STRING\tSTRING\tSTRING\n#1\t1\t1\n"
        "PATIENT_ID\tSAMPLE_ID\tSAMPLE_TYPE\nP1\ta\tMetastasis\nP1\tb\tPrimary\nP2\tc\tPrimary\nP3\td\tPrimary\n",
    )
    write("study/case_lists/cases_sequenced.txt", "stable_id: s\ncase_list_ids: a\tb\tc\n")
    write(
        "study/data_clinical_patient.txt",
        "PATIENT_ID\tOS_STATUS\tOS_MONTHS\nP1\t1:DECEASED\t12\nP2\t0:LIVING\t24\nP3\t0:LIVING\t1\n",
    )
    cohort = load(mutations="study", survival=None)
    assert mutated(cohort.mutations) == {"P1": ["TP53"], "P2": []}
    assert cohort.survival["time"].to_dict() == {"P1": 365.25, "P2": 730.5}
    assert {("d", "not sequenced"), ("a", "a further sample of a patient")} <= set(cohort.account.left_out)


def test_a_patient_never_sequenced_is_not_unmutated(write):
    assert list(st.read_mutations(write("m.csv", "id,TP53,KRAS\nP1,1,0\nP2,NA,NA\nP3,0,0\n")).index) == [
        "P1",
        "P3",
    ]
    gap = write("gap.csv", "id,TP53,KRAS\nP1,1,0\nP2,1,NA\n")
    with pytest.raises(st.InputError, match=r"P2 and KRAS.*`missing_as_unmutated"):
        st.read_mutations(gap)
    assert mutated(st.read_mutations(gap, missing_as_unmutated=True))["P2"] == ["TP53"]
    ticks = write("ticks.csv", "id,TP53,KRAS\nP1,1,\nP2,,\n")
    assert mutated(st.read_mutations(ticks)) == {"P1": ["TP53"], "P2": []}


@pytest.mark.parametrize(
    ("text", "message", "remedy"),
    [
        (",x,y\na,1,0\nb,0,1\n", "`orientation`", {"orientation": "genes_in_columns"}),
        ("who,gene,chr\na,x,chr1\nb,y,chr2\n", "`sample_column`", {"sample_column": "who"}),
        ("sample,locus,chr\na,x,chr1\nb,y,chr2\n", "`gene_column`", {"gene_column": "Locus"}),
    ],
)
def test_ambiguity_names_the_parameter_that_settles_it(write, text, message, remedy):
    path = write("m.csv", text)
    with pytest.raises(st.InputError, match=message):
        st.read_mutations(path)
    assert mutated(st.read_mutations(path, **remedy)) == {"a": ["x"], "b": ["y"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,TP53,KRAS\nP1,1,0\nP2,-1,-2\n", "P2 has -1 for TP53.*copy number"),
        ("id,TP53,KRAS\nP1,1,0\nP1,0,1\n", "conflicting duplicates: the sample P1"),
        ("sample,gene\nP1,TP53\n,KRAS\n", "1 rows have no id.*sample: sample"),
        ("TCGA-AA-0001-11,TP53\n", "Every sample is a normal"),
        (MAF, "no calls"),
        ("Sample,Func.refGene,Gene.refGene,ExonicFunc.refGene\n", "no calls"),
    ],
)
def test_faults_are_named(write, text, message):
    with pytest.raises(st.InputError, match=message):
        st.read_mutations(write("m.csv", text))
