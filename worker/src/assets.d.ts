/** Written by bundle/main.ts. */
declare module "assets" {
  export const description: {
    version: string;
    instructions: string;
    tools: import("@modelcontextprotocol/server").Tool[];
  };
  export const interpreter: WebAssembly.Module;
  /** By their bytes, joined with commas. */
  export const generatedModules: Map<string, WebAssembly.Module>;
  export const stdlib: ArrayBuffer;
  export const packages: ArrayBuffer;
  export const lockFile: import("../../wasm-build/pyodide.ts").PyodideConfig["lockFileContents"];
  /** Null in the benchmark's baseline. */
  export const snapshotLayout: import("./snapshot.ts").SnapshotLayout | null;
  export const snapshotPieces: ArrayBuffer;
}

declare module "pyodide/pyodide.asm.mjs" {
  type Config = Required<import("../../wasm-build/pyodide.ts").PyodideConfig>;
  type Create = Config["createPyodideModule"];
  type Module = Awaited<ReturnType<Create>> & { growMemory(bytes: number): 1 | undefined };
  export default function createPyodideModule(...settings: Parameters<Create>): Promise<Module>;
}
