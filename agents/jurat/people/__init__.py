"""What people do with finished reviews: the queue, decisions and blind labels."""
