"""What the applications say of themselves, through AT-SPI."""
