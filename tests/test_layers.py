"""Who may import whom."""

import ast

from laprak.workspace.packaged import PACKAGE

# A part imports only from the lines above its own.
LAYERS = [
    "errors results",
    "common",
    "settings workspace",
    "choices",
    "configuration data analysis execution",
    "run",
    "notebook report",
    "output",
    "build verification",
    "commands",
    "cli",
    "__main__",
]
# A rebuild from the cache must not pay for these.
WITHOUT_PANDAS = {"report", "output", "workspace", "commands", "build", "cli", "run"}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module == "laprak":
            yield from (f"laprak.{a.name}" for a in node.names if a.name != "__version__")
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def test_each_part_imports_only_from_earlier_layers():
    level = {part: at for at, line in enumerate(LAYERS) for part in line.split()}
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for name in imports_of(path):
            top, other = [*name.split("."), ""][:2]
            if top == "laprak" and other != part:
                assert level[other] < level[part], f"{path} imports {name}"
            assert part not in WITHOUT_PANDAS or top not in ("pandas", "sklearn"), path
