// node run.js FILE.ts [ARGUMENT...]: runs a browser test or benchmark with this folder's packages.
import { createRequire } from "node:module";
import { compileFunction } from "node:vm";
import { buildSync } from "esbuild";

const [file] = process.argv.splice(2, 1);
const { outputFiles } = buildSync({
  entryPoints: [file],
  bundle: true,
  platform: "node",
  external: ["playwright-core", "puppeteer-core"],
  write: false,
});
compileFunction(outputFiles[0].text, ["require"], { filename: file })(createRequire(import.meta.url));
