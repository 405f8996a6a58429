import type { Column, Fix, Place, Sort } from "../engine/protocol.ts";

/** What a click in the results can do. */
export interface Actions {
  reveal: (place: Place, focus?: boolean) => void;
  query: (path: string) => void;
  applyFix: (fix: Fix) => void;
  turnPage: (offset: number) => void;
  /** Absent on the first page. */
  turnBack?: () => void;
  /** Makes an output the input. */
  reuse: (text: string) => void;
  sort?: Sort;
  sortBy: (column: string) => void;
  addColumns: (columns: Column[]) => void;
  applyEdits: () => void;
}
