import os

# NumPy's BLAS and the one that Rensha loads take turns. The idle one's threads would spin on the other's cores.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
