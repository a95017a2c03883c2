"""The images and bibliographies that the Typst source refers to."""

import base64
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from laprak.common.hashing import hash_bytes
from laprak.errors import InputError
from laprak.report.bibliography import for_typst
from laprak.workspace.origin import Origin

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
BIB_ENTRY = re.compile(r"@(?!comment|string|preamble)\w+\s*[{(]\s*([^,\s]+)", re.M | re.I)


@dataclass
class Assets:
    # By the name that Typst knows them under.
    files: dict[str, bytes] = field(default_factory=dict)
    bibliographies: dict[str, Origin] = field(default_factory=dict)
    citation_keys: dict[str, Origin] = field(default_factory=dict)
    image_files: list[Path] = field(default_factory=list)
    # What the text asks for in vain, to be listed all at once.
    faults: list[InputError] = field(default_factory=list)

    def add_image(self, content: bytes) -> str:
        # Without a suffix Typst goes by the content, so a JPEG saved as logo.png works.
        name = hash_bytes(content)[:16]
        self.files[name] = content
        return name

    def load_image(self, address: str, origin: Origin) -> str:
        address = unquote(address)
        if address.startswith("data:"):
            return self.add_image(base64.b64decode(address.partition(",")[2]))
        if attached := origin.attachments.get(address.removeprefix("attachment:")):
            return self.add_image(base64.b64decode("".join(next(iter(attached.values())))))
        if re.match(r"https?://", address):
            raise origin.error(
                address, f"save the image {address} in the workspace and link to that."
            )
        if Path(address).suffix.lower() not in IMAGE_SUFFIXES:
            raise origin.error(address, f"{address} must be one of {', '.join(IMAGE_SUFFIXES)}.")
        for folder in origin.folders:
            if (path := folder / address.replace("\\", "/")).is_file():
                self.image_files.append(path.resolve())
                return self.add_image(path.read_bytes())
        raise origin.error(address, f"there is no image {address}; check its name and folder.")

    def add_bibliography(self, origin: Origin) -> None:
        for entry in BIB_ENTRY.finditer(origin.text):
            if earlier := self.citation_keys.get(entry[1]):
                raise origin.error(
                    entry[0],
                    f"the key {entry[1]!r} is already in {earlier.name}; rename or remove it.",
                )
            self.citation_keys[entry[1]] = origin
        name = f"bibliography-{len(self.bibliographies)}.bib"
        self.files[name], self.bibliographies[name] = for_typst(origin.text).encode(), origin
