import type { Declaration, Fix, Output, Place, Sort } from "../engine/protocol.ts";

/** What a click in the results can do. */
export interface Actions {
  reveal: (place: Place, focus?: boolean) => void;
  query: (path: string) => void;
  applyFix: (fix: Fix) => void;
  turnPage: (offset: number) => void;
  /** Absent on the first page. */
  turnBack?: () => void;
  /** Makes an output the input. */
  reuse: (outputs: Output[]) => void;
  sort?: Sort;
  sortBy: (column: string) => void;
  addFields: () => void;
  applyPatch: () => void;
  showRepairs: () => void;
  /** What a schema allows at a path. */
  declarations: (path: string) => Promise<Declaration[]>;
}
