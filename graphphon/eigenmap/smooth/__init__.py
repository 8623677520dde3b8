"""The smooth eigenmap: `L γ = λ D γ`, with γ a smooth function of each token's sound.

| Step                                              | File        |
|---------------------------------------------------|-------------|
| vectors, and the talker's voice taken off them    | `sounds`    |
| principal components, and anchors among them      | `reduction` |
| edges of one word, between talkers                | `words`     |
| edges of one talker, between near neighbours      | `talkers`   |
| the two kinds balanced into W                     | `graph`     |
| the small eigenproblem on a Gaussian kernel       | `layer`     |
| layer upon layer                                  | `embedding` |
"""
