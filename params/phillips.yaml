# Glioma grade, tested on a second study.
data: {cohort: phillips}
independent: {cohort: freije}
