"""The page's clients, with a browser and without."""
