/** How a part of the workspace tells of its changes. */
export interface Changes {
  /** The user has entered something. `length` is that of the text being typed in, if any. */
  entered: (length?: number) => void;
  /** Makes a change that Undo can reverse. `announce` is for one that takes text away. */
  replace: (label: string, change: () => void, announce?: boolean) => void;
}
