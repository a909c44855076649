// conda-forge's Pulumi CLI comes without its Node.js language host, a Go program whose one job here is to start
// the SDK's own runner. This stands in for it where it is missing.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { join } from "node:path";
import process from "node:process";
import grpc from "@grpc/grpc-js";
import services from "@pulumi/pulumi/proto/language_grpc_pb.js";
import proto from "@pulumi/pulumi/proto/language_pb.js";
import plugin from "@pulumi/pulumi/proto/plugin_pb.js";

async function run({ request }, respond) {
  const runner = createRequire(join(request.getPwd(), "index.ts")).resolve("@pulumi/pulumi/cmd/run");
  const flags = {
    monitor: request.getMonitorAddress(),
    engine: process.argv.at(-1),
    project: request.getProject(),
    stack: request.getStack(),
    pwd: request.getPwd(),
  };
  const args = [
    runner,
    ...Object.entries(flags).flatMap(([name, value]) => [`--${name}`, value]),
    ...(request.getDryrun() ? ["--dry-run"] : []),
    ".",
  ];
  const [code] = await once(
    spawn(process.execPath, args, {
      stdio: "inherit",
      env: { ...process.env, PULUMI_NODEJS_TYPESCRIPT: "true" },
    }),
    "exit",
  );
  respond(null, new proto.RunResponse().setError(code ? `The program exited with ${code}` : ""));
}

const server = new grpc.Server();
server.addService(services.LanguageRuntimeService, {
  run,
  getPluginInfo: (_call, respond) => respond(null, new plugin.PluginInfo()),
  getRequiredPlugins: (_call, respond) => respond(null, new proto.GetRequiredPluginsResponse()),
});
server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (_error, port) =>
  process.stdout.write(`${port}\n`),
);
