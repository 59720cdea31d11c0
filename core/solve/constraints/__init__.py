"""What the solver can be asked for. Each constraint gives residuals and their derivatives, and nothing else."""
