"""Finding a stop's closure, burst and voicing onset, from its audio and its rough edges.

| Step                                                  | File         |
|-------------------------------------------------------|--------------|
| Band levels                                           | `bands`      |
| A score for each millisecond as each landmark         | `network`    |
| The likeliest landmarks, and the confidence in them   | `release`    |
| Moving them to where a laboratory would mark them     | `convention` |
"""
