"""Named implementations of an extension point."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from pkgutil import resolve_name

from mtassay.core.errors import InputError


class Registry[T](Mapping[str, T]):
    """An ordered mapping from a name to an implementation, which is imported on first access.

    `built_ins` maps each name to a path such as `package.module:attribute`. An installed distribution adds its own
    under the entry point group `mtassay.<group>`, and a program adds one with `register`.
    """

    def __init__(self, group: str, built_ins: Mapping[str, str]) -> None:
        self.group = group
        self._built_ins = built_ins
        self._loaded: dict[str, T] = {}

    @cached_property
    def _paths(self) -> dict[str, str | None]:
        plugins = _find_plugins().get(f"mtassay.{self.group}", {})
        return {**self._built_ins, **{name: plugins[name] for name in sorted(plugins.keys() - self._built_ins)}}

    def register(self, name: str, implementation: T) -> None:
        """Add `implementation` for the current process."""
        if name in self:
            raise InputError(f"The name '{name}' is already registered in {self.group}.")
        self._paths[name], self._loaded[name] = None, implementation

    def unregister(self, name: str) -> None:
        del self._paths[name]
        self._loaded.pop(name, None)

    def __getitem__(self, name: str) -> T:
        if name not in self._loaded:
            self._loaded[name] = resolve_name(str(self._paths[name]))
        return self._loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


@cache
def _find_plugins() -> dict[str, dict[str, str]]:
    """Return the installed entry points' paths by group and name. One scan serves all registries."""
    from importlib.metadata import entry_points

    plugins: dict[str, dict[str, str]] = {}
    for entry_point in entry_points():
        plugins.setdefault(entry_point.group, {})[entry_point.name] = entry_point.value
    return plugins
