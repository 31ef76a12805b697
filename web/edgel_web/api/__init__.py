"""The REST API, one file for each kind of thing. The page does everything through it."""
