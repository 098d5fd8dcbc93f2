import pytest

from brainseek.simulation import simulated_space


@pytest.fixture(scope="package")
def space():
    return simulated_space().with_rind()
