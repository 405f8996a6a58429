/** From the browser's files and folders to texts. The engine unpacks and decodes them. */

import { LIMIT_BYTES, LIMIT_MIB, toBase64 } from "../bytes.ts";
import { listed } from "../dom.ts";
import type { Engine } from "../engine/engine.ts";
import type { ReplyOf } from "../engine/protocol.ts";
import { messageOf } from "../notice.ts";
import { baseName } from "../text-file.ts";
import { type Chosen, SKIPPED_FOLDER } from "./chosen.ts";

const HEAD_BYTES = 1024;
const MOST_FILES = 20_000;

/** `asParts` opens a workbook as the archive that it is, and not as its sheets. */
export async function read(
  chosen: Chosen[],
  engine: Engine,
  asParts: boolean,
): Promise<ReplyOf<"decode_files">> {
  const refused: string[] = [];
  const refuse = ({ name }: Chosen, cause: string) => {
    refused.push(`${name} was not opened. ${cause}`);
    return [];
  };
  const { picked, passedOver } = await worthOpening(chosen, engine);
  const fitting = picked.flatMap((each) =>
    each.file.size > LIMIT_BYTES
      ? refuse(each, `It is over the limit of ${LIMIT_MIB} MiB. Use the command line for it.`)
      : each,
  );
  if (fitting.reduce((total, { file }) => total + file.size, 0) > LIMIT_BYTES) {
    throw new Error(`Together the files pass the limit of ${LIMIT_MIB} MiB. Use the command line.`);
  }
  const files = await Promise.all(
    fitting.map((each) =>
      toBase64(each.file).then(
        (base64) => ({ name: each.name, base64, isLoose: each.isLoose }),
        (error: unknown) => refuse(each, messageOf(error)),
      ),
    ),
  );
  const decoded = await engine.ask("decode_files", { files: files.flat(), asParts });
  const notes = passedOver.length ? [`Passed over ${listed(passedOver)}.`] : [];
  return {
    files: decoded.files,
    refused: [...refused, ...decoded.refused],
    notes: [...decoded.notes, ...notes],
  };
}

/** Every file that was chosen by itself, and those of a folder that the server would list. */
async function worthOpening(chosen: Chosen[], engine: Engine) {
  const loose = chosen.filter(({ name }) => !name.includes("/"));
  const nested = chosen.filter(({ name }) => name.includes("/") && !SKIPPED_FOLDER.test(name));
  if (nested.length > MOST_FILES) {
    const limit = MOST_FILES.toLocaleString("en");
    throw new Error(`The folder has more than ${limit} files. Use the command line for it.`);
  }
  const heads = await Promise.all(
    nested.map(async ({ name, file }) => ({
      name,
      base64: await toBase64(file.slice(0, HEAD_BYTES)).catch(() => null),
    })),
  );
  const treatments = await engine.ask("select_files", { heads });
  const selected = nested.filter((_, index) => treatments[index] === "open");
  const folders = chosen.flatMap(({ name }) => SKIPPED_FOLDER.exec(name)?.[0].slice(1) ?? []);
  const passedOver = [
    ...new Set(folders.filter((folder) => folder !== ".git/")),
    ...nested
      .filter((_, index) => treatments[index] === "mention")
      .map(({ name }) => baseName(name)),
  ];
  // Names are relative to a folder that was chosen alone, as under `--documents`.
  const isAlone = !loose.length && new Set(nested.map(({ name }) => name.split("/")[0])).size === 1;
  const named = ({ name, file }: Chosen) => ({ name: name.slice(name.indexOf("/") + 1), file });
  const picked = [
    ...loose.map((each) => ({ ...each, isLoose: true })),
    ...(isAlone ? selected.map(named) : selected).map((each) => ({ ...each, isLoose: false })),
  ];
  return { picked, passedOver };
}
