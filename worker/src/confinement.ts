// What Pyodide's own JavaScript sees in place of these globals. The bundler binds the names inside
// its two files, so nothing else is affected. A worker may not compile WebAssembly, and ours has no
// network, so everything is answered from the bundle.
import { generatedModules, interpreter, stdlib } from "assets";

const runtime = globalThis.WebAssembly;

function precompiled(bytes: Uint8Array): WebAssembly.Module {
  const module = generatedModules.get(bytes.join());
  if (!module) throw new runtime.CompileError("The module is not in the bundle");
  return module;
}

const substitutes = {
  Module: new Proxy(runtime.Module, {
    construct: (_, [bytes]) => precompiled(bytes as Uint8Array),
  }),
  compile: (bytes: Uint8Array) => Promise.resolve(precompiled(bytes)),
  instantiate: (module: WebAssembly.Module, imports: WebAssembly.Imports) =>
    Promise.resolve(new runtime.Instance(module, imports)),
  instantiateStreaming: (_: unknown, imports: WebAssembly.Imports) =>
    Promise.resolve({ module: interpreter, instance: new runtime.Instance(interpreter, imports) }),
};

export const WebAssembly = Object.setPrototypeOf(substitutes, runtime) as unknown;

export const location = "https://pyodide.invalid/";

/** Pyodide asks for the standard library, and for the interpreter, whose response goes unread. */
export const fetch = () => Promise.resolve({ ok: true, arrayBuffer: () => stdlib });

/** Python's warnings and crash reports can quote a document. */
export const console = new Proxy({}, { get: () => () => undefined });
