## Paths are relative to this file. A commented key shows its default.
name: my_study
out: results
notebooks: notebooks
## Seeds everything. One seed gives one result.
# seed: 0
## Workers, at most 4,096; -1 is all cores. It changes no result.
# n_jobs: -1
## A Dask scheduler's address, to use a cluster's workers.
# scheduler: null
## A second cohort on which to test the model. It takes the keys of `data`, and inherits
## `gene_aliases`; for mutations also `genes`, `endpoint` and `variant_classes`.
# independent: null
## A larger study of the same cancer, whose patients and outcomes inform guided clustering of
## mutations. It takes the same keys as `independent`.
# catalysts_from: null

data:
  ## Replace the next line by `mutations` or `expression`, with `survival` or `labels`.
  cohort: demo

  ## A MAF or other table of calls, a folder of them, a cBioPortal study, or a matrix. Archives will
  ## do.
  # mutations: null
  ## The clinical table (CSV, TSV or xlsx), or a GDC export. A cBioPortal study has its own.
  # survival: null
  ## A table of the sequenced samples and their patients. A cBioPortal study has its own.
  # samples: null
  ## The genes of each gene panel: a file or folder in cBioPortal's form, or a table. `none` ignores
  ## panels.
  # panels: null
  ## An edge list, SIF, GraphML, STRING or BioGRID file, or a built-in network: humannet,
  ## cancer_subnetwork. By default a named cohort's own, else cancer_subnetwork.
  # network: null
  ## STRING's protein info file, if it is not beside the links file.
  # network_info: null
  ## The sets that describe subtypes or a signature: a GMT file, oncogenic, hallmark or none. By
  ## default oncogenic, and hallmark for expression.
  # gene_sets: null
  ## Keep edges of at least this score. By default 700 of 1,000 for STRING links, else every edge.
  # min_score: null
  ## The outcome: OS, PFI, DFS or another in the table.
  # endpoint: OS
  ## The id column of the survival or label table.
  # patient_column: null
  ## The survival table's column of times.
  # time_column: null
  ## The survival table's column that says who had the event.
  # status_column: null
  ## The unit of the times. By default the one in the column's name.
  # time_unit: null
  ## The date from which time runs, where the times are dates.
  # start_column: null
  ## How to read a date such as 01/02/2020.
  # date_order: null
  ## The status codes that mean an event; the others mean censored.
  # event_values: null
  ## The mutation table's column of sample or patient ids.
  # sample_column: null
  ## The mutation table's column of genes.
  # gene_column: null
  ## The mutation table's column of variant classes.
  # class_column: null
  ## The variant classes that count as mutations: `non_silent` (the default), `all`, or class names.
  # variant_classes: null
  ## Words under FILTER that pass, beside PASS; or `all`.
  # filters: null
  ## Read a matrix's missing values as 0. Otherwise those patients, if few, are left out.
  # missing_as_unmutated: false
  ## Match Entrez ids and old symbols by NCBI's table: true insists, false never does. By default it
  ## is used, and if it cannot be fetched the account says so.
  # gene_aliases: null
  ## An expression matrix (CSV, TSV, xlsx, GCT or a GEO series matrix), or a folder of read counts.
  # expression: null
  ## A table of samples and classes, or a CLS file. GEO files have their own.
  # labels: null
  ## What to find in expression. By default subtypes if `survival` or `nbs` is given, and else a
  ## signature.
  # analysis: null
  ## The column, or GEO characteristic, that holds the classes.
  # label_column: null
  ## The column that names each sample's patient, to keep a patient's together.
  # groups: null
  ## A column of batches whose name does not say so.
  # batch_column: null
  ## A table of probes and their gene symbols, such as a GEO platform.
  # annotation: null
  ## The annotation table's column of symbols.
  # symbol_column: null
  ## log2(x + 1), log2(counts per million + 1), x less the sample's mean, or none. By default the
  ## format's.
  # transform: null
  ## log_cpm keeps genes that reach this in a tenth of the samples.
  # min_cpm: 1.0
  ## Keep the patients with one of the listed values in each clinical column.
  # keep: {}
  ## Restrict the cohort to these genes: a list, or a file with one a line.
  # genes: null
  ## Which way round a matrix is, if its names do not show it.
  # orientation: null
  ## The decimal mark, where a number like 1,234 could be read two ways.
  # decimal: null
  ## The sheet to read from each workbook. By default the first with a table.
  # sheets: {}

wgan:
  ## `compact` trains in seconds; `paper` and `paper_lung` take hours on a CPU.
  # preset: compact
  ## Generator steps. By default 300, or the paper's 25,000. At most 1,000,000.
  # n_steps: null
  ## `cpu`, `cuda`, or `auto` for CUDA if present.
  # device: auto
  ## Candidates drawn. At most 20,000.
  # n_samples: 1000

nbs:
  ## Subtypes, k, of mutations or of expression. Colours repeat beyond 10. At most 20.
  # n_clusters: 4
  ## Factorisations in the consensus. At most 100,000.
  # n_rounds: 300
  ## How far a mutation spreads over the network.
  # alpha: 0.7
  ## λ, the pull between neighbouring genes.
  # penalty: 200.0
  ## Genes, itself counted, to which the penalty ties a gene. At most 1,000.
  # n_neighbors: 11
  ## The share of patients and genes in a round.
  # subsample: 0.8
  ## Steps of a factorisation, each worth five plain ones. At most 10,000.
  # n_iter: 50
  ## NBS and catalysis cluster a sample of this size, and assign the rest. By default 5,000, or
  ## 1,000 where they are only rivals. At most 20,000.
  # max_patients: null

catalysis:
  ## The subtypes delivered: `risk` is guided clustering, `scm` and `logrank` are the paper's
  ## catalysis, and `none` is NBS.
  # metric: risk
  ## In screening, the share of its size a subtype keeps.
  # size_floor: 0.8
  ## Days of follow-up for the choice and the SCM.
  # horizon: null

validation:
  ## By default it runs, except under the paper's presets.
  # enabled: null
  ## Cross-validation folds. At most 1,000.
  # n_folds: 5
  ## Permutations for the p-value. They stop once the answer is no. At most 100,000.
  # n_permutations: 199
  ## Also score the other methods, and simple predictors.
  # rivals: true
  ## Also vary steering, generator, screening and network.
  # controls: false

evaluation:
  ## Clinical columns to adjust for. By default age and stage.
  # covariates: null
  ## Values of k to compare by PAC and silhouette.
  # k_range: []
  ## Marker genes for each subtype. At most 50.
  # n_markers: 8

selection:
  ## The method that chooses the final signature. The study compares all four.
  # method: stable
  ## The most genes in the signature. By default cross-validation sets its size.
  # n_genes: null
  ## The same limit, as a share of all genes.
  # signature_fraction: null
  ## The false discovery rate that the signature holds.
  # fdr: 0.05
  ## Columns to adjust for, beside any batch, plate or site. `[]` adjusts for nothing.
  # covariates: null
  ## Sizes at which the methods are compared, as shares of all genes.
  # fractions: [0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5]
  ## Training sets, of 90% of the samples. At most 10,000.
  # n_subsamples: 500
  ## Bootstrap samples in an ensemble. At most 10,000.
  # n_bootstraps: 40
  ## The share of genes that an RFE round drops.
  # drop_fraction: 0.2
  ## The SVM's cost of a margin violation, or `search` for a grid search in each training set.
  # C: 1.0
  ## Shuffles of the labels, which show the level of chance. At most 10,000.
  # n_shuffles: 39
  ## Training sets for each sensitivity analysis. At most 10,000.
  # sensitivity_subsamples: 30
  ## Ensemble sizes compared in the first of them.
  # sensitivity_bootstraps: [1, 5, 10, 20, 40, 60]
  ## Shares dropped per round in the second. At 1, a single SVM ranks all genes.
  # sensitivity_drop_fractions: [0.1, 0.2, 0.5, 1.0]
