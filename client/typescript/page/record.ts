import { Engine } from "../src/engine.js";
import { RandenError } from "../src/errors.js";
import { element, foreignText, type Outcome } from "./view.js";

const COLUMNS = ["Name", "Draw", "Call", "Result"];
const TEXTS = ["text", "symbols"];
const POSITIONS = /shuffle|sample|choice/;

/** The fields of `randen record show --json`. Integers are strings, so that none is rounded. */
interface ShownRecord {
  commitment: string;
  draws: {
    name: string[];
    draw: string;
    kind: string;
    call: string;
    values: (string | number | (string | number)[])[];
    note: string;
  }[];
  left_out: string[];
}

function open(pasted: string): ShownRecord {
  const found = new Set(pasted.match(/randen-(secret-)?record\d+\.[\w.-]*[\w-]/g));
  if (found.size > 1) throw new Error("There are several records here. Paste one at a time.");
  if (pasted.trim() === "") throw new Error("Paste a record into the first box.");
  if (found.size === 0) {
    throw new Error("This is not a record. A record starts with randen-secret-record1.");
  }
  // A record may stand in a log line, or be wrapped by a mail program. Its tag fits only one reading.
  const [inLine] = found;
  const unwrapped = pasted.slice(pasted.indexOf(inLine)).replace(/\s/g, "");
  let problem = "";
  for (const record of [unwrapped, inLine]) {
    try {
      return JSON.parse(Engine.get().text("randen_record_show", record, 1)) as ShownRecord;
    } catch (error) {
      if (!(error instanceof RandenError)) throw error;
      problem =
        error.code === "failed_precondition"
          ? "This record is still sealed. Ask whoever runs the service for the exported record, " +
            "which “randen record export” makes from this one."
          : `The record can’t be read: ${error.message}. Copy all of it again.`;
    }
  }
  throw new Error(problem);
}

function table({ draws }: ShownRecord): HTMLElement {
  const rows = draws.map(({ name, draw, kind, call, values, note }) => {
    const show = (value: (typeof values)[number]): string => {
      if (Array.isArray(value)) return `[${value.map(show).join(", ")}]`;
      return TEXTS.includes(kind) ? JSON.stringify(value) : String(value);
    };
    const path = name.map((part) => JSON.stringify(part)).join(" / ") || "(no name)";
    const result = values.map(show).join(", ") + (note && ` (${note})`);
    const cells = [path, draw, call, result.trim()].map((text, i) => {
      const cell = element("td", foreignText(text));
      cell.dataset.label = COLUMNS[i];
      return cell;
    });
    return element("tr", ...cells);
  });
  const head = element("tr", ...COLUMNS.map((column) => element("th", column)));
  return element("table", element("thead", head), element("tbody", ...rows));
}

function details(shown: ShownRecord): Node[] {
  if (shown.draws.length + shown.left_out.length === 0) return [element("p", "It has no draws.")];
  const positions = shown.draws.some(({ kind }) => POSITIONS.test(kind));
  const notes = [
    ...shown.left_out.map((what) => `Not shown: ${what}.`),
    "Each name counts its own draws from 1. The record doesn’t say which name drew first.",
    ...(positions
      ? ["A shuffle, sample or choice gives positions in a list, and 0 is the first."]
      : []),
  ];
  return [table(shown), ...notes.map((note) => element("p", foreignText(note)))];
}

// The game chooses the names in its record, and each gives other results. So only the exact name of
// docs/fair-rounds.md counts, which no eye can check: some letters look alike.
function checkRound(shown: ShownRecord, value: string): Outcome {
  const wanted = JSON.stringify(["player", value]);
  const draws = shown.draws.filter(({ name }) => JSON.stringify(name) === wanted);
  if (draws.length === 0) {
    const explanation = `The commitment matches, but no draw shown is named exactly "player" / ${JSON.stringify(value)}. Either your value was another, or this round was not fair.`;
    return {
      tone: "bad",
      headline: "✗ Your value was not used.",
      explanation,
      details: details(shown),
    };
  }
  const explanation =
    "These results follow from your value and a secret that was fixed before it. " +
    "Check that their numbers and calls are those in the game’s rules.";
  const headline = "✓ The commitment and your value match.";
  return { tone: "good", headline, explanation, details: details({ ...shown, draws }) };
}

export function checkRecord(pasted: string, givenCommitment: string, givenValue: string): Outcome {
  const shown = open(pasted);
  const value = givenValue.trim();
  const commitment = givenCommitment.replace(/\s/g, "").toLowerCase();
  if (commitment === "" && value === "") {
    const explanation = "To check that it was fixed before the draw, add the commitment above.";
    return {
      tone: "plain",
      headline: "The record is whole.",
      explanation,
      details: details(shown),
    };
  }
  if (commitment === "") throw new Error("To check your value, add the commitment too.");
  if (!/^[0-9a-f]{64}$/.test(commitment)) {
    throw new Error(
      `A commitment has 64 of the digits 0 to 9 and letters a to f. This has ${commitment.length} characters` +
        (commitment.length === 64 ? ", and some are others." : "."),
    );
  }
  if (commitment !== shown.commitment) {
    const explanation = `The record belongs to the commitment ${shown.commitment}. Either it is from another round, or this round was not fair.`;
    return { tone: "bad", headline: "✗ The commitment does not match.", explanation, details: [] };
  }
  if (value !== "") return checkRound(shown, value);
  const explanation =
    "These results follow from the committed secret. That alone doesn’t make a round fair, " +
    "as each name gives other results: add your value above.";
  return {
    tone: "plain",
    headline: "The commitment matches.",
    explanation,
    details: details(shown),
  };
}
