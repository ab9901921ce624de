import pytest

from released import cases


@pytest.fixture(scope="session")
def furnished(tmp_path_factory, client):
    folder = tmp_path_factory.mktemp("released")
    cases.furnish(folder, client)
    return folder


@pytest.fixture
def in_folder(furnished):
    """The test runs among the cases' files, with a folder of stores that no other test uses."""
    with cases.inside(furnished):
        yield
