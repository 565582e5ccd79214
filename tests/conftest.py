import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
# `tox -e search` chooses this one, with pytest's --hypothesis-profile.
settings.register_profile(
    "search", max_examples=2500, derandomize=False, database=None, deadline=None, print_blob=True
)
if settings.get_current_profile_name() != "search":
    settings.load_profile("seeded")

# Otherwise each failure that a test provokes would be printed as an annotation too.
os.environ.pop("GITHUB_ACTIONS", None)

ROOT = Path(__file__).parent.parent
os.environ["XDG_CACHE_HOME"] = str(ROOT / ".pytest_cache")


@pytest.fixture(scope="session")
def datasets():
    """The folder of outside data: the house prices and NIST's regressions."""
    folder = Path(os.environ.get("LINREG_DATASETS", ROOT.parent / "shared" / "datasets"))
    if not folder.is_dir():
        if "LINREG_DATASETS" in os.environ:
            pytest.fail(f"LINREG_DATASETS names no folder: {folder}")
        pytest.skip("the outside data sets are absent; set LINREG_DATASETS to their folder")
    return folder
