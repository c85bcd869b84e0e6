data: {cohort: prostate}
