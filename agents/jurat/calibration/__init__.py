"""How far a panel can be trusted, measured against people, and a fit that brings it closer to them."""
