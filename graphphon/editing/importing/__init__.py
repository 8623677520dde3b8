"""From what the readers found to one commit, keeping the ids of all that has not changed."""
