"""The method for two players: Gauss-Seidel sweeps of value iteration."""
