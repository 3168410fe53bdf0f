"""What every layer uses: errors, files, tables and settings."""
