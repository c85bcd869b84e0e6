data: {cohort: srbct}
