import pytest
from helpers import Workspace
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture(scope="session")
def default_run(tmp_path_factory):
    """The default report in all three formats. Tests must not change it."""
    made = Workspace(tmp_path_factory.mktemp("default"))
    made.run("--nbagg", "25", "50", "100", "--format", "html", "pdf", "docx")
    return made
