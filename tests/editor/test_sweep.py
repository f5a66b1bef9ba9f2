"""Renames in real modules, and cuts them short.

They are those of specs/, or 100 from the folder that $SYMCHECK_MODULES names.
"""

import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from editor import Editor, Json, offset, position
from pygls.exceptions import JsonRpcException

FOLDER = Path(os.environ.get("SYMCHECK_MODULES", Path(__file__).parents[2] / "specs")).resolve()
DEFINITION = re.compile(rb"^\w+(\(.*\))? *==\s", re.MULTILINE)
ALL = sorted(path for path in FOLDER.rglob("*.tla") if DEFINITION.search(path.read_bytes()))
MODULES = sorted(random.Random(0).sample(ALL, min(len(ALL), 100)))
ALGORITHM = re.compile(r"(?s)--(fair )?algorithm(.*END TRANSLATION|.*?(}|algorithm;?)\s*\*+\))")
CUTS = 20
# The protocol's kinds of symbols.
KINDS = {"definition": {12, 24}, "declaration": {13, 14}}
# What a refusal may be for. A name that a translation makes up may be written nowhere.
LIMITS = [
    "strings stand for",
    "is no identifier",
    "no name here",
    "makes up",
    "translate it first",
    "mend the errors",
    "exports no definition",  # A built-in module needs it.
]

each_module = pytest.mark.parametrize("module", MODULES, ids=lambda it: str(it.relative_to(FOLDER)))


def legal_modules(editor: Editor) -> list[str]:
    def is_legal(name: str) -> bool:
        command = [editor.binary, "parse", name]
        return subprocess.run(command, cwd=editor.folder, capture_output=True).returncode == 0

    return sorted(filter(is_legal, (path.name for path in editor.folder.glob("*.tla"))))


def copy_folder(module: Path, editor: Editor) -> None:
    for path in [*module.parent.glob("*.tla"), *module.parent.glob("*.cfg")]:
        shutil.copyfile(path, editor.folder / path.name)


@each_module
@pytest.mark.parametrize("kind", KINDS)
async def test_renaming_leaves_all_modules_legal(editor: Editor, module: Path, kind: str) -> None:
    copy_folder(module, editor)
    legal, name = legal_modules(editor), module.name
    symbols = [it for it in await editor.ask("documentSymbol", name) if it["kind"] in KINDS[kind]]
    random.Random(name).shuffle(symbols)
    refusals = []
    for symbol in symbols:
        try:
            at = symbol["selectionRange"]["start"]
            editor.apply(await editor.ask("rename", name, position=at, newName="Renamed_1"))
        except JsonRpcException as refusal:
            refusals.append(refusal.message)
            assert any(limit in refusal.message for limit in LIMITS), refusal.message
            continue
        assert "Renamed_1" in [it["name"] for it in await editor.ask("documentSymbol", name)]
        assert legal_modules(editor) == legal
        return
    pytest.skip(f"it has no {kind} that can be renamed: {refusals[:1]}")


@each_module
async def test_a_module_that_is_cut_keeps_its_earlier_symbols(editor: Editor, module: Path) -> None:
    copy_folder(module, editor)
    name, text = module.name, editor.text(editor.uri(module.name))
    editor.open(name, text)
    symbols = await editor.ask("documentSymbol", name)
    # A comment that holds an algorithm has no end once it is cut, and its symbols go with it.
    found_at = ALGORITHM.search(text)
    algorithm = range(*found_at.span()) if found_at else range(0)

    def is_before(symbol: Json, cut: int) -> bool:
        end = offset(text, symbol["range"]["end"])
        return end < cut and not (end in algorithm and cut in algorithm)

    for cut in random.Random(name).sample(range(len(text)), CUTS):
        editor.open(name, text[:cut])
        found = {it["name"] for it in await editor.ask("documentSymbol", name)}
        assert not {it["name"] for it in symbols if is_before(it, cut)} - found, f"cut at {cut}"
        for feature in ["hover", "completion", "signatureHelp", "definition"]:
            await editor.ask(feature, name, position=position(text, cut))
        await editor.ask("semanticTokens/full", name)
