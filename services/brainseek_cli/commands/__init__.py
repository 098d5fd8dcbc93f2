"""Each module is the command of its name, as `command`. It imports what is slow only when it runs."""
