"""Changes: a patch, or what differs in a git checkout."""
