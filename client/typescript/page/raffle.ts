// Repeats the raffle of docs/recipes.md.
import { Engine } from "../src/engine.js";
import { Session } from "../src/session.js";
import { element, foreignText, type Outcome } from "./view.js";

const MOST_BYTES = 2 ** 28;
const MOST_WINNERS = 10_000;

export interface Raffle {
  entrants: File | undefined;
  hashes: string;
  secret: string;
  publicValue: string;
  winners: number;
}

async function sha256(data: string | ArrayBuffer): Promise<string> {
  if (!isSecureContext) throw new Error("Open this page from a file, or over https.");
  const bytes = typeof data === "string" ? new TextEncoder().encode(data) : data;
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// `randen list` writes clean lines. The CLI tidies others, by rules that this page doesn't copy.
function linesOf(bytes: ArrayBuffer): string[] {
  let text;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error("The list of entrants is not UTF-8 text. Choose the file as it was published.");
  }
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  const untidy = lines.findIndex((line) => /^$|^\s|\s$|[\r\0]/.test(line));
  if (untidy < 0) return lines;
  throw new Error(
    `Line ${untidy + 1} of the list is blank, or has stray white space. Choose the file as it was published.`,
  );
}

function sessionOf(secret: string, publicValue: string): Session {
  let session;
  try {
    session = Session.fromToken(secret);
  } catch (error) {
    throw new Error(`The secret can’t be read: ${(error as Error).message}.`, { cause: error });
  }
  if (session.keyId)
    throw new Error("This token is not the secret, which starts with randen1.secret.");
  if (publicValue === "") throw new Error("Enter the public value.");
  return session.child(publicValue);
}

function draw(session: Session, lines: number, count: number): number[] {
  const { randen_alloc, randen_free, randen_raffle, memory } = Engine.get().exports;
  const token = new TextEncoder().encode(session.token);
  const size = 4 * count + token.length;
  const winners = randen_alloc(size);
  new Uint8Array(memory.buffer).set(token, winners + 4 * count);
  const code = randen_raffle(winners + 4 * count, token.length, lines, count, winners);
  const drawn = [...new Uint32Array(memory.buffer, winners, count)];
  randen_free(winners, size);
  if (code !== 0) throw new Error("This secret can’t draw a raffle.");
  return drawn;
}

export async function checkRaffle(raffle: Raffle): Promise<Outcome> {
  const { entrants, winners } = raffle;
  if (!entrants) throw new Error("Choose the file with the list of entrants.");
  if (entrants.size > MOST_BYTES) throw new Error("This page takes a list of up to 256 MiB.");
  // With more hashes, the organiser could choose afterwards which to reveal.
  const hashes: string[] = raffle.hashes.toLowerCase().match(/\b[0-9a-f]{64}\b/g) ?? [];
  if (hashes.length !== 2) {
    throw new Error(
      `The commitment must have two hashes of 64 characters. It has ${hashes.length}.`,
    );
  }
  const secret = raffle.secret.trim();
  const session = sessionOf(secret, raffle.publicValue);
  const bytes = await entrants.arrayBuffer();
  const lines = linesOf(bytes);

  // Line ends change on the way to a reader, and don't change the draw.
  const forms = {
    "list of entrants": [bytes, `${lines.join("\n")}\n`],
    secret: [secret, `${secret}\n`, `${secret}\r\n`],
  };
  for (const [what, saved] of Object.entries(forms)) {
    if ((await Promise.all(saved.map(sha256))).some((hash) => hashes.includes(hash))) continue;
    const explanation =
      "Either it is from another raffle, or it was changed after the commitment was published.";
    return {
      tone: "bad",
      headline: `✗ The ${what} does not match the commitment.`,
      explanation,
      details: [],
    };
  }
  const most = Math.min(lines.length, MOST_WINNERS);
  if (!Number.isInteger(winners) || winners < 1 || winners > most) {
    throw new Error(`The number of winners must be from 1 to ${most}.`);
  }
  const drawn = draw(session, lines.length, winners);
  return {
    tone: "good",
    headline: "✓ The list and the secret match the commitment.",
    explanation: `Of ${lines.length.toLocaleString("en")} entrants, the public value ${JSON.stringify(raffle.publicValue)} picks these winners, in order. Compare them with those announced.`,
    details: [element("ol", ...drawn.map((line) => element("li", foreignText(lines[line]))))],
  };
}
