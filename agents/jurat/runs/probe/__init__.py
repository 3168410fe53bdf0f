"""`jurat probe`: tests judges with no labels, on cases whose direction is known."""
