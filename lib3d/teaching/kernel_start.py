"""The PYTHONSTARTUP of a learner's JupyterLab, which loads lib3d before any cell has imported it.

So even the first cell that is run can be answered by `catching_up`. It leaves no names behind.
"""

# A terminal's Python reads this file too, and so may the kernel of an environment without lib3d.
if "get_ipython" in globals() and __import__("importlib.util").util.find_spec("lib3d"):
    __import__("lib3d.teaching")
