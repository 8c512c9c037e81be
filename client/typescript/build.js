// Writes src/generated, dist and the web page. tools/env/typescript.sh runs it.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const MODULE = readFileSync("../go/rng/randen.wasm");

const run = (program, ...args) => execFileSync(program, args, { stdio: "inherit" });

function readKinds() {
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(MODULE));
  exports._initialize();
  const result = exports.randen_alloc(16);
  exports.randen_rng_kinds(result);
  const [, size, data] = new Uint32Array(exports.memory.buffer, result, 3);
  return JSON.parse(Buffer.from(exports.memory.buffer, data, size).toString());
}

function distributionTypes() {
  const types = {
    real: "number | ArrayLike<number>",
    integer: "number | bigint | ArrayLike<number> | ArrayLike<bigint>",
    vector: "ArrayLike<number>",
  };
  const field = ({ name, type, required }) => `${name}${required ? "" : "?"}: ${types[type]}`;
  const all = readKinds().filter(({ id, result }) => id >= 16 && result !== "singles");
  const fields = (result) =>
    all
      .filter((kind) => kind.result === result)
      .map(({ name, parameters }) => `  ${name}: { ${parameters.map(field).join("; ")} };\n`)
      .join("");
  const scalars = all.filter((kind) => kind.parameters.every(({ type }) => type !== "vector"));
  return `export interface RealDistributions {\n${fields("reals")}}
export interface IntegerDistributions {\n${fields("integers")}}
export type Distributions = RealDistributions & IntegerDistributions;
export type Scalar = ${scalars.map(({ name }) => `"${name}"`).join(" | ")};\n`;
}

function page() {
  const options = { entryPoints: ["page/main.ts"], bundle: true, write: false, target: "es2022" };
  const script = buildSync(options).outputFiles[0].text;
  const style = readFileSync("page/style.css", "utf8");
  const hash = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  // The browser itself then holds the page to its promise, that it sends nothing.
  const policy =
    `default-src 'none'; script-src ${hash(script)} 'wasm-unsafe-eval'; ` +
    `style-src ${hash(style)}; img-src data:; form-action 'none'; base-uri 'none'`;
  const head = `<meta http-equiv="Content-Security-Policy" content="${policy}" /><style>${style}</style>`;
  return readFileSync("page/index.html", "utf8")
    .replace("<!-- policy and style -->", () => head)
    .replace("<!-- script -->", () => `<script>${script}</script>`);
}

for (const folder of ["src/generated", "dist"]) rmSync(folder, { recursive: true, force: true });
mkdirSync("src/generated");
const stubs = "--es_out=target=ts,import_extension=js:src/generated";
run("protoc", "--proto_path=../../proto", stubs, "randen/v1/random.proto");
// As text in a script, the module needs no bundler's plugin, file system or fetch.
const base64 = MODULE.toString("base64");
writeFileSync("src/generated/module.ts", `export const MODULE_BASE64: string = "${base64}";\n`);
writeFileSync("src/generated/distributions.ts", distributionTypes());
// ./dev lint-typescript checks the types.
run("tsc", "--noCheck");
writeFileSync("page/replay.html", page());
