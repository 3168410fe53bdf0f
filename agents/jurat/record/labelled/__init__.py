"""What people have judged: their verdicts, read from data sets, sheets and records, each with the text it is about."""
