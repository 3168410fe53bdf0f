"""A folder of records: saving them, finding them, their histories and their logs."""
