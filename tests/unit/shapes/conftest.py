import pytest

from brainseek.simulation import Screen, simulated_space


@pytest.fixture(scope="package")
def space():
    return simulated_space().with_rind()


@pytest.fixture(scope="package")
def screen(space):
    return Screen(space)
