import type { Contents } from "./engine.ts";
import type { Tab } from "./protocol.ts";

// Half-typed expressions run away easily. A large schema is slow once, and then cached.
const EXPRESSION_TIME = { limitSeconds: 10, graceSeconds: 1 };
const STYLESHEET_TIME = { limitSeconds: 90, graceSeconds: 10 };
const OTHER_TIME = { limitSeconds: 90, graceSeconds: 30 };
const CHARACTERS_PER_EXTRA_SECOND = 500_000;

export function timeAllowed(tab: Tab, { documents }: Contents, isUnlimited = false) {
  const takesExpressions = tab === "query" || tab === "table" || tab === "edit";
  const otherwise = tab === "xslt" ? STYLESHEET_TIME : OTHER_TIME;
  const { limitSeconds, graceSeconds } = takesExpressions ? EXPRESSION_TIME : otherwise;
  const characters = documents.reduce((total, { doc }) => total + doc.length, 0);
  const extraSeconds = characters / CHARACTERS_PER_EXTRA_SECOND;
  return { graceSeconds, limitSeconds: isUnlimited ? undefined : limitSeconds + extraSeconds };
}
