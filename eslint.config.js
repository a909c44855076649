import { readdirSync } from "node:fs";
import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import ts from "typescript-eslint";

const TESTS = ["**/*.test.ts", "e2e/**", "test/**", "playwright.config.ts", "vitest.config.ts"];
const FOUNDATIONS = ["blueprints", "clouds", "db", "engine", "providers", "spec", "spec-files", "advisor"];
const START_UP = ["cli", "sandbox", "worker"];
const DOMAIN = readdirSync("lib", { withFileTypes: true })
  .filter((entry) => entry.isDirectory() && ![...FOUNDATIONS, ...START_UP].includes(entry.name))
  .map(({ name }) => name);

const framework = {
  group: ["next", "next/*", "next-auth*", "next-intl*", "react", "@/app/*", "@/components/*"],
  message: "Code under lib/ knows nothing of the web framework.",
};
const startUp = {
  group: START_UP.map((folder) => `@/lib/${folder}/*`),
  message: "Only start-up code imports the Sandbox, the worker and the command line.",
};
const domain = {
  group: DOMAIN.map((folder) => `@/lib/${folder}/*`),
  allowTypeImports: true,
  message: "Imports point from the domain folders down, never back up.",
};
const pulumi = {
  group: ["@pulumi/*"],
  allowTypeImports: true,
  message: "Only lib/engine runs Pulumi.",
};
const cloudSdks = {
  group: ["@alicloud/*", "@volcengine/*"],
  message: "Only lib/clouds calls a cloud.",
};
const blueprints = {
  group: ["@/lib/blueprints/*"],
  message: "The Sandbox keeps its own tables, or it would share the blueprints' mistakes.",
};

function forbid(files, ...patterns) {
  return {
    files,
    ignores: TESTS,
    rules: { "@typescript-eslint/no-restricted-imports": ["error", { patterns }] },
  };
}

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
  forbid(["app/**", "components/**"], startUp, pulumi, cloudSdks),
  forbid(["lib/**"], framework, startUp, pulumi, cloudSdks),
  forbid(
    ["lib/blueprints/**", "lib/spec/**", "lib/spec-files/**", "lib/providers/**", "lib/db/**"],
    framework,
    startUp,
    domain,
    pulumi,
    cloudSdks,
  ),
  forbid(["lib/engine/**"], framework, startUp, domain, cloudSdks),
  forbid(["lib/clouds/**"], framework, startUp, domain, pulumi),
  forbid(["lib/sandbox/**"], framework, domain, blueprints),
  forbid(["lib/cli/**"], pulumi, cloudSdks),
);
