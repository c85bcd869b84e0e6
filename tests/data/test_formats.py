"""A known cohort, written in each named format with its usual quirks, reads back equal."""

import shutil
import tarfile
import tempfile
import zipfile
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

import stratalyst as st
from stratalyst.data.limits import LIMITS

pytestmark = pytest.mark.filterwarnings("ignore:Genes that not every panel:UserWarning")
seeds = some.integers(0, 2**32 - 1)
briefly = settings(max_examples=5)
GENES = ["TP53", "KRAS", "EGFR", "PTEN", "APC", "NF1", "RB1", "C1QA"]


def save(table, path, above="", **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(above + table.to_csv(**{"sep": "\t", "index": False} | options))
    return path


def packed(folder, ending):
    return Path(shutil.make_archive(str(folder), ending, folder.parent, folder.name))


def known_mutations(rng):
    patients = [f"TCGA-ZZ-{n:04}" for n in range(rng.integers(6, 12))]
    truth = pd.DataFrame(rng.random((len(patients), len(GENES))) < 0.3, patients, GENES)
    truth.iloc[0], truth.iloc[1] = True, False
    return truth.astype(np.int8)


def calls_of(truth, rng, counted, other):
    """The true calls, and for every patient one of each of the ``other`` kinds, in any order."""
    rows = [(p, g, rng.choice(counted)) for (p, g), is_mutated in truth.stack().items() if is_mutated]
    rows += [(patient, rng.choice(GENES), kind) for patient in truth.index for kind in other]
    return pd.DataFrame(rows, columns=["patient", "gene", "kind"]).sample(frac=1, random_state=rng)


def as_maf(truth, rng):
    quirks = {
        "Silent": {"Variant_Classification": "Silent"},
        "germline": {"Mutation_Status": "Germline"},
        "edited": {"Mutation_Status": "Post-transcriptional modification"},
        "refuted": {"Validation_Status": "Invalid"},
        "artefact": {"FILTER": "wga,oxog"},
    }
    usual = {"Mutation_Status": "Somatic", "Validation_Status": "Untested"}
    return pd.DataFrame(
        {
            "Hugo_Symbol": gene,
            "Variant_Classification": "Splice_Site",
            "Tumor_Sample_Barcode": f"{patient}-01A",
        }
        | usual
        | {"FILTER": rng.choice(["PASS", "wga", "."])}
        | quirks.get(kind, {})
        for patient, gene, kind in calls_of(truth, rng, ["true"], quirks).to_numpy()
    )


def maf(truth, rng, folder):
    return save(as_maf(truth, rng), folder / "calls.maf", "#version 2.4\n")


def vcf2maf_folder(truth, rng, folder):
    for sample, own in as_maf(truth, rng).groupby("Tumor_Sample_Barcode"):
        save(own.assign(Tumor_Sample_Barcode="TUMOR"), folder / "mafs" / f"{sample}.vep.maf")
    return folder / "mafs"


def gdc_download(truth, rng, folder):
    for n, (_, own) in enumerate(as_maf(truth, rng).groupby("Tumor_Sample_Barcode")):
        save(own, folder / f"gdc/uuid-{n}/{n}.masked.maf", "#version gdc-1.0.0\n")
    (folder / "gdc/MANIFEST.txt").write_text("id\tfilename\n")
    return packed(folder / "gdc", "gztar")


def cbioportal(truth, rng, folder):
    """The quiet patient has no row in the MAF, one more was never sequenced, and one panel has a further gene."""
    study, calls = folder / "study", as_maf(truth, rng)
    samples = pd.DataFrame({"PATIENT_ID": [*truth.index, "never"]}).assign(
        SAMPLE_ID=lambda t: "s" + t.index.astype(str)
    )
    calls["Tumor_Sample_Barcode"] = calls["Tumor_Sample_Barcode"].str[:12].map(dict(samples.to_numpy()))
    further = calls[:1].assign(Hugo_Symbol="MYC", Tumor_Sample_Barcode="s0", FILTER="PASS")
    further = further.assign(Variant_Classification="In_Frame_Del", Mutation_Status="", Validation_Status="")
    save(pd.concat([calls[calls["Tumor_Sample_Barcode"] != "s1"], further]), study / "ours.txt")
    (study / "meta_mutations.txt").write_text(
        "datatype: MAF\nstable_id: mutations\ndata_filename: ours.txt\n"
    )
    save(samples, study / "data_clinical_sample.txt", "#Patient\tSample\n#a\tb\n#STRING\tSTRING\n#1\t1\n")
    panels = ["big", *rng.choice(["big", "small", "NA"], len(truth) - 4), "small", "small", "small", "NA"]
    save(samples[["SAMPLE_ID"]].assign(mutations=panels), study / "data_gene_panel_matrix.txt")
    for name, genes in {"small": GENES, "big": [*GENES, "MYC"]}.items():
        (study / f"data_gene_panel_{name}.txt").write_text(
            f"stable_id: {name}\ngene_list: " + "\t".join(genes)
        )
    (study / "case_lists").mkdir()
    listed = "\t".join(samples["SAMPLE_ID"][:-1])
    (study / "case_lists/with_calls.txt").write_text(f"stable_id: ours_sequenced\ncase_list_ids: {listed}\n")
    return packed(study, "zip")


def xena(truth, rng, folder):
    calls = calls_of(
        truth, rng, ["stop_gained", "missense_variant;splice_region_variant"], ["intron_variant"]
    )
    table = pd.DataFrame(
        {"sample": calls["patient"] + "-01A", "gene": calls["gene"], "effect": calls["kind"]}
    )
    table["Tumor_Sample_Barcode"] = table["sample"] + "-11D"
    table.loc[calls["patient"] == truth.index[1], ["gene", "effect", "Tumor_Sample_Barcode"]] = ""
    return save(table, folder / "xena.tsv")


def icgc(truth, rng, folder):
    calls = calls_of(truth, rng, ["missense_variant", "frameshift_variant"], ["intron_variant"])
    table = calls.set_axis(["icgc_donor_id", "gene_affected", "consequence_type"], axis=1)
    return save(table.assign(mutation_type="single base substitution"), folder / "ssm.tsv")


def annovar(truth, rng, folder):
    kinds = {
        "exonic": "nonsynonymous SNV",
        "splicing": ".",
        "exonic;splicing": "synonymous SNV",
        "ncRNA_splicing": ".",
        "intergenic": ".",
    }
    calls, model = calls_of(truth, rng, [*kinds][:2], [*kinds][2:]), rng.choice(["refGene", "knownGene"])
    genes = [rng.choice([g, f"{g};{g}", f"{g}(NM_1:exon2:c.1+1G>A,NM_2:exon3)"]) for g in calls["gene"]]
    columns = {"Func": calls["kind"], "Gene": genes, "ExonicFunc": calls["kind"].map(kinds)}
    for patient, own in pd.DataFrame(columns).add_suffix(f".{model}").groupby(calls["patient"]):
        save(own, folder / "annovar" / f"{patient}.hg38_multianno.csv", sep=",")
    return folder / "annovar"


def oncomatrix(truth, rng, folder):
    words = np.where(truth, rng.choice(["Missense_Mutation", "Multi_Hit"], truth.shape), "")
    table = pd.DataFrame(words, truth.index.str.replace("-", "."), GENES).T
    table.iloc[:, 1] = "0"
    return save(table, folder / "onco_matrix.txt", index=True, index_label=False)


def oncoprint(truth, rng, folder):
    words = np.where(
        truth, rng.choice(["MUT;", "V600E"], truth.shape), rng.choice(["WT", "AMP;"], truth.shape)
    )
    return save(pd.DataFrame(words, truth.index.rename("Case ID"), GENES), folder / "print.txt", index=True)


def counts_from_r(truth, rng, folder):
    table = (truth * rng.choice([1, 1, 2], truth.shape)).T.reset_index(names="Hugo_Symbol")
    table.index = np.sort(rng.choice(9000, len(table), replace=False)) + 1
    return save(table, folder / "counts.csv", sep=",", index=True, quoting=2)


@pytest.mark.parametrize(
    "write",
    [
        maf,
        vcf2maf_folder,
        gdc_download,
        cbioportal,
        xena,
        icgc,
        annovar,
        oncomatrix,
        oncoprint,
        counts_from_r,
    ],
)
@briefly
@given(seed=seeds)
def test_mutations(tmp_path_factory, write, seed):
    truth = known_mutations(rng := np.random.default_rng(seed))
    read = st.read_mutations(write(truth, rng, tmp_path_factory.mktemp("calls")))
    pd.testing.assert_frame_equal(read, truth, check_like=True)


def known_outcomes(rng):
    n = rng.integers(12, 20)
    columns = {"time": rng.integers(400, 4000, n).astype(float), "event": np.arange(n) % 3 == 0}
    return pd.DataFrame(columns, pd.Index([f"TCGA-ZZ-{n:04}" for n in range(n)], name="patient"))


def status_and_days(truth):
    days = truth["time"].astype(int).astype(str)
    return (
        truth["event"].map({True: "Dead", False: "Alive"}),
        days.where(truth["event"]),
        days.mask(truth["event"]),
    )


def gdc_export(truth, rng, folder):
    status, died, seen = status_and_days(truth)
    ids = {"cases.case_id": "uuid-" + truth.index.str[-4:], "cases.submitter_id": truth.index}
    primary = pd.DataFrame(ids | {"demographic.vital_status": status, "demographic.days_to_death": died})
    primary["diagnoses.submitter_id"] = truth.index + "_diagnosis"
    primary["diagnoses.days_to_last_follow_up"] = rng.choice(["-7", "100.0", "'--"], len(truth))
    earlier = primary.assign(**{"diagnoses.diagnosis_is_primary_disease": "false"})
    save(pd.concat([earlier, primary, primary]), folder / "export/clinical.tsv", na_rep="'--")
    visits = [pd.DataFrame(ids | {"follow_ups.days_to_follow_up": days}) for days in (seen, "90", "'--")]
    save(pd.concat(visits), folder / "export/follow_up.tsv", na_rep="'--")
    return packed(folder / "export", "gztar")


def biotab(truth, rng, folder):
    table = pd.concat(status_and_days(truth), axis=1).reset_index()
    above = "bcr_patient_barcode\tvital_status\tdeath_days_to\tlast_contact_days_to\n"
    above += "bcr_patient_barcode\tvital_status\tdays_to_death\tdays_to_last_followup\n" + "\t".join(
        ["CDE_ID:5"] * 4
    )
    return save(table, folder / "biotab.txt", above + "\n", header=False, na_rep="[Not Available]")


def cbioportal_patients(truth, rng, folder):
    status = truth["event"].map({True: "1:DECEASED", False: "0:LIVING"})
    table = pd.DataFrame({"OS_STATUS": status, "OS_MONTHS": truth["time"] * 12 / 365.25}).reset_index(
        names="PATIENT_ID"
    )
    return save(table, folder / "data_clinical_patient.txt", "#Patient\tStatus\tSurvival (Months)\n").parent


def xena_survival(truth, rng, folder):
    table = pd.DataFrame({"OS": truth["event"].astype(int), "OS.time": truth["time"]}).reset_index(
        names="_PATIENT"
    )
    samples = [table.assign(sample=table["_PATIENT"] + kind) for kind in ("-01", "-11")]
    return save(pd.concat(samples)[["sample", *table]], folder / "survival.tsv")


def visits(truth, rng, folder):
    earlier = truth.assign(time=truth["time"] - rng.integers(1, 300, len(truth)), event=False)
    table = pd.concat([truth, earlier]).sample(frac=1, random_state=rng)
    words = np.where(
        table["event"], rng.choice(["Dead of disease", "DOC"]), rng.choice(["NED", "Alive with disease"])
    )
    return save(table.assign(event=words), folder / "visits.csv", sep=",", index=True)


def dates(truth, rng, folder):
    start = pd.Timestamp("2001-01-13") + pd.to_timedelta(np.arange(len(truth)) * 37, "D")
    end = pd.Series(start + pd.to_timedelta(truth["time"].to_numpy(), "D"), truth.index)
    table = pd.DataFrame(
        {"Date of diagnosis": start, "Date of death": end.where(truth["event"])}, truth.index
    )
    table["Last contact"] = end.mask(truth["event"], start.to_series(truth.index))
    form = str(rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "workbook"]))
    if form == "workbook":
        table.to_excel(folder / "dates.xlsx")
        return folder / "dates.xlsx"
    return save(table, folder / "dates.csv", sep=",", index=True, date_format=form)


def filtered_in_r(truth, rng, folder):
    table = truth.astype(int).reset_index(names="code")
    table.index = np.sort(rng.choice(900, len(table), replace=False)) + 1
    return save(table, folder / "r.csv", sep=",", index=True, quoting=2)


@pytest.mark.parametrize(
    "write", [gdc_export, biotab, cbioportal_patients, xena_survival, visits, dates, filtered_in_r]
)
@settings(max_examples=8)
@given(seed=seeds)
def test_outcomes(tmp_path_factory, write, seed):
    truth = known_outcomes(rng := np.random.default_rng(seed))
    read = st.read_survival(write(truth, rng, tmp_path_factory.mktemp("outcomes")))
    pd.testing.assert_frame_equal(read[["time", "event"]], truth, check_like=True)


def known_counts(rng):
    """Genes by samples. The second class is sequenced three times as deeply, and differs in nothing else."""
    means = np.outer(rng.lognormal(4, 1.2, 60), [1, 1, 1, 3, 3, 3])
    return pd.DataFrame(
        rng.poisson(means), [f"ENSG{n:011}.2" for n in range(60)], [f"{n}-T" for n in range(6)]
    )


def with_tallies(counts, names):
    return pd.concat([counts, pd.DataFrame(9000, names, counts.columns)]).rename_axis("gene_id")


STAR_TALLIES = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"]


def gdc_star(counts, folder):
    table = with_tallies(counts, STAR_TALLIES).loc[[*STAR_TALLIES, *counts.index]]
    for sample, own in table.items():
        columns = {
            "gene_name": own.index.str[-5:],
            "gene_type": "protein_coding",
            "unstranded": own,
            "stranded_first": 1,
        }
        path = folder / f"gdc/uuid-{sample}/{sample}.rna_seq.augmented_star_gene_counts.tsv"
        save(pd.DataFrame(columns), path, "# gene-model: GENCODE v36\n", index=True)
    return packed(folder / "gdc", "gztar")


def plain_star(counts, folder):
    for sample, own in with_tallies(counts, STAR_TALLIES).loc[[*STAR_TALLIES, *counts.index]].items():
        save(
            own.to_frame().assign(a=1, b=2),
            folder / f"star/{sample}/ReadsPerGene.out.tab",
            index=True,
            header=False,
        )
    return folder / "star"


def htseq_folder(counts, folder):
    for sample, own in with_tallies(counts, ["__no_feature", "__too_low_aQual"]).items():
        save(own, folder / f"htseq/{sample}.htseq.counts", index=True, header=False)
    return folder / "htseq"


def htseq_joined_in_r(counts, folder):
    table = with_tallies(counts, ["__no_feature", "__other"]).rename(
        columns=lambda name: "X" + name.replace("-", ".")
    )
    return save(table, folder / "counts.tsv", index=True)


def feature_counts(counts, folder):
    places = pd.DataFrame(
        {"Chr": "1;1", "Start": "5;90", "End": "50;99", "Strand": "+;+", "Length": 56}, counts.index
    )
    table = places.join(counts.rename(columns="/data/{}.sorted.bam".format)).rename_axis("Geneid")
    return save(
        table, folder / "counts.txt", '# Program:featureCounts v2; Command:"featureCounts" "-a"\n', index=True
    )


def xena_logged(counts, folder):
    table = np.log2(with_tallies(counts, ["__no_feature"]) + 1).rename_axis("Ensembl_ID")
    return save(table, folder / "xena.tsv", index=True, float_format="%.6f")


@pytest.mark.parametrize(
    "write", [gdc_star, plain_star, htseq_folder, htseq_joined_in_r, feature_counts, xena_logged]
)
@briefly
@given(seed=seeds)
def test_counts_are_corrected_for_depth(tmp_path_factory, write, seed):
    counts = known_counts(np.random.default_rng(seed))
    labels = pd.Series(list("aaabbb"), counts.columns)
    cohort = st.load_cohort(expression=write(counts, tmp_path_factory.mktemp("counts")), labels=labels[::-1])
    assert list(cohort.labels) == list(labels) and list(cohort.expression) == list(counts.index)
    np.testing.assert_allclose(cohort.expression, np.log2(1e6 * counts / counts.sum() + 1).T, atol=1e-4)


def geo(logs, labels, folder):
    def line(name, cells):
        return "\t".join([name, *(f'"{cell}"' for cell in cells)]) + "\n"

    above = line("!Series_title", ["A study"]) + line("!Sample_characteristics_ch1", "group: " + labels)
    above += line("!Sample_characteristics_ch2", ["group: pool"] * 6) + "!series_matrix_table_begin\n"
    path = save((2**logs - 1).T.rename_axis("ID_REF"), folder / "geo.txt", above, index=True, quoting=2)
    path.write_text(path.read_text() + "!series_matrix_table_end\n")
    return path


def gct(logs, labels, folder):
    names = list(dict.fromkeys(labels))
    (folder / "set.cls").write_text(
        f"6 2 1\n# {' '.join(names)}\n{' '.join(str(names.index(n)) for n in labels)}\n"
    )
    table = logs.T.reset_index(names="Name")
    table.insert(1, "Description", "na")
    return save(table, folder / "set.gct", "#1.2\n60\t6\n")


@pytest.mark.parametrize("write", [geo, gct])
@briefly
@given(seed=seeds)
def test_arrays(tmp_path_factory, write, seed):
    rng, samples = np.random.default_rng(seed), [f"GSM{n}" for n in range(6)]
    logs = pd.DataFrame(rng.normal(np.linspace(5, 12, 60), 0.5, (6, 60)), samples).add_suffix("_at")
    labels = pd.Series(rng.permutation(list("aaabbb")), samples)
    cohort = st.load_cohort(expression=write(logs, labels, tmp_path_factory.mktemp("arrays")))
    pd.testing.assert_frame_equal(cohort.expression, logs)
    assert cohort.labels.to_dict() == labels.to_dict()


def string(edges, folder):
    links = pd.concat([edges.assign(s=900), pd.DataFrame({"a": ["TP53"], "b": ["MYC"], "s": 400})])
    links[["a", "b"]] = "9606.ENSP" + links[["a", "b"]]
    names = pd.Series([*GENES, "MYC"], name="preferred_name")
    save(
        names.set_axis(("9606.ENSP" + names).rename("#string_protein_id")),
        folder / "9606.protein.info.txt",
        index=True,
    )
    links.columns = ["protein1", "protein2", "combined_score"]
    return save(links, folder / "9606.protein.links.txt", sep=" ")


def biogrid(edges, folder):
    table = pd.concat([edges.assign(c=9606), pd.DataFrame({"a": ["TP53"], "b": ["Myc"], "c": 10090})])
    table.columns = [
        "Official Symbol Interactor A",
        "Official Symbol Interactor B",
        "Organism ID Interactor B",
    ]
    table.insert(0, "#BioGRID Interaction ID", range(len(table)))
    save(table.assign(**{"Organism ID Interactor A": 9606, "Score": 0}), folder / "grid/BIOGRID.tab3.txt")
    return packed(folder / "grid", "zip")


def sif(edges, folder):
    lines = edges.groupby("a")["b"].agg(" ".join)
    (folder / "net.sif").write_text("".join(f"{gene} pp {partners}\n" for gene, partners in lines.items()))
    return folder / "net.sif"


def extended_sif(edges, folder):
    table = pd.concat([edges, pd.DataFrame({"a": ["TP53"], "b": ["CHEBI:15377"]})]).add_prefix("PARTICIPANT_")
    table.insert(1, "INTERACTION_TYPE", "interacts-with")
    path = save(table.rename(columns=str.upper).assign(INTERACTION_PUBMED_ID="12;34"), folder / "all.sif")
    nodes = "\nPARTICIPANT\tPARTICIPANT_TYPE\tPARTICIPANT_NAME\nTP53\tProteinReference\tP53_HUMAN\n"
    path.write_text(path.read_text() + nodes)
    return path


def edges_from_r(edges, folder):
    return save(edges.add_prefix("side_").set_axis(edges.index + 1), folder / "net.csv", sep=",", index=True)


@pytest.mark.parametrize("write", [string, biogrid, sif, extended_sif, edges_from_r])
@briefly
@given(seed=seeds)
def test_networks(tmp_path_factory, write, seed):
    truth = nx.relabel_nodes(nx.gnm_random_graph(len(GENES), 14, seed), dict(enumerate(GENES)))
    read = st.read_network(write(nx.to_pandas_edgelist(truth, "a", "b"), tmp_path_factory.mktemp("network")))
    assert read.edges == truth.edges


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    (tmp_path / "scratch").mkdir()
    return tmp_path / "scratch"


def test_an_archive_writes_only_plain_files_in_a_scratch_folder_that_goes(write, tmp_path, scratch):
    calls = write("calls.txt", "P1,TP53\n")
    with tarfile.open(tmp_path / "linked.tar", "w") as tar:
        tar.add(calls, "study/calls.txt")
        link = tarfile.TarInfo("study/link.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(write("private.txt", "P2,KRAS\n"))
        tar.addfile(link)
    assert list(st.read_mutations(tmp_path / "linked.tar").index) == ["P1"]
    with tarfile.open(tmp_path / "climbing.tar", "w") as tar:
        tar.add(calls, "../../../escaped.txt")
    with pytest.raises(st.InputError, match="cannot be unpacked"):
        st.read_mutations(tmp_path / "climbing.tar")
    with zipfile.ZipFile(tmp_path / "climbing.zip", "w") as zipped:
        zipped.writestr("../../../escaped.txt", "P1,TP53\n")
    st.read_mutations(tmp_path / "climbing.zip")
    assert not list(scratch.iterdir()) and not list(tmp_path.rglob("escaped.txt"))


def test_a_large_or_damaged_archive_is_refused_under_its_own_name(write, tmp_path, scratch, monkeypatch):
    write("study/a.txt", "P1,TP53\n" * 99)
    write("study/b.txt", "gene,P1,P2\nTP53,0,1\n")
    path = packed(tmp_path / "study", "gztar")
    with pytest.raises(st.InputError, match=r"study\.tar\.gz/study/b\.txt has no columns") as refusal:
        st.read_mutations(path)
    assert str(scratch) not in str(refusal.value)
    with pytest.raises(st.InputError, match="cannot be unpacked"):
        st.read_mutations(write("cut.tgz", path.read_bytes()[:90]))
    monkeypatch.setitem(LIMITS, "bytes in an archive", 100)
    with pytest.raises(st.InputError, match="over the limit of 100 bytes in an archive"):
        st.read_mutations(path)
