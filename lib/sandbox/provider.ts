import { promisify } from "node:util";
import * as grpc from "@grpc/grpc-js";
import plugin from "@pulumi/pulumi/proto/plugin_pb.js";
import services from "@pulumi/pulumi/proto/provider_grpc_pb.js";
import proto from "@pulumi/pulumi/proto/provider_pb.js";
import status from "@pulumi/pulumi/proto/status_pb.js";
import { difference, pick } from "es-toolkit";
import any from "google-protobuf/google/protobuf/any_pb.js";
import empty from "google-protobuf/google/protobuf/empty_pb.js";
import struct from "google-protobuf/google/protobuf/struct_pb.js";
import { messageOf } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import type { Lifecycle } from "./lifecycle";
import { HalfMade, Refusal } from "./refusal";
import type { SandboxProvider } from "./resource-type";
import { withLayout, withoutLayout } from "./state-layout";

type Configure = (config: JsonObject) => Promise<Lifecycle>;

function toStruct(value: JsonObject): struct.Struct {
  // The round trip drops undefined members, which protobuf refuses.
  return struct.Struct.fromJavaScript(JSON.parse(JSON.stringify(value)));
}

function toJson(value: struct.Struct | undefined): JsonObject {
  return JSON.parse(JSON.stringify(value?.toJavaScript() ?? {}));
}

/** A provider hands over the id and state of a failed creation in the error's details. */
function partialState(error: unknown): grpc.Metadata {
  const metadata = new grpc.Metadata();
  if (!(error instanceof HalfMade)) return metadata;
  const { id, state, message } = error;
  const failure = new proto.ErrorResourceInitFailed()
    .setId(id)
    .setProperties(toStruct(state))
    .setReasonsList([message]);
  const detail = new any.Any();
  detail.pack(failure.serializeBinary(), "pulumirpc.ErrorResourceInitFailed");
  const whole = new status.Status().setCode(grpc.status.UNKNOWN).setMessage(message).setDetailsList([detail]);
  metadata.set("grpc-status-details-bin", Buffer.from(whole.serializeBinary()));
  return metadata;
}

function typeOf(request: { getUrn(): string }): string {
  return request.getUrn().split("::")[2]?.split("$").at(-1) ?? "";
}

function implementation(
  pkg: SandboxProvider,
  version: string,
  configure: Configure,
): Partial<services.IResourceProviderServer> {
  let configured: Lifecycle | undefined;
  function lifecycle(): Lifecycle {
    if (!configured) throw new Error("The provider was used before it was configured");
    return configured;
  }

  function handle<Request, Response>(
    answer: (request: Request) => Response | Promise<Response>,
  ): grpc.handleUnaryCall<Request, Response> {
    return ({ request }, respond) => {
      Promise.resolve(request)
        .then(answer)
        .then(
          (response) => respond(null, response),
          (error) =>
            respond({ code: grpc.status.UNKNOWN, details: messageOf(error), metadata: partialState(error) }),
        );
    };
  }

  function withProviderErrors<T>(work: Promise<T>, type: string, operation: string): Promise<T> {
    return work.catch((error) => {
      throw error instanceof Refusal ? new Error(pkg.describe(error, type, operation)) : error;
    });
  }

  return {
    attach: handle(() => new empty.Empty()),
    cancel: handle(() => new empty.Empty()),
    getPluginInfo: handle(() => new plugin.PluginInfo().setVersion(version)),
    checkConfig: handle((request) => new proto.CheckResponse().setInputs(request.getNews())),
    configure: handle(async (request) => {
      configured = await configure(toJson(request.getArgs()));
      return new proto.ConfigureResponse().setSupportspreview(true);
    }),
    check: handle((request) => {
      const [type, inputs] = [typeOf(request), toJson(request.getNews())];
      const errors = lifecycle().check(type, inputs, toJson(request.getOlds()));
      return new proto.CheckResponse()
        .setInputs(toStruct(lifecycle().checked(type, inputs)))
        .setFailuresList(errors.map((reason) => new proto.CheckFailure().setReason(reason)));
    }),
    diff: handle((request) => {
      const state = withoutLayout(toJson(request.getOlds()));
      const all = lifecycle().diff(typeOf(request), state, toJson(request.getNews()), request.getId());
      const changed = difference(all.changed, request.getIgnorechangesList());
      const replacing = difference(all.replacing, request.getIgnorechangesList());
      const { DIFF_NONE, DIFF_SOME } = proto.DiffResponse.DiffChanges;
      return new proto.DiffResponse()
        .setChanges(changed.length > 0 ? DIFF_SOME : DIFF_NONE)
        .setDiffsList(changed)
        .setReplacesList(replacing);
    }),
    create: handle(async (request) => {
      if (request.getPreview()) return new proto.CreateResponse().setProperties(request.getProperties());
      const type = typeOf(request);
      const inputs = toJson(request.getProperties());
      const { id, state } = await withProviderErrors(lifecycle().create(type, inputs), type, "Create");
      return new proto.CreateResponse().setId(id).setProperties(toStruct(withLayout(state)));
    }),
    read: handle(async (request) => {
      const recorded = withoutLayout(toJson(request.getProperties()));
      const state = await lifecycle().withLock(() =>
        lifecycle().read(typeOf(request), request.getId(), recorded),
      );
      if (!state) return new proto.ReadResponse();
      // A bridged provider overwrites each input with what it read.
      const inputs = pick(state, Object.keys(toJson(request.getInputs())));
      return new proto.ReadResponse()
        .setId(request.getId())
        .setProperties(toStruct(withLayout(state)))
        .setInputs(toStruct(inputs));
    }),
    update: handle(async (request) => {
      const type = typeOf(request);
      const change = [withoutLayout(toJson(request.getOlds())), toJson(request.getNews())] as const;
      const state = request.getPreview()
        ? lifecycle().updatedState(type, ...change)
        : await withProviderErrors(lifecycle().update(type, request.getId(), ...change), type, "Modify");
      return new proto.UpdateResponse().setProperties(toStruct(withLayout(state)));
    }),
    delete: handle(async (request) => {
      // A real provider checks the layout of the state before a deletion too.
      withoutLayout(toJson(request.getProperties()));
      await withProviderErrors(
        lifecycle().delete(typeOf(request), request.getId()),
        typeOf(request),
        "Delete",
      );
      return new empty.Empty();
    }),
  };
}

/** Serves one provider on loopback for one run: a provider's configuration belongs to its instance. */
export async function serveProvider(
  pkg: SandboxProvider,
  version: string,
  configure: Configure,
): Promise<{ port: number; close(): void }> {
  const server = new grpc.Server();
  const handlers = Object.entries(implementation(pkg, version, configure)).flatMap(([name, handler]) =>
    handler ? [[name, handler]] : [],
  );
  server.addService(services.ResourceProviderService, Object.fromEntries(handlers));
  const port = await promisify(server.bindAsync.bind(server))(
    "127.0.0.1:0",
    grpc.ServerCredentials.createInsecure(),
  );
  return { port, close: () => server.forceShutdown() };
}
