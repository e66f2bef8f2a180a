import os

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Small matrices gain nothing from BLAS threads, and parallel test workers would fight over the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
