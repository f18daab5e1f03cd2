"""Benchmarks of gctrace beside its peers. `make bench` runs all, `make bench ONLY=NAME` one.

A benchmark is a file bench_NAME.py with a docstring and a function `run(lab)`, which prints its
figures. The `method` module says how they are taken; `contenders` lists what is compared.
"""
