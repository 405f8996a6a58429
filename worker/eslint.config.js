export { default } from "../wasm-build/eslint.config.js";
