"""LibreOffice's documents, through UNO: exact where the screen shows only a part."""
