/** What a check found: a verdict, and the elements to show below it. */
export interface Outcome {
  tone: "good" | "bad" | "plain";
  headline: string;
  explanation: string;
  details: Node[];
}

export function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** Shows somebody else's text so that it can't hide a letter, or reorder what is around it. */
export function foreignText(text: string): HTMLElement {
  const spell = (letter: string) => `\\u{${(letter.codePointAt(0) ?? 0).toString(16)}}`;
  return element(
    "bdi",
    text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu, spell),
  );
}
