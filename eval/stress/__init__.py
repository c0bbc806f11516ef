"""Nothing is lost: to a crowd of processes, to kills, or to a bad disk. The checks need Unix."""
