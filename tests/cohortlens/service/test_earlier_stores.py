import pytest

from tests.stores.contents import STORES, assert_whole, unpack


@pytest.mark.parametrize("stored", STORES, ids=lambda path: path.name)
def test_what_was_stored_opens_whole(stored, tmp_path, start):
    unpack(stored, tmp_path / "data")
    assert_whole(start(), stored)
