// Runs the manual's examples from the packed package, outside the checkout.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { buildSync } from "esbuild";
import { freePort, randen, ROOT, scratch, startDaemon } from "./daemon.js";
import { codeBlocks } from "./manual.js";

const VALUE = "0123456789abcdef".repeat(2);

test("the package runs the manual's examples", async (t) => {
  const cwd = scratch(t);
  const http = `127.0.0.1:${await freePort()}`;
  const serving = ["--sessions=keyed", `--listen_http=${http}`, "--allow_unauthenticated"];
  const RANDEN_SERVER = (await startDaemon(t, ...serving)).address;
  const env = { ...process.env, RANDEN_SERVER };
  const run = (program, ...args) =>
    execFileSync(program, args, { cwd, env, encoding: "utf8", timeout: 300_000 });
  const version = readFileSync(`${ROOT}VERSION`, "utf8").trim();
  const { devDependencies } = JSON.parse(readFileSync(`${ROOT}client/typescript/package.json`));
  const others = ["@faker-js/faker", "lodash", "@types/lodash", "@types/node"].map(
    (name) => `${name}@${devDependencies[name]}`,
  );
  run("bash", `${ROOT}client/typescript/pack.sh`, cwd);
  assert.ok(readdirSync(cwd).includes(`randend-${version}-replay.html`));
  writeFileSync(`${cwd}/package.json`, '{"type": "module"}');
  run(
    "npm",
    "install",
    "--prefer-offline",
    "--no-audit",
    "--ignore-scripts",
    "--engine-strict",
    `./randend-${version}.tgz`,
    ...others,
  );
  for (const page of ["typescript", "fair-rounds"]) {
    writeFileSync(`${cwd}/${page}.ts`, codeBlocks(`${page}.md`, "ts").join(""));
  }
  const flags = ["--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
  run(
    `${ROOT}client/typescript/node_modules/.bin/tsc`,
    ...flags,
    "typescript.ts",
    "fair-rounds.ts",
  );

  await t.test("the guide replays its request", () => {
    assert.match(
      run("node", "typescript.js"),
      /^(\{.*\}) randen-record1\.randen1\.keyed\.\S+\n\1\n.*\n.*\n100000\n$/,
    );
  });

  await t.test("a fair round checks out", () => {
    const printed = run("node", "fair-rounds.js", VALUE);
    const [, commitment, roll, record] = /^commitment: (.*)\nroll: (.*)\nrecord: (.*)\n$/.exec(
      printed,
    );
    const shown = JSON.parse(randen("record", "show", "--json", record));
    const [{ name, draw, values }] = shown.draws;
    assert.deepEqual(
      [shown.commitment, name, draw, values],
      [commitment, ["player", VALUE], "1", [roll]],
    );
  });

  await t.test("CommonJS can require it, and a client that is left open lets Node end", () => {
    const code = `require("randend").connect(process.env.RANDEN_SERVER)
      .then((client) => client.rngs().next()).then((rng) => console.log(rng.integer(4, 4)))`;
    assert.equal(run("node", "--input-type=commonjs", "--eval", code), "4\n");
  });

  await t.test("a bundle for runtimes that have only fetch uses the HTTP API", () => {
    const options = { entryPoints: [`${cwd}/fair-rounds.js`], format: "esm", platform: "browser" };
    buildSync({ ...options, bundle: true, outfile: `${cwd}/bundle.js` });
    env.RANDEN_SERVER = `http://${http}`;
    assert.match(run("node", "bundle.js", VALUE), /^roll: [1-6]$/m);
  });
});
