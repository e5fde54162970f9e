"""Put `app.py` into a wheel's package. In an editable install, link the top-level packages into `mtassay/`.

Python finds those packages through `mtassay.__path__`, which mypy, import-linter and editors do not evaluate.
"""

import sys
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

TOP_LEVEL_PACKAGES = ("db", "ingest", "pages", "queries")


class PackageLinkHook(BuildHookInterface):
    def initialize(self, version, build_data):
        if version != "editable":
            build_data["force_include"]["app.py"] = "mtassay/app.py"  # `sources` maps only directories
            return
        for name in TOP_LEVEL_PACKAGES:
            link = Path(self.root, "mtassay", name)
            if link.is_symlink() or link.is_junction():
                link.unlink()
            if sys.platform == "win32":
                from _winapi import CreateJunction  # unlike a symbolic link, it needs no privilege

                CreateJunction(str(Path(self.root, name)), str(link))
            else:
                link.symlink_to(Path("..", name))
