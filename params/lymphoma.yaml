data: {cohort: lymphoma}
