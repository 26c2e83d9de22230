import pytest

from support import fees


@pytest.fixture
def fixed_first(started):
    """The fix came before its test, and no test has run."""
    fees.fix(started)
    started.append(fees.TESTS, fees.REGRESSION_TEST)
    return started
