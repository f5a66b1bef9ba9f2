"""Each feature of the language server, through a real client."""

import asyncio
import itertools
import subprocess

import pytest
from editor import Editor, Json, path_of
from pygls.exceptions import JsonRpcException

BASE = r"""---- MODULE Base ----
EXTENDS Integers, Sequences
CONSTANT Limit  \* The most that fits.
VARIABLE n
\* Keeps a value <b>in</b> its range.
Clamp(value, most) == IF value > most THEN most ELSE value
====
"""
TANK = r"""---- MODULE Tank ----
EXTENDS Base
Init == n = 0
Fill == n' = Clamp(n + 1, Limit)
Burst == /\ n > 0
         /\ n > Limit
         /\ n' = 0
Next == Fill \/ Burst
Safe == /\ n >= 0
        /\ n < 3
====
"""
CONFIG = "CONSTANT Limit = 5\nINIT Init\nNEXT Next\nINVARIANT Safe\n"
ALGORITHM = """---- MODULE Count ----
EXTENDS Integers
(* --algorithm Count
variables total = 0;
begin
  Add: total := total + 1;
end algorithm; *)
\\* BEGIN TRANSLATION
\\* END TRANSLATION
====
"""
ENDLESS = (
    "---- MODULE Up ----\nEXTENDS Integers\nVARIABLE n\nInit == n = 0\nNext == n' = n + 1\n===="
)


@pytest.fixture
def tank(editor: Editor) -> Editor:
    editor.write("Base.tla", BASE)
    editor.write("Tank.cfg", CONFIG)
    editor.open("Tank.tla", TANK)
    return editor


async def fixes(editor: Editor, name: str, diagnostic: Json) -> Json:
    context = {"diagnostics": [diagnostic]}
    return await editor.ask("codeAction", name, range=diagnostic["range"], context=context)


async def test_a_typo_is_marked_and_mended(tank: Editor) -> None:
    await tank.diagnostics("Tank.tla", 0)
    tank.replace("Tank.tla", "Clamp", "Clmap")
    [error] = await tank.diagnostics("Tank.tla", 1)
    assert (tank.marked("Tank.tla", error), error["severity"]) == ("Clmap", 1)
    [fix] = await fixes(tank, "Tank.tla", error)
    tank.apply(fix["edit"])
    await tank.diagnostics("Tank.tla", 0)
    assert tank.text(tank.uri("Tank.tla")) == TANK


async def test_an_unsaved_module_counts_for_its_importers(tank: Editor) -> None:
    tank.open("Base.tla", BASE)
    tank.replace("Base.tla", "Clamp", "Bound")
    [error] = await tank.diagnostics("Tank.tla", 1)
    assert tank.marked("Tank.tla", error) == "Clamp"
    tank.notify("textDocument/didClose", {"textDocument": {"uri": tank.uri("Base.tla")}})
    await tank.diagnostics("Tank.tla", 0)


async def test_an_error_elsewhere_stands_at_the_import(tank: Editor) -> None:
    tank.replace("Base.tla", "ELSE value", "ELSE valu")
    [error] = await tank.diagnostics("Tank.tla", 1)
    assert tank.marked("Tank.tla", error) == "Base"
    assert tank.located(error["relatedInformation"][0]["location"]) == ("Base.tla", 6, "valu")


async def test_the_rest_works_beside_a_syntax_error(tank: Editor) -> None:
    tank.replace("Tank.tla", "Init == n = 0", "Init == (n = ")
    await tank.diagnostics("Tank.tla", 1)
    found = await tank.ask("definition", "Tank.tla", "Next == Fi|ll")
    assert tank.located(found) == ("Tank.tla", 4, "Fill")


async def test_definitions(tank: Editor) -> None:
    tank.open("Tank.cfg", CONFIG)
    for name, place, wanted in [
        ("Tank.tla", "Cl|amp", ("Base.tla", 6, "Clamp")),
        ("Tank.tla", "EXTENDS |Base", ("Base.tla", 1, "Base")),
        ("Base.tla", "THEN most|", ("Base.tla", 6, "most")),
        ("Tank.cfg", "Sa|fe", ("Tank.tla", 9, "Safe")),
        ("Tank.cfg", "|Limit", ("Base.tla", 3, "Limit")),
    ]:
        assert tank.located(await tank.ask("definition", name, place)) == wanted
    file, _, text = tank.located(await tank.ask("definition", "Tank.tla", "n |+ 1"))
    assert (file, text) == ("Naturals.tla", "+")


async def test_references_and_renaming_cross_modules_and_configurations(tank: Editor) -> None:
    context = {"includeDeclaration": True}
    found = await tank.ask("references", "Base.tla", "CONSTANT Li|mit", context=context)
    lines = [("Base.tla", 3), ("Tank.cfg", 1), ("Tank.tla", 4), ("Tank.tla", 6)]
    assert sorted(map(tank.located, found)) == [(*line, "Limit") for line in lines]
    assert len(await tank.ask("documentHighlight", "Tank.tla", "Li|mit")) == 2
    tank.apply(await tank.ask("rename", "Tank.tla", "Li|mit", newName="Brim"))
    for name, text in [("Base.tla", BASE), ("Tank.tla", TANK), ("Tank.cfg", CONFIG)]:
        assert tank.text(tank.uri(name)) == text.replace("Limit", "Brim")


@pytest.mark.parametrize(
    ("place", "new", "why"),
    [
        ("Li|mit", "most", "most"),
        ("Fi|ll", "Len", "Len"),
        ("Fi|ll", "IF", "cannot be a name"),
        ("n |+ 1", "Plus", "built in"),
        ("Ba|se", "Other", "module"),
    ],
)
async def test_a_renaming_that_would_break_the_spec_is_refused(
    tank: Editor, place: str, new: str, why: str
) -> None:
    with pytest.raises(JsonRpcException, match=why):
        await tank.ask("rename", "Tank.tla", place, newName=new)


async def test_renaming_keeps_lists_aligned(editor: Editor) -> None:
    def module(name: str) -> str:
        pad = " " * len(name)
        lines = [
            *["---- MODULE L ----", "CONSTANTS a, b"],
            f"{name}(p) == \\/ /\\ a",
            f"{pad}          /\\ b =>",
            f"{pad}               p",
            f"{pad}       \\/ b",
            f"Other == IF {name}(a) THEN /\\ a",
            f"{pad}                     /\\ b",
            "         ELSE b",
            "====",
        ]
        return "\n".join(lines)

    editor.open("L.tla", module("Short"))
    for new in ["VeryMuchLonger", "S"]:
        editor.apply(await editor.ask("rename", "L.tla", "IF |", newName=new))
        assert editor.text(editor.uri("L.tla")) == module(new)


async def test_an_implicit_substitution_is_renamed_on_both_sides(editor: Editor) -> None:
    outer = "---- MODULE Outer ----\nCONSTANT Limit\nVARIABLE n\nB == INSTANCE Base\n"
    editor.write("Base.tla", BASE)
    editor.open("Outer.tla", outer + "Two == B!Clamp(2, Limit)\n====\n")
    editor.apply(await editor.ask("rename", "Outer.tla", "Li|mit", newName="Brim"))
    assert editor.text(editor.uri("Base.tla")) == BASE.replace("Limit", "Brim")
    items = await editor.ask("completion", "Outer.tla", "B!|")
    assert "Clamp" in {item["label"] for item in items}


async def test_symbols(tank: Editor) -> None:
    symbols = await tank.ask("documentSymbol", "Tank.tla")
    assert [one["name"] for one in symbols] == ["Init", "Fill", "Burst", "Next", "Safe"]
    assert tank.marked("Tank.tla", symbols[2]).endswith("n' = 0")
    found = await tank.request("workspace/symbol", {"query": "clam"})
    assert [(one["name"], tank.located(one["location"])[:2]) for one in found] == [
        ("Clamp", ("Base.tla", 6))
    ]


async def test_completion_and_signatures_in_an_unfinished_line(tank: Editor) -> None:
    async def labels(name: str, place: str) -> set[str]:
        return {item["label"] for item in await tank.ask("completion", name, place)}

    tank.replace(
        "Tank.tla", "Safe ==", "New == \\A item \\in {1} : Clamp(Len(<<1, 2>>), Li\nSafe =="
    )
    assert {"Limit", "Len", "item", "UNCHANGED"} <= await labels("Tank.tla", "), Li|")
    assert "\\intersect" in await labels("Tank.tla", "item \\in|")
    assert {"Base", "FiniteSets"} <= await labels("Tank.tla", "EXTENDS |")
    assert await labels("Base.tla", "Keeps a|") == set()
    assert {"INVARIANTS", "Safe"} <= await labels("Tank.cfg", "INVARIANT |")
    shown = await tank.ask("signatureHelp", "Tank.tla", "), Li|")
    assert (shown["signatures"][0]["label"], shown["activeParameter"]) == ("Clamp(value, most)", 1)


async def test_hover(tank: Editor) -> None:
    async def hover(place: str) -> str:
        return str((await tank.ask("hover", "Tank.tla", place))["contents"]["value"])

    assert "```text\nKeeps a value <b>in</b> its range.\n```" in await hover("Cl|amp")
    assert "action" in await hover("Fi|ll")
    assert "state function" in await hover("Sa|fe")
    limit = await hover("Li|mit")
    assert "The most that fits." in limit
    assert "Limit = 5  \\* Tank.cfg" in limit


async def test_columns_count_utf_16_with_tabs_and_crlf(editor: Editor) -> None:
    lines = ["---- MODULE U ----", "VARIABLE x", 'A ≜\t(* 🙂 *) x ∈ {"é"} ∧ y', "===="]
    editor.open("U.tla", "\r\n".join(lines))
    [error] = await editor.diagnostics("U.tla", 1)
    assert error["range"]["start"] == {"line": 2, "character": 25}
    editor.replace("U.tla", "y", "x")
    await editor.diagnostics("U.tla", 0)
    data = (await editor.ask("semanticTokens/full", "U.tla"))["data"]
    line = column = 0
    coloured = []
    for down, right, length, kind in (data[at : at + 4] for at in range(0, len(data), 5)):
        line, column = line + down, right if down else column + right
        start, end = ({"line": line, "character": column + more} for more in (0, length))
        coloured.append((editor.covered(editor.uri("U.tla"), {"start": start, "end": end}), kind))
    function, operator, comment, variable, string = 3, 8, 5, 1, 6
    assert list(itertools.dropwhile(lambda token: token[0] != "A", coloured))[:-1] == [
        *[("A", function), ("≜", operator), ("(* 🙂 *)", comment), ("x", variable)],
        *[("∈", operator), ('"é"', string), ("∧", operator), ("x", variable)],
    ]


async def test_an_algorithm_is_checked_on_its_own_lines_and_translated(editor: Editor) -> None:
    editor.open("Count.tla", ALGORITHM)
    await editor.diagnostics("Count.tla", 0)
    start = {"line": 5, "character": 0}
    [action] = await fixes(
        editor, "Count.tla", {"range": {"start": start, "end": start}, "message": ""}
    )
    editor.apply(action["edit"])
    editor.replace("Count.tla", "total + 1", "total + 2")
    [stale] = await editor.diagnostics("Count.tla", 1)
    [action] = await fixes(editor, "Count.tla", stale)
    editor.apply(action["edit"])
    await editor.diagnostics("Count.tla", 0)
    assert "total' = total + 2" in editor.text(editor.uri("Count.tla"))
    found = await editor.ask("definition", "Count.tla", ":= to|tal")
    assert editor.located(found) == ("Count.tla", 4, "total")
    editor.replace("Count.tla", ":= total", ":= totl")
    found = await editor.diagnostics("Count.tla", 2)
    [error] = [one for one in found if one["severity"] == 1]
    assert (editor.marked("Count.tla", error), error["range"]["start"]["line"]) == ("totl", 5)


async def test_a_renamed_algorithm_is_as_if_it_had_been_translated(editor: Editor) -> None:
    def translated(text: str) -> str:
        editor.write("Count.tla", text)
        command = [editor.binary, "translate", "Count.tla"]
        return subprocess.check_output(command, cwd=editor.folder, text=True)

    editor.open("Count.tla", translated(ALGORITHM))
    editor.apply(await editor.ask("rename", "Count.tla", ":= to|tal", newName="sum"))
    assert editor.text(editor.uri("Count.tla")) == translated(ALGORITHM.replace("total", "sum"))


async def test_configurations_and_fsp_have_diagnostics(tank: Editor) -> None:
    tank.open("Tank.cfg", CONFIG.replace("Safe", "Sfae"))
    [error] = await tank.diagnostics("Tank.cfg", 1)
    assert tank.marked("Tank.cfg", error) == "Sfae"
    tank.open("Door.lts", "DOOR = (open -> shut -> DORO).\n")
    [error] = await tank.diagnostics("Door.lts", 1)
    assert tank.marked("Door.lts", error) == "DORO"


async def test_a_lens_marks_the_false_part_and_then_the_dead_guard(tank: Editor) -> None:
    lenses = await tank.ask("codeLens", "Tank.tla")
    assert [lens["command"]["title"] for lens in lenses] == ["Check", "Simulate", "Prove"]
    for lens in lenses:
        result = await tank.run(lens)
        assert result["outcome"] == "safety-violated"
        assert "State 4" in path_of(result["report"]).read_text()
        [error] = await tank.diagnostics("Tank.tla", 1)
        assert tank.marked("Tank.tla", error) == "n < 3"
        steps = [one["message"] for one in error["relatedInformation"]]
        assert (len(steps), steps[-1]) == (4, "State 4, Fill: n = 3")
    tank.replace("Tank.tla", "n < 3", "n <= Limit")
    await tank.diagnostics("Tank.tla", 0)
    assert (await tank.run(lenses[0]))["outcome"] == "ok"
    [warning] = await tank.diagnostics("Tank.tla", 1)
    assert (tank.marked("Tank.tla", warning), warning["severity"]) == ("n > Limit", 2)


async def test_a_run_shows_progress_and_can_be_cancelled(editor: Editor) -> None:
    editor.open("Up.tla", ENDLESS)
    running = asyncio.create_task(editor.run((await editor.ask("codeLens", "Up.tla"))[0]))
    reports: Json = editor.client.progress_reports
    await editor.until(lambda: any(len(all) > 1 for all in reports.values()))
    assert await editor.ask("hover", "Up.tla", "In|it")
    [token] = reports
    editor.notify("window/workDoneProgress/cancel", {"token": token})
    assert (await running)["outcome"] == "unknown"
    assert (reports[token][0].kind, reports[token][-1].kind) == ("begin", "end")


async def test_saving_checks_within_a_budget_if_that_is_set(tank: Editor) -> None:
    def save(name: str) -> None:
        tank.notify("textDocument/didSave", {"textDocument": {"uri": tank.uri(name)}})

    save("Tank.tla")
    await tank.ask("documentSymbol", "Tank.tla")
    assert not tank.client.progress_reports
    settings = {"symcheck": {"checkOnSave": True, "budget": 3}}
    tank.notify("workspace/didChangeConfiguration", {"settings": settings})
    save("Tank.tla")
    [error] = await tank.diagnostics("Tank.tla", 1)
    assert tank.marked("Tank.tla", error) == "n < 3"
    tank.open("Up.tla", ENDLESS)
    save("Up.tla")
    said = tank.client.log_messages
    await tank.until(lambda: any(one.message.startswith("Up.tla: unknown") for one in said))


async def test_a_spec_can_neither_write_nor_run_anything(editor: Editor) -> None:
    written, touched = editor.folder / "written.json", editor.folder / "touched"
    editor.write("Acts.cfg", "INIT Init NEXT Next")
    for deed in [f'JsonSerialize("{written}", <<1>>)', f'IOExec(<<"touch", "{touched}">>) # 1']:
        head = f"---- MODULE Acts ----\nEXTENDS Json, IOUtils\nDeed == {deed}\nASSUME Deed\n"
        editor.open("Acts.tla", head + "VARIABLE x\nInit == x = 0\nNext == x' = x\n====\n")
        editor.open("Acts.cfg", "INIT Init NEXT Next")
        assert await editor.ask("hover", "Acts.tla", "ASSUME De|ed")
        result = await editor.run((await editor.ask("codeLens", "Acts.tla"))[0])
        assert result["outcome"] != "ok"
    assert not written.exists()
    assert not touched.exists()


async def test_odd_requests_get_an_answer(tank: Editor) -> None:
    far = {"line": 999, "character": 999}
    assert await tank.ask("hover", "Tank.tla", position=far) is None
    assert await tank.ask("definition", "Missing.tla", position=far) is None
    tank.open("Deep.tla", "---- MODULE Deep ----\nA == " + "(" * 100_000)
    [deep, _] = await tank.diagnostics("Deep.tla", 2)
    assert "nested deeper" in deep["message"]
    with pytest.raises(JsonRpcException, match="not supported"):
        await tank.ask("foldingRange", "Tank.tla")


@pytest.mark.parametrize("sent", [b"Content-Length: 99999999999999\r\n\r\n", b"\xff\r\n\r\n{", b""])
def test_a_broken_stream_ends_the_server_without_a_crash(editor: Editor, sent: bytes) -> None:
    assert subprocess.run([editor.binary, "lsp"], input=sent).returncode == 1
