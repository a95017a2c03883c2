"""The flags of a build, made from the settings."""

import argparse
from collections.abc import Iterable
from typing import Any, Literal, NoReturn, get_args, get_origin

from laprak.configuration import FLAGS, Option, example_names, flag_name
from laprak.errors import InputError, suggestion
from laprak.workspace.methods import method_names

# These change no result, so laporan.toml has no key for them.
SWITCHES = {
    "no_cache": "run every step again",
    "isolated": "a new kernel for each notebook",
    "watch": "rebuild on every save",
    "open": "open the report",
}
# The nearest spelling would mislead.
IN_SCIKIT_LEARN = {
    "--test-size": "give the other part, as in --train-size 0.8 for a test size of 0.2",
    "--random-state": "use --seed",
    "--n-neighbors": "use --k",
}


class Parser(argparse.ArgumentParser):
    """Its errors are one sentence, with the nearest of the `known` words."""

    known: Iterable[str] = ("--help",)

    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments: "):
            wrong = message.split()[2]
            hint = IN_SCIKIT_LEARN.get(wrong.partition("=")[0].replace("_", "-"))
            message = f"{wrong!r} is not an option; {hint or suggestion(wrong, self.known)}"
        raise InputError(message.removeprefix("argument ").rstrip(".") + "." * ("?" not in message))


def build_parser(commands: dict[str, str]) -> Parser:
    others = "".join(f"  laprak {usage:<22}{summary}\n" for usage, summary in commands.items())
    parser = Parser(
        "laprak",
        description="Turns a data set into an Indonesian lab report.",
        epilog=f"other commands:\n{others}\nA flag overrides laporan.toml.\n"
        f"Methods: {', '.join(method_names())}.\n"
        f"Examples for --data: {', '.join(example_names())}.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    parser.known = [*map(flag_name, [*FLAGS, *SWITCHES]), *(u.split()[0] for u in commands)]
    tables = dict.fromkeys(option.table for option in FLAGS.values())
    groups = {table: parser.add_argument_group(table) for table in tables}
    for name, option in FLAGS.items():
        groups[option.table].add_argument(flag_name(name), **_argument(option))
    for name, summary in SWITCHES.items():
        groups["output"].add_argument(flag_name(name), action="store_true", help=summary)
    return parser


def _argument(option: Option) -> dict[str, Any]:
    assert option.flag
    kind, default = option.field.annotation, option.field.default
    if kind is bool:
        return {"action": "store_true", "help": option.flag.help}
    usual = " ".join(map(str, default if isinstance(default, tuple) else [default]))
    literals = [part for part in (kind, *get_args(kind)) if get_origin(part) is Literal]
    argument: dict[str, Any] = {
        "help": option.flag.help + (f" ({usual})" if default else ""),
        "metavar": option.flag.metavar or "|".join(get_args(literals[0])),
        "type": _decimal if "float" in str(kind) else str,
    }
    is_list = tuple in map(get_origin, (kind, *get_args(kind)))
    return argument | ({"nargs": "+", "action": "extend"} if is_list else {})


def _decimal(text: str) -> str:
    """0,7 is how the users write it."""
    return text.replace(",", ".") if len(text.partition(",")[2]) != 3 or text[0] == "0" else text
