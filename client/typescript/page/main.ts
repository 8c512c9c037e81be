import { checkRaffle } from "./raffle.js";
import { checkRecord } from "./record.js";
import { element, type Outcome } from "./view.js";

const field = (id: string) => document.getElementById(id) as HTMLInputElement;

function handle(id: string, check: () => Outcome | Promise<Outcome>): void {
  const form = document.getElementById(id) as HTMLFormElement;
  const [verdict, details] = form.querySelectorAll(".verdict, .details");
  let edits = 0;

  async function show(): Promise<void> {
    const started = edits;
    let outcome: Outcome;
    try {
      outcome = await check();
    } catch (error) {
      const explanation = (error as Error).message;
      outcome = { tone: "bad", headline: "Nothing was checked.", explanation, details: [] };
    }
    if (edits !== started) return;
    const message = element("p", element("strong", outcome.headline), outcome.explanation);
    message.className = outcome.tone;
    verdict.replaceChildren(message);
    details.replaceChildren(...outcome.details);
    verdict.scrollIntoView({ block: "nearest" });
  }

  // A verdict must never stand beside inputs that it was not given for.
  form.addEventListener("input", () => {
    edits++;
    verdict.replaceChildren();
    details.replaceChildren();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    void show();
  });
}

handle("record-form", () =>
  checkRecord(field("record").value, field("commitment").value, field("value").value),
);
handle("raffle-form", () =>
  checkRaffle({
    entrants: field("entrants").files?.[0],
    hashes: field("hashes").value,
    secret: field("secret").value,
    publicValue: field("public-value").value,
    winners: field("winners").valueAsNumber,
  }),
);
