import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error" } },
  { files: ["src/console/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/console/**"], languageOptions: { globals: globals.node } },
];
