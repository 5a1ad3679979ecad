"""The ports of MMPM's image code, one for each .m file, and their argument checks."""
