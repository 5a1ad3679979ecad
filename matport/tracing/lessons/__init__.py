"""The lessons. docs/ has copies of them, and `matport lessons` makes notebooks of them."""
