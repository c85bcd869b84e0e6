# The ovarian cohort of Andreeva et al. 2020, with that paper's screening.
data: {cohort: ovarian}
catalysis: {metric: scm}
