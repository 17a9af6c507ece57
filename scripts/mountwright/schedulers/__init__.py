"""What Kubernetes and Slurm need to know of the lab's shares."""
