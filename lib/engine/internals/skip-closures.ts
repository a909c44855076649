import { createRequire, Module } from "node:module";

// Half of the SDK's load time goes to TypeScript and npm, which it needs only to turn functions into cloud code.
// No program here does that. This must be imported before the SDK is.
const sdk = createRequire(import.meta.url);
for (const name of ["codePaths", "serializeClosure"]) {
  const file = sdk.resolve(`@pulumi/pulumi/runtime/closure/${name}`);
  sdk.cache[file] = Object.assign(new Module(file), { loaded: true });
}
