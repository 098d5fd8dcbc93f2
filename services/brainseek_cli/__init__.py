"""The command line, and the supervisor behind `brainseek up`."""
