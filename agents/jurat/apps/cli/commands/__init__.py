"""The commands, by topic. Every module here is imported to list them, so each imports the API only when it runs."""
