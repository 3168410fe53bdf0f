"""A reader for each format. `formats.py` says which one a file needs."""
