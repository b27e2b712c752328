"""The web page: a view of the runs' events, and a client of their owners."""
