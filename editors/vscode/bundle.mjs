// Makes one file of the extension and its packages, and gathers the licences that have to go with it.
import { build } from "esbuild";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";

const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outdir: "out",
  bundle: true,
  minify: true,
  metafile: true,
  platform: "node",
  external: ["vscode"],
});
const packages = new Set(Object.keys(metafile.inputs).flatMap((path) => path.match(/.*node_modules\/[^/]+/) ?? []));
const licences = ["../..", ...packages].flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => /^licen[sc]e/i.test(name))
    .map((name) => `${folder.split("node_modules/").slice(1).pop() ?? "symcheck"}\n\n${readFileSync(`${folder}/${name}`, "utf8")}`),
);
writeFileSync("out/LICENSES.txt", licences.join("\n\n"));
