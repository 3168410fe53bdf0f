"""What a review reads: files as numbered passages."""
