import numpy as np
import pytest

from sumsep_cli.tables.columns.ids import could_number_the_rows, is_text_id, numbers_the_rows

COUNT = np.arange(1.0, 61)
SHUFFLED = np.random.default_rng(0).permutation(COUNT)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, SHUFFLED) for name in ["...1", "Obs", "row.names", "_N_", "Sr. No."]),
        *((name, SHUFFLED * 977) for name in ["PatientID", "userId", "Unnamed: 0"]),
        ("...1", np.append(SHUFFLED, [5.1, 5.2, 9.1])),
    ],
)
def test_row_numbers(name, values):
    assert numbers_the_rows(name, values)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("ID_REF", SHUFFLED * 977),
        *(("PATIENTID", values) for values in (COUNT - 1, COUNT[::-1], COUNT + 10_000)),
        ("X", np.where(COUNT == 9, np.nan, COUNT)),
        ("V1", np.delete(COUNT, [3, 17, 40])),
    ],
)
def test_what_could_be_a_counter_or_a_measurement_is_in_doubt(name, values):
    assert could_number_the_rows(name, values) and not numbers_the_rows(name, values)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("built", COUNT + 1950),
        ("temperature", COUNT + 19),
        ("age", COUNT),
        ("DayOfTrial", COUNT),
        ("pressure", COUNT * 10),
        ("score", SHUFFLED),
        ("score", COUNT // 2),
        ("score", COUNT[:29]),
        ("amount_paid", SHUFFLED * 977),
        ("lipid", SHUFFLED),
        ("X", SHUFFLED * 977),
        ("index", SHUFFLED / 7),
        ("store_id", COUNT % 6),
    ],
)
def test_measurements_even_if_sorted(name, values):
    assert not numbers_the_rows(name, values)


def test_declared_categories_only_need_to_repeat():
    assert is_text_id(81, 100) and not is_text_id(80, 100) and not is_text_id(8, 8)
    assert is_text_id(100, 100, declared=True) and not is_text_id(99, 100, declared=True)
