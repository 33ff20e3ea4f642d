import os

# NumPy's BLAS and the one that Rensha loads take turns, and the idle one must not spin on the cores.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
