# Oestrogen receptor status, tested on a second study.
data: {cohort: scanb}
independent: {cohort: vdx}
