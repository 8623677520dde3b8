"""What an eigenmap can be made from. New features are one file here, and a line in `named`."""
