"""What an editor does around the protocol: it keeps texts, and counts columns in UTF-16."""

import asyncio
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from lsprotocol import converters, types
from pytest_lsp import LanguageClient

Json = Any
CONVERTER = converters.get_converter()
# It only keeps a broken server from hanging the tests.
PATIENCE = 120


def position(text: str, offset: int) -> Json:
    lines = re.split("\r\n|\n|\r", text[:offset])
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


def offset(text: str, at: Json) -> int:
    start: int = [0, *(end.end() for end in re.finditer("\r\n|\n|\r", text))][at["line"]]
    units = text[start : start + at["character"]].encode("utf-16-le")[: 2 * at["character"]]
    return start + len(units.decode("utf-16-le"))


def path_of(uri: str) -> Path:
    return Path(unquote(urlparse(uri).path))


class Editor:
    """Files are named from the folder. A place is a piece of text with `|` at the cursor."""

    def __init__(self, client: LanguageClient, folder: Path, binary: str) -> None:
        self.client, self.folder, self.binary = client, folder, binary
        self.buffers: dict[str, str] = {}
        self.version = 0

    def uri(self, name: str) -> str:
        return (self.folder / name).as_uri()

    def text(self, uri: str) -> str:
        if uri in self.buffers:
            return self.buffers[uri]
        return path_of(uri).read_bytes().decode("utf-8-sig", errors="replace")

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(text.encode())

    def notify(self, method: str, params: Json) -> None:
        self.client.protocol.notify(method, self.typed(method, params))

    def typed(self, method: str, params: Json) -> object:
        return CONVERTER.structure(params, types.METHOD_TO_TYPES[method][2])  # type: ignore[arg-type]

    async def request(self, method: str, params: Json) -> Json:
        protocol: Any = self.client.protocol
        sent = protocol.send_request_async(method, self.typed(method, params))
        return CONVERTER.unstructure(await asyncio.wait_for(sent, PATIENCE))

    def open(self, name: str, text: str) -> None:
        """Nothing is saved."""
        self.buffers[self.uri(name)] = text
        self.version += 1
        item = {"uri": self.uri(name), "languageId": "", "version": self.version, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def replace(self, name: str, old: str, new: str) -> None:
        text = self.text(self.uri(name))
        start = text.index(old)
        ends = {"start": position(text, start), "end": position(text, start + len(old))}
        self.apply({"changes": {self.uri(name): [{"range": ends, "newText": new}]}})

    def apply(self, edit: Json) -> None:
        for uri, edits in edit["changes"].items():
            text = self.text(uri)
            starts = [offset(text, one["range"]["start"]) for one in edits]
            changes = [edits[at] for at in sorted(range(len(edits)), key=lambda at: -starts[at])]
            for one in changes:
                start, end = (offset(text, one["range"][end]) for end in ("start", "end"))
                text = text[:start] + one["newText"] + text[end:]
            if uri not in self.buffers:
                path_of(uri).write_bytes(text.encode())
                changed = {"changes": [{"uri": uri, "type": 2}]}
                self.notify("workspace/didChangeWatchedFiles", changed)
                continue
            self.buffers[uri] = text
            self.version += 1
            parts = [{"range": one["range"], "text": one["newText"]} for one in changes]
            document = {"uri": uri, "version": self.version}
            self.notify(
                "textDocument/didChange", {"textDocument": document, "contentChanges": parts}
            )

    async def ask(self, feature: str, name: str, place: str = "", **more: Json) -> Json:
        params = {"textDocument": {"uri": self.uri(name)}, **more}
        if place:
            text, (before, after) = self.text(self.uri(name)), place.rsplit("|", 1)
            params["position"] = position(text, text.index(before + after) + len(before))
        return await self.request(f"textDocument/{feature}", params)

    async def until(self, holds: Callable[[], object]) -> None:
        for _ in range(PATIENCE * 100):
            if holds():
                return
            await asyncio.sleep(0.01)
        raise AssertionError(f"it never came to that: {self.client.diagnostics}")

    async def diagnostics(self, name: str, count: int) -> Json:
        """Waits until a file has that many."""
        shown, uri = self.client.diagnostics, self.uri(name)
        await self.until(lambda: uri in shown and len(shown[uri]) == count)
        return CONVERTER.unstructure(list(shown[uri]))

    async def run(self, lens: Json) -> Json:
        command = {key: lens["command"][key] for key in ("command", "arguments")}
        return await self.request("workspace/executeCommand", command)

    def covered(self, uri: str, ends: Json) -> str:
        text = self.text(uri)
        return text[offset(text, ends["start"]) : offset(text, ends["end"])]

    def marked(self, name: str, diagnostic: Json) -> str:
        return self.covered(self.uri(name), diagnostic["range"])

    def located(self, location: Json) -> tuple[str, int, str]:
        """The file's name, the line from 1, and the text."""
        uri, ends = location["uri"], location["range"]
        return path_of(uri).name, ends["start"]["line"] + 1, self.covered(uri, ends)
