// The grammars, in the library that VS Code colours with.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

await oniguruma.loadWASM(readFileSync("node_modules/vscode-oniguruma/release/onig.wasm"));
const { grammars } = JSON.parse(readFileSync("package.json", "utf8")).contributes;
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async (scope) => JSON.parse(readFileSync(grammars.find((it) => it.scopeName === scope).path, "utf8")),
});

/** Asserts the innermost scope at the first place of each piece. */
async function assertScopes(language, text, wanted) {
  const grammar = await registry.loadGrammar(`source.symcheck.${language}`);
  let state = textmate.INITIAL;
  const scopes = text.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return [...`${line}\n`].map((_, at) => tokens.findLast((token) => token.startIndex <= at).scopes.slice(1).pop());
  });
  assert.deepEqual(Object.fromEntries(Object.keys(wanted).map((it) => [it, scopes[text.indexOf(it)]])), wanted);
}

test("a module with an algorithm", () =>
  assertScopes(
    "tla",
    String.raw`THEN prose
---- MODULE M ----
(* outer (* inner *) still
--algorithm A { { await "(*" # 1; (* aside *) } } *)
Op(p) == IF p ∈ {} \* note
====
LET after`,
    {
      THEN: undefined,
      MODULE: "keyword.other",
      still: "comment.block",
      await: "keyword.control",
      '"(*"': "string.quoted.double",
      aside: "comment.block",
      Op: "entity.name.function",
      IF: "keyword.control",
      "∈": "keyword.operator",
      note: "comment.line",
      LET: undefined,
    },
  ));

test("a configuration", () =>
  assertScopes("cfg", "CONSTANT N = 3 (* INIT *)", { CONSTANT: "keyword.other", 3: "constant.numeric", INIT: "comment.block" }));

test("FSP", () =>
  assertScopes("fsp", "P = (when (x) a -> STOP). // end", { when: "keyword.other", STOP: "constant.language", end: "comment.line" }));
