"""What a run reads: its snapshot, the keys made of it, and what differs between two sets of inputs."""
