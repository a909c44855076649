import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import ts from "typescript-eslint";

const TESTS = ["**/*.test.ts", "e2e/**", "test/**", "playwright.config.ts", "vitest.config.ts"];
export default ts.config(
  { ignores: [".next/", ".cache/", "dist/", "slipway-data/", "test-results/", "next-env.d.ts"] },
  js.configs.recommended,
  ts.configs.strict,
  { files: ["scripts/*.js"], languageOptions: { globals: { process: "readonly", console: "readonly" } } },
  { files: ["app/**", "components/**"], ...reactHooks.configs.flat.recommended },
  {
    rules: {
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
    },
  },
  {
    files: ["**/*.ts", "**/*.tsx"],
    ignores: TESTS,
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/consistent-type-assertions": ["error", { assertionStyle: "never" }],
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/switch-exhaustiveness-check": [
        "error",
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
);
