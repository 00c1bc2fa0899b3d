"""Readers and writers. Only this package knows file layouts, null values and axis orders."""
