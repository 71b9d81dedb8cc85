folder: /
variants: {old: echo old, new: echo new}
runs: 3
