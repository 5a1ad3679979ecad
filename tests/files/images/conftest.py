"""The fixture that the tests of image files share."""

import pytest

from matport.files.images import read_image


@pytest.fixture
def read(tmp_path):
    """Read these bytes from a file whose name says nothing true about them."""

    def read(data):
        (tmp_path / "image.gif").write_bytes(data)
        return read_image(tmp_path / "image.gif")

    return read
