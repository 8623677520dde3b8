"""How each stored result was made, and whether it still holds."""
