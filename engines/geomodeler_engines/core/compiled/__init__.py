"""Compiled kernels, kept apart so that importing the core does not load numba."""
