import js from "@eslint/js";

export default [
  { ignores: ["*", "!src"] },
  {
    files: ["src/**/static/*.js"],
    languageOptions: { sourceType: "script" },
    // The scripts share one scope, so only the type checker can tell which names exist.
    rules: { ...js.configs.recommended.rules, "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }], "no-control-regex": "off" },
  },
  { files: ["src/terrasift/mapping/live/static/*.js"], languageOptions: { sourceType: "module" } },
];
