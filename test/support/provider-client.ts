import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import services from "@pulumi/pulumi/proto/provider_grpc_pb.js";
import proto from "@pulumi/pulumi/proto/provider_pb.js";
import struct from "google-protobuf/google/protobuf/struct_pb.js";

const toStruct = (value) => struct.Struct.fromJavaScript(JSON.parse(JSON.stringify(value)));
const toJson = (value) => value?.toJavaScript() ?? {};

/** Calls the provider that a run's environment names, as the CLI would. A resource is `{ urn, id, inputs, outputs }`. */
export async function connectProvider(env, config) {
  const address = `127.0.0.1:${env.PULUMI_DEBUG_PROVIDERS.split(":")[1]}`;
  const client = new services.ResourceProviderClient(address, grpc.credentials.createInsecure(), {
    "grpc.enable_http_proxy": 0,
  });
  const call = (method, request) =>
    promisify(client[method].bind(client))(request).catch(({ details }) =>
      Promise.reject(new Error(details)),
    );
  const about = (Request, { urn, id }) => new Request().setUrn(urn).setId(id);
  await call("configure", new proto.ConfigureRequest().setArgs(toStruct(config)));
  return {
    close: () => client.close(),
    async check(urn, inputs, olds = {}) {
      const request = new proto.CheckRequest().setUrn(urn).setNews(toStruct(inputs)).setOlds(toStruct(olds));
      const answer = await call("check", request);
      const [failure] = answer.getFailuresList();
      if (failure) throw new Error(`${urn} has a problem: ${failure.getReason()}`);
      return toJson(answer.getInputs());
    },
    async diff(old, inputs, ignored) {
      const request = about(proto.DiffRequest, old).setOlds(toStruct(old.outputs)).setNews(toStruct(inputs));
      const answer = await call("diff", request.setIgnorechangesList(ignored));
      return { diffs: answer.getDiffsList(), keys: answer.getReplacesList() };
    },
    async create(urn, inputs) {
      const answer = await call(
        "create",
        new proto.CreateRequest().setUrn(urn).setProperties(toStruct(inputs)),
      );
      return { id: answer.getId(), outputs: toJson(answer.getProperties()) };
    },
    async update(old, inputs) {
      const request = about(proto.UpdateRequest, old)
        .setOlds(toStruct(old.outputs))
        .setNews(toStruct(inputs));
      return { id: old.id, outputs: toJson((await call("update", request)).getProperties()) };
    },
    /** Gives nothing if the resource is gone. */
    async read(old) {
      const request = about(proto.ReadRequest, old).setProperties(toStruct(old.outputs));
      const answer = await call("read", request.setInputs(toStruct(old.inputs)));
      return (
        answer.getId() && {
          ...old,
          inputs: toJson(answer.getInputs()),
          outputs: toJson(answer.getProperties()),
        }
      );
    },
    delete: (old) => call("delete", about(proto.DeleteRequest, old).setProperties(toStruct(old.outputs))),
  };
}
