# The order of a report, as that of a paper's results. Each section lists the names under which the notebooks save
# their results, with a title for any table or figure. A result of another name goes under `further`.
opening:
  Who was studied: {who: ""}
  What was found: {found: "", overview: The subtypes}
  How far to trust it: {trust: "", reference_study: "", main_figure: The main findings}

results:
  The cohort:
    covariates: ""
    cohort: The cohort's mutations
    classes: The classes
  What marks each subtype:
    lowered: ""
    oncoplot: Mutations by subtype
    marker_heat_map: Expression by subtype
    characteristics: Patients' characteristics
    known: ""
    reference: ""
    known_classes: Known classes
    no_markers: ""
    planted: ""
    markers: Marker genes
    no_pathways: ""
    pathways: Pathways
  The signature:
    signature: The signature's genes
    signature_heat_map: The signature in each sample
    no_gene_sets: ""
    gene_sets: Gene sets
  The evidence:
    verdict: ""
    held_out_survival: Survival of held-out patients
    held_out_concordance: The methods compared
    rivals: The methods compared
    controls: Controls
    shuffled_labels: Real against shuffled labels
    runs: The runs side by side
  What the subtypes add to the clinical picture:
    cox: Adjusted hazard ratios
    added_concordance: With and without the subtype
  Would another study find the same genes?:
    study: ""
    signature_size: Lists of each size
    method_comparison: The selectors compared
    methods: The selectors compared
  A second cohort:
    independent: ""
    independent_survival: Survival in the second cohort
    independent_concordance: Concordance in the second cohort
    independent_markers: Markers in the second cohort
    independent_genes: The signature's genes in the second cohort
  Genes that follow survival:
    prognostic: ""
    prognostic_genes: Prognostic genes

further: Further results

appendix:
  How the files were read:
    account: The cohort as read
    independent_account: The second cohort as read
    reference_account: The reference study as read
  Checks of the method:
    validation: Each method in validation
    survival: Survival in the whole cohort
    consensus: How stable network-based stratification is
    choice_of_k: The number of subtypes
    sensitivity: The ensembles' settings
  Checks of the synthetic patients that catalysis uses:
    wgan_training: Training the generator
    wgan_fidelity: Synthetic profiles against patients
    fidelity: Synthetic profiles against patients
    candidates: The candidates
    screening: Screening the candidates
    search: Sets of catalysts
    catalysts: Clustering with the catalysts
    contingency: Whom the catalysts moved
    scm: The survival curve measure

# Those that a report uses are explained at its end.
terms:
  adjusted Rand index: "Agreement between two ways of grouping the same patients: 1 for the same groups, and 0 for chance."
  AUC: "Area under the ROC curve: the chance that two samples of different classes are ranked the right way round."
  baseline: Catalysis without any catalysts, against which their effect is measured.
  burden: The number of mutated genes in a tumour.
  catalysis: "Catalysis Clustering (Andreeva et al. 2020): synthetic patients, the catalysts, are added to move the boundaries between subtypes, and are then removed."
  CLA: "Complete linear aggregation: SVM-RFE is repeated on resampled patients, and its ranks are summed."
  concordance: "The share of pairs of patients whom a method puts in the right order of survival: 0.5 is chance, and 1 is perfect."
  Cox: The usual regression model of survival. It gives hazard ratios.
  CWA: "Complete weighted aggregation: as CLA, with more weight for the repeats that classify well."
  DFI: Disease-free interval.
  DFS: Disease-free survival.
  DSS: Disease-specific survival.
  EFS: Event-free survival.
  ER: Oestrogen receptor.
  fold: One of the parts into which the patients are divided, so that each part can be held out in turn.
  GAN: Generative adversarial network, which draws synthetic patients.
  guided clustering: The default method. It groups tumours by their genes, and also by their risk score, which counts for more the better it predicts survival.
  hazard ratio: How many times as fast events occur in a group as in its reference group.
  held-out: Judged on patients who had no part in building the model, as new patients would be.
  in-sample: Judged on the same patients that built the model, which flatters it.
  IQR: Interquartile range.
  Jaccard index: The share of two sets' members that are in both.
  k-means: A standard way to form groups of similar patients.
  Kuncheva index: "The overlap of two gene lists beyond chance: 1 for the same list, and 0 for unrelated ones."
  Lasso-Cox: A Cox model that keeps only a few of many genes.
  MAF: Mutation annotation format, a table with a row for each mutation.
  MC3: Multi-Center Mutation Calling in Multiple Cancers, a set of mutation calls for TCGA.
  MSK-MET: Memorial Sloan Kettering's study of metastatic events and tropisms.
  NBS: Network-based stratification (Hofree et al. 2013), which groups tumours whose mutations lie close together in a gene network. It never sees outcomes.
  NCBI: National Center for Biotechnology Information, which keeps the table of gene names.
  OS: Overall survival.
  permutation: A repeat of the analysis with the outcomes shuffled among the patients. It shows what chance alone gives.
  PFI: Progression-free interval.
  PFS: Progression-free survival.
  principal component: One of a few axes that sum up how many genes vary together.
  q-value: The share of false findings to expect among the genes that are at least this significant.
  RFS: Relapse-free survival.
  risk score: A number for each patient, higher being worse. It is a weighted sum of the tumour's genes, with weights learnt from survival.
  ROC: Receiver operating characteristic, the curve of sensitivity against the rate of false positives.
  SCAN-B: Sweden Cancerome Analysis Network, Breast.
  Schoenfeld residuals: A check that a hazard ratio stays the same over time.
  SCM: "Survival curve measure: the mean angle between a survival curve and the diagonal, in degrees."
  SD: Standard deviation.
  StableSelector: The default ranking of genes, by the size of their difference between the classes.
  SVM: Support vector machine, a linear classifier.
  SVM-RFE: Recursive feature elimination with a support vector machine, which drops the least useful genes round by round.
  TCGA: The Cancer Genome Atlas.
  TCGA-CDR: The Cancer Genome Atlas's clinical data resource.
  WGAN: Wasserstein generative adversarial network, which draws synthetic patients.
