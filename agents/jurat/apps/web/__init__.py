"""`jurat serve`: the queue, reports with forms, and blind labelling, in a browser."""
