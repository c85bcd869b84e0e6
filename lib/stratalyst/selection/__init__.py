"""SVM-RFE, its ensembles, and the stability of gene signatures."""
