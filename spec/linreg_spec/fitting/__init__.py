"""A user's table in, a fitted model and advice out.

`table` reads. It takes the header from `layout` and the rows from `cells`, which parses them with
`numbers` and `split_numbers`. Then it leaves out `identifiers`, and the `summaries` that the
arithmetic in `aggregates` bears out.

`model` fits. It reduces the rows to their `moments`, runs `descent`, and judges the end against
`least_squares`. `advice` explains the result, and `article` sets it beside the article's.
"""
