import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["echarts.min.js"] },
  js.configs.recommended,
  { files: ["**/*.js"], languageOptions: { sourceType: "script", globals: { ...globals.browser, echarts: "readonly" } } },
];
