"""A run from start to summary: the online and batch drivers, the budget, and where user code runs."""
