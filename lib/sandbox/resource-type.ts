import type * as z from "zod";
import type { JsonObject } from "@/lib/platform/json";
import type { ShapeObject } from "@/lib/spec/shape";
import type { Refusal } from "./refusal";
import type { Place, Resource } from "./tenant";

/** How one resource type behaves, in the provider and in the cloud behind it. */
export interface ResourceType {
  idPrefix: string;
  /** The input that holds the parent's id. The resource's id starts with it, and it goes with the parent. */
  parent?: string;
  /** Builds an id as the provider does. `fresh` is the prefix with a random ending. */
  idOf?(inputs: JsonObject, fresh: string, place: Place): string;
  /** How long a create takes at the normal pace. */
  seconds: number;
  /** The resource launches machines, so it can be out of stock. */
  launches?: boolean;
  /** A change to one of these replaces the resource. */
  replaces: string[];
  /** A change to one of these is accepted and does nothing. */
  ignores?: string[];
  /** A change to one of these plans an update, which fails. */
  refuses?: string[];
  /** A change to one of these is an update that erases the resource's data. */
  wipes?: string[];
  /** The provider does not even plan a change to one of these. */
  suppresses?(inputs: JsonObject): string[];
  /** A change to one of these is for the machines that start later. */
  newNodes?: string[];
  /** A change to one of these stops and starts the machine. */
  restarts?: string[];
  /** A change to one of these orders a subscription. */
  buys?: string[];
  /** The provider sets these with a second call, once the resource is ready. */
  setsLater?: string[];
  /** The cloud never reports these. */
  unread?: string[];
  /** Once set, these keep their value when the input is removed. */
  sticky?: string[];
  /** What the provider takes and reports for an input that is not set, where that is not zero. */
  defaults?: JsonObject;
  /** Like `defaults`, but a read omits them, so an import lacks them and the provider plans to set them. */
  unreadDefaults?: JsonObject;
  /** The provider's error for a resource that is gone, if it fails instead of reporting it as deleted. */
  whenGone?: Partial<Record<"read" | "delete", (id: string) => Error>>;
  /** The provider reports the deletion as done without calling the cloud. */
  neverDeleted?: boolean;
  /** Removing one of these plans an update, which sends nothing. */
  keeps?: string[];
  /** Computed outputs that the provider plans an update for if the state lacks them. */
  expects?: string[];
  /** No two resources of the type may agree in all of these. */
  unique?: string[];
  /** At most one input of each set may be given. */
  conflicts?: string[][];
  /** At least one of these must be given, if only as empty text. */
  needsOneOf?: string[];
  /** The paths of what is passed to the cloud and never kept by it. */
  secrets?: string[];
  /** The provider's own limits on inputs, checked when it plans. */
  limits?: Record<string, z.ZodType>;
  /** The cloud's limits on inputs, checked when they are sent. */
  cloudLimits?: Record<string, z.ZodType>;
  /** The service role that creating the resource needs. */
  role?(inputs: JsonObject): string;
  /** Inputs that hold the id of another resource, by path without indexes, and that resource's type. */
  references?: Record<string, string | string[]>;
  /** The cloud's own checks, which throw a `Refusal`. `previous` is given for an update. */
  validate?(inputs: JsonObject, place: Place, previous?: Resource): void;
  /** The cloud's checks of a deletion. */
  validateDelete?(resource: Resource, place: Place): void;
  /** The provider's wait after a deletion. It throws where the real wait would time out. */
  awaitDeletion?(id: string, place: Place): void;
  /** The values that the provider sends in place of those that it was given. */
  sends?(inputs: JsonObject, previous?: Resource): JsonObject;
  /** The values that the provider reads back in place of those it sent, also after a create or update. */
  reads?(resource: Resource, place: Place, state: JsonObject): JsonObject;
  /** What the cloud adds, or fills in for inputs that were left out. */
  outputs?(id: string, inputs: JsonObject, place: Place): JsonObject;
}

/** One provider package that the Sandbox answers for. */
export interface SandboxProvider {
  types: Record<string, ResourceType>;
  shapes: Record<string, ShapeObject>;
  /** Checks the provider's configuration and returns where its resources go. */
  place(config: JsonObject, tenant: Place["tenant"]): Place;
  refusals: Record<"outOfStock" | "denied" | "throttled", () => Refusal>;
  /** Formats a refusal as the real provider does. */
  describe(refusal: Refusal, type: string, operation: string): string;
  /** Formats the error of a creation that failed while the provider waited for it. */
  describeHalfMade(id: string, type: string): string;
}

export function words([text = ""]: TemplateStringsArray): string[] {
  return text.split(/\s+/);
}
