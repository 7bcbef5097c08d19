"""A front end in a browser: the owner's pages, and seats for guests."""
