data: {cohort: colon}
