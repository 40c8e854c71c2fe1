// Bundles the page into dist/index.html, which needs no other file. With --tests, bundles each test
// into dist/tests instead, since Node 18 does not run TypeScript.
import { build } from "esbuild";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";

const ICON =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16' fill='none' " +
  "stroke='%23f0a650' stroke-width='2' stroke-linecap='round'%3E%3Cpath " +
  "d='M4 2c4 4-4 8 0 12M8.5 2c4 4-4 8 0 12M13 2c4 4-4 8 0 12'/%3E%3C/svg%3E";

/** The licence of each package that has code in the bundle. */
function notices(inputs) {
  const folders = inputs.flatMap(
    (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  const texts = [...new Set(folders)].sort().map((folder) => {
    const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    if (!file) throw new Error(`${name} has no licence file to bundle`);
    return `${name} ${version}\n\n${readFileSync(`${folder}/${file}`, "utf8").trim()}`;
  });
  return ["The Mane viewer includes these libraries.", ...texts].join("\n\n========\n\n");
}

async function buildPage() {
  const { outputFiles, metafile } = await build({
    entryPoints: ["src/main.tsx"],
    outdir: "dist",
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    target: "es2022",
    legalComments: "eof",
    loader: { ".glsl": "text", ".vert": "text", ".frag": "text" },
  });
  const output = (ending) => outputFiles.find(({ path }) => path.endsWith(ending)).text;
  const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>Mane</title>
<link rel="icon" href="${ICON}">
<style>${output(".css")}</style>
<body>
<script>${output(".js")}</script>
<!--
${notices(Object.keys(metafile.inputs)).replaceAll("-->", "- ->")}
-->
</body>
</html>
`;
  mkdirSync("dist", { recursive: true });
  writeFileSync("dist/index.html", page);
}

async function buildTests() {
  rmSync("dist/tests", { recursive: true, force: true });
  await build({
    entryPoints: ["tests/*.test.ts"],
    outdir: "dist/tests",
    bundle: true,
    platform: "node",
    format: "esm",
    packages: "external",
  });
}

await (process.argv.includes("--tests") ? buildTests() : buildPage());
