"""The command-line interface. Slow imports are deferred into the commands, so that --help starts quickly."""
