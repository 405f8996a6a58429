// The pinned Pyodide, for the other folders.
export { loadPyodide, type PyodideAPI, type PyodideConfig } from "pyodide";
export type { PyBuffer, PyCallable } from "pyodide/ffi";
