"""Jinja2, set up so that a value always arrives in Markdown as text."""

import datetime
import pkgutil
import re
import textwrap
import tomllib
import traceback
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import jinja2
from markupsafe import Markup

from laprak.errors import InputError, suggestion
from laprak.execution.cache import Cache
from laprak.report import numbers, wording
from laprak.report.markdown_parser import CITATIONS
from laprak.workspace.methods import Method
from laprak.workspace.origin import Origin
from laprak.workspace.resolver import Workspace

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_ONE_CALL = re.compile(r"( *)(\{\{ [\w.]+\((?:(?!\}\}).)*\) \}\})")


def as_text(value: str) -> Markup:
    """Entities, unlike backslashes, mean the same in a table cell as in a paragraph."""
    return Markup(_PUNCTUATION.sub(lambda mark: f"&#{ord(mark[0])};", re.sub(r"\s+", " ", value)))


def with_citations(value: str) -> Markup:
    """Text from the settings, in which only paragraphs and [@citations] have a meaning."""

    def paragraph(text: str) -> str:
        parts = re.split(f"({CITATIONS.pattern})", " ".join(text.split()))
        return "".join(part if at % 2 else as_text(part) for at, part in enumerate(parts))

    return Markup("\n\n".join(map(paragraph, re.split(r"\n\s*\n", value.strip()))))


def _as_lines(text: str, indent: int) -> Markup:
    lines = textwrap.indent(text.removesuffix("\n"), " " * indent)
    return Markup(lines + "\n" if text.strip() else "")


class _Loader(jinja2.BaseLoader):
    def __init__(self, find: Callable[[str], Origin | None]) -> None:
        self.find = find

    def get_source(self, _: jinja2.Environment, template: str) -> tuple[str, str, None]:
        if (origin := self.find(template)) is None:
            raise jinja2.TemplateNotFound(template)
        return "\n".join(map(_prepare_line, origin.text.splitlines())), template, None


def _prepare_line(line: str) -> str:
    # In \frac{{a}}{b} the braces are LaTeX's.
    line = re.sub(r"(?<=[A-Za-z}^_])(?<![%}]})\{\{(?=\S)", "{ {", line) if "$" in line else line
    # A line that only calls a macro stands for that macro's lines, which may be none.
    if call := _ONE_CALL.fullmatch(line):
        return f"{{% filter as_lines({len(call[1])}) %}}{call[2]}{{% endfilter %}}"
    # A line of tags alone leaves no trace; a line of prose that ends in a tag still ends.
    is_prose = re.sub(r"\{%.*?%\}", "", line).strip() and "{% endmacro" not in line
    return re.sub(r"(?<![-+])%\}$", "+%}", line) if is_prose else line


class _Compiled(jinja2.FileSystemBytecodeCache):
    """Compiling the templates takes far longer than filling them in."""

    def __init__(self, cache: Cache) -> None:
        (folder := cache.root / "templates").mkdir(parents=True, exist_ok=True)
        super().__init__(str(folder))
        self.salt = cache.salt

    def get_source_checksum(self, source: str) -> str:
        return super().get_source_checksum(self.salt + source)

    def load_bytecode(self, bucket: Any) -> None:
        # A damaged file is compiled again.
        with suppress(Exception):
            super().load_bytecode(bucket)


class Templates:
    def __init__(
        self, workspace: Workspace, methods: Sequence[Method], cache: Cache | None = None
    ) -> None:
        self.workspace, self.methods, self._resolve = workspace.folder, methods, workspace.template
        # Every file that was asked for, by the name that it was asked under.
        self.found: dict[str, Origin | None] = {}
        self.words = self.read_toml("istilah.toml")
        self._environment = environment = jinja2.Environment(
            loader=_Loader(self._find),
            bytecode_cache=_Compiled(cache) if cache else None,
            # On, so that what macros return counts as Markdown; `finalize` does the escaping.
            autoescape=True,
            finalize=self.show,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            # {# would swallow Pandoc's {#label}.
            comment_start_string="<!--",
            comment_end_string="-->",
        )
        environment.globals |= {function.__name__: function for function in wording.FOR_TEMPLATES}
        environment.filters |= {
            "number": self._if_defined(numbers.number),
            "percent": self._if_defined(numbers.percent),
            "short": self._if_defined(numbers.short),
            "series": self._series,
            "spelled": lambda count: dict(enumerate(self.words["numbers"], 1)).get(count, count),
            "each": lambda values, macro: [macro(value) for value in values],
            "with_citations": with_citations,
            "upper_first": lambda text: Markup(
                re.sub(r"\w", lambda m: m[0].upper(), self.show(text), count=1)
            ),
            "xml": Markup.escape,
            "as_lines": _as_lines,
            "digits": self._if_defined(numbers.digits),
        }

    def show(self, value: object) -> Markup:
        if isinstance(value, Markup):
            return value
        if value is None:
            return as_text(self.words["undefined"])
        if isinstance(value, int | float) and not isinstance(value, bool):
            return Markup(numbers.number(value))
        return as_text(numbers.long_date(value) if isinstance(value, datetime.date) else str(value))

    def _if_defined(self, format_: Callable[..., str]) -> Callable[..., Markup]:
        return lambda value, *more: (
            self.show(None) if value is None else Markup(format_(value, *more))
        )

    def _series(self, values: Iterable[object], most: int = 10) -> Markup:
        """ "a", "a dan b", "a, b, dan c". Semicolons divide items that end in a decimal."""
        items = [self.show(value) for value in values]
        if len(items) > most:
            items[most - 1 :] = [as_text(self.words["others"].format(count=len(items) - most + 1))]
        conjunction = self.words["and"]
        if len(items) < 3:
            return Markup(f" {conjunction} ".join(items))
        mark = ";" if any(re.search(r"\d,\d[\d%]*$", item) for item in items) else ","
        return Markup(f"{mark} ".join([*items[:-1], f"{conjunction} {items[-1]}"]))

    def _find(self, name: str) -> Origin | None:
        if name not in self.found:
            self.found[name] = self._resolve(name, self.methods)
        return self.found[name]

    def exists(self, name: str) -> bool:
        return self._find(name) is not None

    def origin(self, name: str) -> Origin:
        if (origin := self._find(name)) is None:
            raise InputError(
                f"There is no template {name}; add it or remove it from kerangka.toml."
            )
        return origin

    def read_toml(self, name: str) -> dict[str, Any]:
        origin = self.origin(name)
        try:
            return tomllib.loads(origin.text)
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{origin.name}: {error}.") from None

    def compile_ahead(self, names: Iterable[str]) -> None:
        """Can run while the notebooks do. A faulty template is reported when it is used."""
        for name in names:
            with suppress(jinja2.TemplateError):
                self._environment.get_template(name)

    def render(self, name: str, values: dict[str, Any]) -> str:
        return str(self._run(name, values))

    def definitions(self, name: str, values: dict[str, Any]) -> dict[str, Any]:
        """The macros and variables that a template defines."""
        return {k: v for k, v in vars(self._run(name, values)).items() if not k.startswith("_")}

    def _as_module(self, name: str, values: dict[str, Any]) -> Any:
        template = self._environment.get_template(name)
        try:
            return template.make_module(values)
        except Exception:
            # Raises it again, with template lines in the traceback.
            self._environment.handle_exception()

    def _run(self, name: str, values: dict[str, Any]) -> Any:
        try:
            return self._as_module(name, values)
        except InputError:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            inside = [frame for frame in frames if self.found.get(frame.filename)]
            if not inside:
                raise
            message = getattr(error, "message", None) or f"{type(error).__name__}: {error}"
            if unknown := re.fullmatch(r"'(\w+)' is undefined", message):
                message += f"; {suggestion(unknown[1], values)}"
            elif field := re.fullmatch(r"'(laprak\.results\S+) object' .* '(\w+)'", message):
                known = pkgutil.resolve_name(field[1]).model_fields
                message = f"there is no result {field[2]!r}; {suggestion(field[2], known)}"
            where = self.origin(inside[-1].filename).place(inside[-1].lineno or 0)
            raise InputError(f"{where}: {message}") from None
