"""The things that a case can be judged on. `table.py` lists them."""
