# Read by pyswarms in place of its own logging set-up. It changes nothing.
version: 1
incremental: true
