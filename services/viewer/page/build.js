// node build.js OUTPUT: bundles the page into one HTML document, written as a list of bytes for page.cpp.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { buildSync } from "esbuild";

const { outputFiles } = buildSync({
  entryPoints: ["src/main.tsx"],
  bundle: true,
  minify: true,
  target: "es2022",
  outdir: "unused",
  write: false,
});
const output = (ending) => outputFiles.find((file) => file.path.endsWith(ending)).text;
const licence = (name) => `${name}: ${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`;

const script = `/*\n${["preact", "uplot"].map(licence).join("\n")}*/\n${output(".js")}`;
const parts = { script, style: output(".css"), hash: createHash("sha256").update(script).digest("base64") };
const html = readFileSync("src/page.html", "utf8").replace(
  /@(script|style|hash)@/g,
  (_, name) => parts[name],
);

const target = process.argv[2];
mkdirSync(dirname(target), { recursive: true });
writeFileSync(target, Buffer.from(html).join(",") + "\n");
