// Finds members in the bytes of a JSON object or array without building any value. It checks no syntax:
// whoever parses the pieces does.

export interface Span {
  start: number;
  end: number;
}

const code = (character: string) => character.charCodeAt(0);
const [QUOTE, BACKSLASH, COLON, COMMA] = [code('"'), code("\\"), code(":"), code(",")];
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = [
  code("{"),
  code("}"),
  code("["),
  code("]"),
];
const SPACE = [..." \t\r\n"].map(code);
const LONGEST_ESCAPE = "\\u0000".length;

/** The object that is the value of `name` in the object at `start`. Of two, the last counts. */
export function findObject(json: Uint8Array, start: number, name: string): Span | undefined {
  let found: Span | undefined;
  let [depth, lastString, valueStart, wanted] = [0, json.subarray(0, 0), 0, false];
  for (let at = start; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) {
      const end = endOfString(json, at);
      if (depth === 1) lastString = json.subarray(at, end + 1);
      at = end;
    } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      if (++depth === 2) valueStart = at;
    } else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
      if (--depth === 0) break;
      if (depth === 1 && wanted && byte === CLOSE_OBJECT)
        found = { start: valueStart, end: at + 1 };
    } else if (depth === 1 && (byte === COLON || byte === COMMA)) {
      wanted = byte === COLON && spells(lastString, name);
      if (wanted) found = undefined;
    }
  }
  return found;
}

export function isArray(json: Uint8Array): boolean {
  return json.find(isNotSpace) === OPEN_ARRAY;
}

/** The members of an array, up to `most`. Undefined if its brackets do not close at the end. */
export function splitArray(json: Uint8Array, most: number): Uint8Array[] | undefined {
  const members: Uint8Array[] = [];
  let start = json.indexOf(OPEN_ARRAY) + 1;
  for (let [at, depth] = [start, 1]; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) at = endOfString(json, at);
    else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) depth++;
    else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) depth--;
    if (depth > 1 || (depth === 1 && byte !== COMMA)) continue;
    const member = json.subarray(start, at);
    if (depth === 1 || members.length || member.some(isNotSpace)) members.push(member);
    start = at + 1;
    if (members.length === most) return members;
    if (depth === 0) {
      return byte === CLOSE_ARRAY && !json.subarray(start).some(isNotSpace) ? members : undefined;
    }
  }
  return undefined;
}

function isNotSpace(byte: number): boolean {
  return !SPACE.includes(byte);
}

function endOfString(json: Uint8Array, opening: number): number {
  let at = opening + 1;
  while (at < json.length && json[at] !== QUOTE) at += json[at] === BACKSLASH ? 2 : 1;
  return at;
}

function spells(literal: Uint8Array, name: string): boolean {
  const couldFit = literal.length <= (name.length + 1) * LONGEST_ESCAPE;
  return couldFit && JSON.parse(new TextDecoder().decode(literal)) === name;
}
