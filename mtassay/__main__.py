"""The `mtassay` command, as `python -m mtassay`."""

from mtassay.cli.main import main

main()
