"""`python -m farkle_solver` is the `farkle` command."""

from farkle_solver.cli.main import main

if __name__ == "__main__":
    main()
