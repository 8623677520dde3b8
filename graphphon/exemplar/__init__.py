"""Wade and Möbius's landmark exemplar memory, on arrays.

| In the paper                              | File       |
|-------------------------------------------|------------|
| the settings of section 3.1               | `presets`  |
| a token as a point process at 300 Hz      | `encoding` |
| smoothing, and forgetting as more of it   | `kernels`  |
| the k highest peaks of the correlation    | `search`   |
| averaging the labels nearest to them      | `labels`   |
"""
