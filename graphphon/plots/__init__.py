"""Tables to pictures. Every function draws on `ax`, or on a new figure, and returns the axes."""
