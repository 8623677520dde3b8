"""A selection as things to take elsewhere: TextGrids, audio clips, or a store of its own."""
