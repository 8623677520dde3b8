"""Finding a stop's burst and voicing onset, from its audio and its rough edges.

| Step                                          | File         |
|-----------------------------------------------|--------------|
| Band levels for each millisecond              | `bands`      |
| A score for each as the burst and as voicing  | `network`    |
| The likeliest pair, and its confidence        | `release`    |
| Voicing that starts before the burst          | `prevoicing` |
"""
