import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import { buildSync } from "esbuild";
import { chromium } from "playwright-core";
import { Rng } from "randend";
import { BIN, KEY, ROOT, scratch } from "./daemon.js";
import { codeBlocks } from "./manual.js";

const VECTORS = JSON.parse(readFileSync(`${ROOT}tests/vectors/rng_v1.json`, "utf8"));
const PAGE = new URL("../page/replay.html", import.meta.url).href;
const executablePath = process.env.PATH.split(":")
  .map((folder) => `${folder}/chromium`)
  .find(existsSync);
const { record, exported, commitment } = VECTORS.cases[0];

describe("in Chromium", { skip: !executablePath && "chromium is not on the PATH" }, () => {
  let browser;
  before(async () => {
    const args = ["--disable-quic", "--disable-background-networking", "--disable-gpu"];
    browser = await chromium.launch({ executablePath, args });
  });
  after(() => browser.close());

  /** The page, offline. Set RANDEN_SCREENSHOTS to a folder to get a picture of each test's end. */
  async function open(t, options) {
    const page = await browser.newPage({ offline: true, ...options });
    const noise = [];
    page.on("request", (request) => request.url() === PAGE || noise.push(request.url()));
    page.on("console", (message) => noise.push(message.text()));
    page.on("pageerror", (error) => noise.push(error));
    t.after(async () => {
      const folder = process.env.RANDEN_SCREENSHOTS;
      if (folder) await page.screenshot({ path: `${folder}/${t.name}.png`, fullPage: true });
      await page.close();
      assert.deepEqual(noise, []);
    });
    await page.goto(PAGE);
    return page;
  }

  async function submit(page, form, fields) {
    for (const [id, text] of Object.entries(fields)) await page.fill(`#${id}`, text);
    await page.click(`#${form}-form button`);
    return page.innerText(`#${form}-form .verdict p`);
  }

  const column = (page, n) => page.locator(`td:nth-child(${n})`).allInnerTexts();

  test("the vectors pass", async () => {
    const contents = `export { checkVectors } from "./vectors.js";`;
    const stdin = { contents, resolveDir: import.meta.dirname };
    const bundle = buildSync({ stdin, bundle: true, write: false, globalName: "bundle" });
    const page = await browser.newPage();
    await page.addScriptTag({ content: bundle.outputFiles[0].text });
    const count = await page.evaluate(
      (json) => window.bundle.checkVectors(JSON.parse(json)),
      readFileSync(`${ROOT}tests/vectors/rng_v1.json`, "utf8"),
    );
    assert.equal(count, VECTORS.cases.length);
  });

  test("the keyboard alone checks a record", async (t) => {
    const page = await open(t);
    for (const text of [exported, ` ${commitment.toUpperCase()}`]) {
      await page.keyboard.press("Tab");
      await page.keyboard.insertText(text);
    }
    await page.keyboard.press("Enter");
    assert.match(await page.innerText(".verdict p"), /commitment matches/);
    const results = await column(page, 4);
    assert.deepEqual(results.slice(0, 2), ["3", "0.00980517691703752"]);
    assert.ok(results.includes("2, 1, 4, 0, 3"));
  });

  test("a round counts only under the player's exact value", async (t) => {
    const page = await open(t);
    const check = (...path) => {
      const rng = Rng.fromSeed("round");
      rng.uuid();
      const roll = path.reduce((parent, name) => parent.child(name), rng).integer(1, 6);
      const fields = { record: rng.exportRecord(), commitment: rng.commitment, value: "k3x9 " };
      return submit(page, "record", fields).then((verdict) => ({ verdict, roll }));
    };
    for (const path of [
      ["player", "k3x9\ufe00"],
      ["player", "k3\u04459"],
      ["Player", "k3x9"],
      ["player", "k3x9", ""],
    ]) {
      assert.match((await check(...path)).verdict, /Your value was not used/);
    }
    const { verdict, roll } = await check("player", "k3x9");
    assert.match(verdict, /commitment and your value match/);
    assert.deepEqual(await column(page, 4), [String(roll)]);
  });

  test("a record is found as people paste it", async (t) => {
    const page = await open(t);
    const wrapped = exported.replace(/.{60}/g, "$&\r\n");
    for (const record of [
      ...VECTORS.same_records,
      wrapped,
      `{"record": "${exported}", "a": 1}`,
      `It is ${exported}. Bye`,
    ]) {
      assert.match(await submit(page, "record", { record, commitment }), /commitment matches/);
    }
    await page.fill("#commitment", "0");
    assert.equal(await page.locator(".verdict p, td").count(), 0);
  });

  test("a bad paste says what is wrong", async (t) => {
    const page = await open(t);
    for (const [fields, message] of [
      [{ record: "" }, /Paste a record/],
      [{ record: commitment }, /not a record/],
      [{ record }, /still sealed/],
      [{ record: exported.slice(0, -9) }, /can’t be read/],
      [{ record: `${exported}\n${VECTORS.cases[1].exported}` }, /several/],
      [{ record: exported, commitment: commitment.slice(1) }, /63 characters/],
      [{ record: exported, commitment: VECTORS.cases[1].commitment }, /does not match/],
      [{ record: exported, commitment: "", value: "k3x9" }, /add the commitment too/],
    ]) {
      assert.match(await submit(page, "record", fields), message);
      assert.deepEqual(await column(page, 4), []);
    }
  });

  test("names stay text, and fit on a phone", async (t) => {
    const page = await open(t, {
      viewport: { width: 360, height: 740 },
      isMobile: true,
      colorScheme: "dark",
    });
    const rng = Rng.fromSeed("phone");
    rng.child("<img src=x onerror=alert(1)>").integer(2n ** 63n - 1n, 2n ** 63n - 1n);
    rng.child("a\u202eb\ufe00".padEnd(90, "w")).text(2, ["<b>", "</b>"]);
    await submit(page, "record", { record: rng.exportRecord(), commitment: rng.commitment });
    const [markup, hidden] = await column(page, 1);
    assert.equal(markup, '"<img src=x onerror=alert(1)>"');
    assert.match(hidden, /^"a\\u\{202e\}b\\u\{fe00\}w+"$/);
    assert.equal((await column(page, 4))[0], "9223372036854775807");
    assert.equal(await page.locator("img, b").count(), 0);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 360));
  });

  test("the manual's raffle has the CLI's winners", async (t) => {
    const [cwd, KEYS] = [scratch(t), scratch(t)];
    writeFileSync(`${KEYS}/current`, `${KEY}\n`);
    const rows = Array.from({ length: 5000 }, (_, i) => `${i},zoë${i}@example.org\n`);
    writeFileSync(`${cwd}/entries.csv`, `ticket,email\n${rows.join("")}`);
    const script = codeBlocks("recipes.md", "sh").filter((block) =>
      block.includes("raffle.secret"),
    );
    const PATH = `${BIN}/client/cli:${process.env.PATH}`;
    const env = { PATH, KEYS, PUBLIC_VALUE: "4 8 15 16 23 42" };
    const winners = execFileSync("bash", ["--norc", "-ec", script.join("")], {
      cwd,
      env,
      encoding: "utf8",
      stdio: "pipe",
    });
    const read = (name) => readFileSync(`${cwd}/${name}`, "utf8");

    const page = await open(t);
    await page.press("summary", "Enter");
    const [list, hashes] = [read("entrants.txt"), read("commitment.txt")];
    const check = async (text, more) => {
      await page.setInputFiles("#entrants", {
        name: "entrants.txt",
        mimeType: "text/plain",
        buffer: Buffer.from(text),
      });
      const fields = { hashes, secret: read("raffle.secret"), "public-value": env.PUBLIC_VALUE };
      return submit(page, "raffle", { ...fields, ...more });
    };
    assert.match(await check(list.replace("zoë7@", "zoe7@")), /list of entrants does not match/);
    assert.match(await check(list, { secret: Rng.fromSeed("x").token }), /secret does not match/);
    assert.match(await check(list, { hashes: hashes + commitment }), /two hashes/);
    assert.match(await check(`\n${list}`), /Line 1 /);
    for (const saved of [`\ufeff${list.trim().replaceAll("\n", "\r\n")}`, list]) {
      assert.match(await check(saved), /match the commitment.*5,000 entrants/s);
      assert.deepEqual(await page.locator("li").allInnerTexts(), winners.trim().split("\n"));
    }
  });
});
