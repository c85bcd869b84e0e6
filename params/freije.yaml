# Glioma grade, tested on a second study.
data: {cohort: freije}
independent: {cohort: phillips}
