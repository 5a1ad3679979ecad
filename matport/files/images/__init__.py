"""Image files. The kinds that docs/superres.md lists are read exactly, and any other is refused."""

from matport.files.images.picture import Picture, Pixels
from matport.files.images.reading import SUFFIXES, is_image, read_image, require_extra

__all__ = ["SUFFIXES", "Picture", "Pixels", "is_image", "read_image", "require_extra"]
