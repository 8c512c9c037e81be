import { readFileSync } from "node:fs";
import { ROOT } from "./daemon.js";

/** The code blocks of one language on a page of the manual. */
export function codeBlocks(page, language) {
  const text = readFileSync(`${ROOT}docs/${page}`, "utf8");
  return [...text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map(
    (found) => found[1],
  );
}
