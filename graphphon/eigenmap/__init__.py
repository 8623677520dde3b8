"""Talker- and word-aligned Laplacian eigenmaps, on arrays.

`smooth/` holds the default method. These files hold Reidy et al.'s:

| Step of their poster              | File         |
|-----------------------------------|--------------|
| 1–2: patterns and similarity S    | `similarity` |
| 3: the weights W                  | `weights`    |
| 4–5: Laplacian and eigenvectors   | `embedding`  |
| 6: new tokens, through the graph  | `by_lexicon` |
| not in it: new tokens, by sound   | `by_sound`   |
| not in it: W beyond memory        | `sparsified` |

`diagnostics`, `evaluation`, `agreement` and `alignment` read a fit by either method.
"""
