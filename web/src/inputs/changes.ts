import type { Group } from "../engine/protocol.ts";
import type { Restore } from "./history.ts";

/** How a part of the workspace tells of its changes. */
export interface Changes {
  /** The user has entered something. `length` is that of the text being typed in, if any. */
  entered: (length?: number) => void;
  /** Makes a change that Undo can reverse. `announce` is for one that takes text away. */
  replace: (label: string, change: () => void, announce?: boolean) => void;
  /** During `replace`: the change does something that its label does not say. */
  tell: (sentence: string, keep?: Restore) => void;
  /** The files of a pane are no longer those that its settings were made for. */
  filesReplaced: (group: Group, how?: "pasted") => void;
}

/** Something that the user chose for certain files. It goes when they do. */
export interface Setting {
  /** What the user is told has been reset. Empty while there is nothing to lose. */
  readonly label: string;
  reset: (how?: "pasted") => void;
  checkpoint: () => Restore;
}
