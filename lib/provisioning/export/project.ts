import { stringify } from "yaml";
import { type Program, PROJECT } from "@/lib/engine/program";
import type { Json } from "@/lib/platform/json";
import { toTypeScript } from "./typescript";

const EXPORTED_STACK = "main";

interface Source {
  id: string;
  name: string;
  program: Program;
  state: Json;
  /** This tells the reader how to give the provider its credentials. */
  credentialAdvice: string;
}

function readme({ name, credentialAdvice }: Source): string {
  return `# ${name}

A Pulumi project with the state of resources that already exist. To take them over, ${credentialAdvice}, then:

\`\`\`sh
npm install
pulumi stack init ${EXPORTED_STACK}
pulumi stack import --file state.json
pulumi preview   # shows no changes
\`\`\`

Then choose Forget on the deployment in Slipway, so that the resources have one owner.

Neither the program nor the state holds a secret. Inputs that had one are listed under \`ignoreChanges\`. Before you replace such a resource, set the secret with \`pulumi config set --secret\` and remove that entry.
`;
}

function json(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

export function projectFiles(source: Source): Record<string, string> {
  const { id, name, program, state } = source;
  const { sdk, version } = program.provider.package;
  return {
    "README.md": readme(source),
    "Pulumi.yaml": stringify({ name, runtime: "nodejs", description: "Exported from Slipway" }),
    "package.json": json({
      name,
      private: true,
      main: "index.ts",
      dependencies: { "@pulumi/pulumi": "^3.248.0", typescript: "^5.9.0", ...(sdk && { [sdk]: version }) },
    }),
    "tsconfig.json": json({
      compilerOptions: {
        strict: true,
        target: "es2022",
        module: "nodenext",
        moduleResolution: "nodenext",
        skipLibCheck: true,
      },
      files: ["index.ts"],
    }),
    "index.ts": toTypeScript(program),
    // A URN holds the names of its stack and project.
    "state.json": json(state)
      .replaceAll(`urn:pulumi:${id}::${PROJECT}::`, `urn:pulumi:${EXPORTED_STACK}::${name}::`)
      .replaceAll(`:Stack::${PROJECT}-${id}`, `:Stack::${name}-${EXPORTED_STACK}`),
  };
}
