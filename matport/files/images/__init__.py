"""Image files. The kinds that docs/superres.md lists are read exactly, and any other is refused."""

from matport.files.images.picture import Picture, Pixels, full_white
from matport.files.images.reading import SUFFIXES, is_image, read_image, require_extra

__all__ = ["SUFFIXES", "Picture", "Pixels", "full_white", "is_image", "read_image", "require_extra"]
