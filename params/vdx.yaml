# Oestrogen receptor status, tested on a second study.
data: {cohort: vdx}
independent: {cohort: scanb}
