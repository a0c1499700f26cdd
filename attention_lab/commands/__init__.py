"""A module for each subcommand. `add_arguments(parser)` declares its flags, and `run(arguments)` gives its status."""
