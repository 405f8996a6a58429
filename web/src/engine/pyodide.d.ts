// The package declares no types for this module.
declare module "*/pyodide.asm.mjs" {
  const createPyodideModule: import("../../../wasm-build/pyodide.ts").PyodideConfig["createPyodideModule"];
  export default createPyodideModule;
}
