"""Finding an endpoint's time and status in the tables that people have."""

import pytest

import stratalyst as st

CDR = """
bcr_patient_barcode,vital_status,death_days_to,OS,OS.time,PFI,PFI.time
A,Dead,900,1,900,1,300
B,Alive,,0,800,1,400
"""


def outcomes(frame):
    return {patient: (row["time"], row["event"]) for patient, row in frame.iterrows()}


@pytest.mark.parametrize(
    "text",
    [
        CDR,
        "id,time,event\nA,900,1\nB,800,0\n",
        "Name,Survival (days),Died?\nA,900,yes\nB,800,No\n",
        "sample,_EVENT,_TIME_TO_EVENT,_OS_IND,_OS\nA,1,900,1,900\nB,0,800,0,800\n",
        "patient,OS,status\nA,900,dead\nB,800,ALIVE\n",
        "patient,days_to_last_followup,Overall_Survival_Status\nA,900,TRUE\nB,800,FALSE\nC,-Inf,TRUE\n",
        "id,time,event\nA,900,1.0\nA,900,1\nB,800,0\nB,NA,NA\nC,--,1\nD,5,[Not Available]\n",
        "cases.submitter_id,demographic.vital_status,demographic.days_to_death,diagnoses.days_to_last_follow_up\n"
        "A,Alive,900,100\nB,Alive,'--,800\nC,Dead,'--,50\n",
        "patient,days_to_death,days_to_last_follow_up\nA,900,100\nB,,800\n",
    ],
)
def test_layouts(write, text):
    assert outcomes(st.read_survival(write("s.csv", text))) == {"A": (900, True), "B": (800, False)}


def test_the_endpoint_picks_time_and_status_together(write):
    path = write("cdr.csv", CDR)
    assert outcomes(st.read_survival(path, endpoint="pfi")) == {"A": (300, True), "B": (400, True)}
    with pytest.raises(st.InputError, match=r"DFS time.*one of OS, PFI"):
        st.read_survival(path, endpoint="DFS")
    with pytest.raises(st.InputError, match="Set `endpoint: PFI`"):
        st.read_survival(path, time_column="PFI.time")


@pytest.mark.parametrize(
    ("column", "days"), [("OS_MONTHS", 60.875), ("Overall survival in years", 730.5), ("time (weeks)", 14)]
)
def test_units(write, column, days):
    assert st.read_survival(write("s.csv", f"id,{column},status\nA,2,1\n"))["time"]["A"] == days


@pytest.mark.parametrize(
    ("text", "message", "remedy"),
    [
        (
            "id,time,status\nA,700,2\nB,1400,1\n",
            r"s\.csv, column 'status'.*'2'.*`event_values",
            {"event_values": 2},
        ),
        (
            "id,time,censored\nA,700,0\nB,1400,1\n",
            "`status_column`",
            {"status_column": "censored", "event_values": 0},
        ),
        (
            "id,time,well\nA,700,no\nB,1400,yes\n",
            "`status_column`",
            {"status_column": "well", "event_values": False},
        ),
        ("id,survival,status\nA,100,1\nB,200,0\n", "`time_unit`", {"time_unit": "weeks"}),
        (
            "id,span,status\nA,700,1\nB,1400,0\n",
            "`time_column`",
            {"time_column": "span", "time_unit": "days"},
        ),
        (
            "id,time,status,event\nA,700,0,1\nB,1400,0,0\n",
            "they differ.*`status_column`",
            {"status_column": "event"},
        ),
        ("time,event,who\n700,1,A\n1400,0,B\n", "`patient_column`", {"patient_column": "who"}),
    ],
)
def test_ambiguity_names_the_parameter_that_settles_it(write, text, message, remedy):
    path = write("s.csv", text)
    with pytest.raises(st.InputError, match=message):
        st.read_survival(path)
    assert outcomes(st.read_survival(path, **remedy)) == {"A": (700, True), "B": (1400, False)}


def test_a_column_of_censoring_is_not_taken_for_events(write):
    with pytest.raises(st.InputError, match="`event_values"):
        st.read_survival(write("s.csv", "id,time,censored\nA,700,0\nB,1400,1\n"), status_column="censored")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A,1,300\nB,0,450\n", "look like times"),
        ("A,-300,1\nB,-400,1\nC,500,0\n", "2 of the 2 patients who had the event have no usable time"),
        ("A,300,1\na,400,1\n", "conflicting duplicates: A"),
        ("A,about 3,1\n", "about 3 cannot be a patient's time"),
        ("A,300,1\n,400,1\n", "has no id"),
        ("A,300,1\nB,400,\nC,500,\nD,600,\n", "3 of the 4 patients with a time have no status"),
    ],
)
def test_faults_are_named(write, rows, message):
    with pytest.raises(st.InputError, match=message):
        st.read_survival(write("s.csv", "id,time,status\n" + rows))


def test_other_columns_are_kept_with_a_tidy_age_and_stage(write):
    text = """
        id,time,event,Diagnosis Age,clinical_stage,ajcc_pathologic_tumor_stage,centre
        A,1,1,61,Stage I,Stage IIIB,007
        B,2,0,[Not Available],IVa,[Not Available],010
        C,300,0,48,,Stage X,
    """
    survival = st.read_survival(write("s.csv", text))
    assert survival["age"].dropna().to_dict() == {"A": 61, "C": 48}
    assert survival["stage"].dropna().to_dict() == {"A": "III", "B": "IV"}
    assert survival["centre"].dropna().to_dict() == {"A": "007", "B": "010"}
