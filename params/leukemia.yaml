data: {cohort: leukemia}
