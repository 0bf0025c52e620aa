"""How is an index looked after? Explaining, changing, reporting, deploying and keeping alive.

Each module stands alone, and most serve the command of the same name.
"""
