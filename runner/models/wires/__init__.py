"""Each vendor's format for requests and replies."""
