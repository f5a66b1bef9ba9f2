import js from "@eslint/js";

const globals = { document: "readonly", HTMLElement: "readonly", HTMLInputElement: "readonly" };

export default [js.configs.recommended, { languageOptions: { globals } }];
