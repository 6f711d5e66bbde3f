import js from "@eslint/js";
import globals from "globals";

// Paths are from the repository's root, where `npm run check` runs the linter.
export default [
  { ignores: ["mcp/app/echarts.min.js"] },
  js.configs.recommended,
  { files: ["mcp/app/*.js"], languageOptions: { sourceType: "script", globals: { ...globals.browser, echarts: "readonly" } } },
  { files: ["studio/web/assets/*.js"], languageOptions: { globals: { ...globals.browser, Figures: "readonly", Flash: "readonly" } } },
];
