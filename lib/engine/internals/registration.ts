import type { Resource } from "@pulumi/pulumi";

/** Resolves once the engine has done the resource's step. Unlike `apply`, the SDK's private promise also tells of a failure. */
export async function untilRegistered({ urn }: Resource): Promise<void> {
  await Reflect.apply(Reflect.get(urn, "promise"), urn, []);
}
