/** What the user's disk holds, as far as the page can know. Undo does not change it. */

import type { Text } from "@codemirror/state";
import type { OnDisk } from "../engine/protocol.ts";
import type { TextFile } from "../text-file.ts";

export class Disk {
  readonly #files = new Map<string, { path: string; doc: Text }>();

  opened(files: TextFile[]): TextFile[] {
    for (const { name, path, doc } of files) if (path) this.#files.set(name, { path, doc });
    return files;
  }

  /** A download stands for the file of its name, but changes no archive that it came from. */
  saved(files: readonly TextFile[]): void {
    for (const { name, doc } of files) {
      const isSame = this.#files.get(name)?.doc.eq(doc);
      if (!isSame && !name.includes("!")) this.#files.set(name, { path: name, doc });
    }
  }

  pathsOf(files: readonly TextFile[]): OnDisk {
    const paths = files.flatMap(({ name, doc }) => {
      const known = this.#files.get(name);
      return known ? [[name, known.doc.eq(doc) ? known.path : null] as const] : [];
    });
    return Object.fromEntries(paths);
  }
}
