import { eq } from "drizzle-orm";
import { isEqual, mapValues, omit, pick, pickBy } from "es-toolkit";
import * as z from "zod";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { LoadedSpec } from "@/lib/blueprints/spec-files/spec-file";
import { Region } from "@/lib/clouds/region";
import { type AccountView, listAccounts } from "@/lib/identity/accounts/list-accounts";
import type { Context } from "@/lib/identity/core/context";
import { AppError, invalid } from "@/lib/platform/errors";
import { LifetimeDays, parseInput } from "@/lib/platform/input";
import { isLeftOpen } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import { foldText } from "@/lib/platform/typing";
import { DeploymentName } from "@/lib/provisioning/core/deployment-name";
import { isSameName } from "@/lib/provisioning/core/typed-name";
import { requireApplicable } from "@/lib/provisioning/deployments/applicable";
import { assess } from "@/lib/provisioning/deployments/assess";
import { editRequest } from "@/lib/provisioning/deployments/edit-request";
import { type Editable, getEditable } from "@/lib/provisioning/deployments/get-deployment";
import type { PlanRequest } from "@/lib/provisioning/deployments/plan-deployment";
import { completedSpec } from "@/lib/provisioning/deployments/plan-from-preset";
import { type ResolvedSpec, resolveReferences } from "@/lib/provisioning/deployments/references";
import { teamDeployment } from "@/lib/provisioning/store/deployments";
import { valuesBeforeMoves } from "@/lib/provisioning/store/following";
import { type DeploymentSummary, summariesWhere } from "@/lib/provisioning/store/summaries";
import { deployments } from "@/lib/provisioning/tables";
import { takesId, withoutPaths } from "@/lib/spec/references";
import { STORED_SECRET } from "@/lib/spec/secrets";
import { answeredSpec } from "./file-answers";
import { FileInput, isAccountNamed, noteWording, sourceOf } from "./spec-files";

export const FileRequest = FileInput.extend({
  name: z
    .string()
    .optional()
    .describe("Instead of the file's. In a file of many resources, it picks the one of that name"),
  account: z
    .string()
    .optional()
    .describe(
      "Its name or id, instead of the file's. A new deployment needs one if the team has several of that cloud",
    ),
  region: Region.optional().describe("Instead of the file's"),
  values: z
    .record(z.string(), z.string())
    .default({})
    .describe("By a field's path, as they would be typed. They answer the file's questions"),
  secrets: z
    .record(z.string(), z.string())
    .default({})
    .describe("By field. Those that are left out stay as they are"),
  expiresInDays: LifetimeDays.optional(),
  costCentreId: z.string().optional(),
});
type FileRequest = z.output<typeof FileRequest>;

/** These notes are questions. They are answered before a plan is made, so the plan does not repeat them. */
const ANSWERED = ["dependsOn", "notGiven", "needsPlan"];

function notOneOf(path: string, choices: { name?: string }[]): AppError {
  return invalid([{ path, code: "oneOf", params: { values: choices.map(({ name }) => name).join(", ") } }]);
}

async function specIn({ fileReader }: Context, { name, ...input }: FileRequest): Promise<LoadedSpec> {
  const specs = await fileReader.specs(sourceOf(input));
  const [loaded, another] = specs.filter(
    (one) => specs.length === 1 || (name && isSameName(one.name ?? "", foldText(name).toLowerCase())),
  );
  if (loaded?.native && another) throw invalid([{ path: "name", code: "nameTaken" }]);
  if (!loaded) throw notOneOf("name", specs);
  // These questions are refused, because no field can answer them and there is nobody to ask.
  const unanswerable = loaded.notes.filter(({ code }) => code === "copiesOpen" || code === "blockOpen");
  if (unanswerable.length > 0) throw invalid(unanswerable);
  return loaded;
}

async function accountFor(
  ctx: Context,
  { cloud }: Blueprint,
  wanted: string | undefined,
): Promise<AccountView> {
  const possible = (await listAccounts(ctx)).filter((account) => account.cloud === cloud);
  const [account, another] = possible.filter((one) => !wanted || isAccountNamed(one, wanted));
  if (possible.length === 0) throw invalid([{ path: "account", code: "noAccountOfCloud" }]);
  if (!account || another) throw notOneOf("account", possible);
  return account;
}

/** A field that the file leaves open keeps its value, because choosing again could replace the machines. */
async function editedSpec(
  ctx: Context,
  blueprint: Blueprint,
  editable: Editable,
  { spec: file, unknown }: ResolvedSpec,
): Promise<JsonObject> {
  const { suggested } = await assess(ctx, editRequest(editable, withoutPaths(file, Object.keys(unknown))));
  const open = [
    ...blueprint
      .read(file)
      .issues.filter(isLeftOpen)
      .map(({ path }) => path),
    ...Object.keys(
      pickBy(blueprint.fields, ({ suggested, initial }) => Boolean(suggested) && initial !== undefined),
    ),
    ...Object.keys(suggested),
  ];
  const secrets = pickBy(editable.spec, (value) => value === STORED_SECRET);
  const spec = { ...secrets, ...pick(editable.spec, [...open, "imported"]), ...file };
  requireApplicable(blueprint, spec, editable.spec, editable.running);
  return spec;
}

/** Lists the fields that the advisor has moved, and that the file still has as they were before. Those ask for no change. */
async function leftToAdvisor(
  ctx: Context,
  blueprint: Blueprint,
  editable: Editable,
  spec: JsonObject,
): Promise<string[]> {
  const before = await valuesBeforeMoves(ctx.db, await teamDeployment(ctx, editable.deployment.id));
  const { values } = blueprint.read(spec, editable.spec);
  return Object.keys(before).filter(
    (name) => isEqual(values[name] ?? null, before[name]) && !isEqual(values[name], editable.spec[name]),
  );
}

/** An id that would be suggested from a deployment that is yet to come, such as its vSwitches, is unknown too. */
function withDependentIds(blueprint: Blueprint, { spec, unknown }: ResolvedSpec): ResolvedSpec {
  const [parent] = Object.values(unknown);
  if (!parent) return { spec, unknown };
  const missing = blueprint
    .read(spec)
    .issues.filter(isLeftOpen)
    .map(({ path }) => path);
  const dependent = pickBy(blueprint.fields, (field, name) => missing.includes(name) && takesId(name, field));
  return {
    spec: {
      ...spec,
      ...mapValues(dependent, (field) => (field?.control.kind === "list" ? [parent] : parent)),
    },
    unknown: { ...unknown, ...Object.fromEntries(Object.keys(dependent).map((name) => [name, parent])) },
  };
}

function requireSameBlueprint(
  { blueprintId: expected }: DeploymentSummary,
  { blueprintId: found }: LoadedSpec,
): void {
  if (found !== expected)
    throw invalid([{ path: "name", code: "otherBlueprint", params: { found, expected } }]);
}

export interface FilePlan extends Pick<ResolvedSpec, "unknown"> {
  request: PlanRequest & { spec: JsonObject };
  /** This is set if a deployment of the file's name exists. */
  editable: Editable | undefined;
  notes: string[];
}

/** Works out the request that makes the deployment of a file's name match the file. It stores nothing. */
export async function requestFromFile(
  ctx: Context,
  asked: FileRequest,
  coming?: string[],
): Promise<FilePlan> {
  const loaded = await specIn(ctx, asked);
  const { blueprintId } = loaded;
  const blueprint = await loadBlueprint(blueprintId);
  const { name } = parseInput(z.object({ name: DeploymentName }), { name: asked.name ?? loaded.name ?? "" });
  const [deployment] = await summariesWhere(ctx, eq(deployments.name, name));
  if (deployment) requireSameBlueprint(deployment, loaded);

  const named = { account: asked.account ?? loaded.account, region: asked.region ?? loaded.region };
  const { id: accountId } =
    deployment && !named.account ? deployment.account : await accountFor(ctx, blueprint, named.account);
  const region = named.region ?? deployment?.region;
  if (deployment && (accountId !== deployment.account.id || region !== deployment.region))
    throw new AppError("placementFixed");

  const editable = deployment && (await getEditable(ctx, { id: deployment.id }));
  const values = { ...asked.values, ...asked.secrets };
  const answered = answeredSpec(blueprint, loaded, { values, region: named.region, present: editable?.spec });
  if (!region) throw invalid([{ path: "region", code: "required" }]);
  const place = { name, accountId, region };
  const resolved = withDependentIds(
    blueprint,
    await resolveReferences(ctx, blueprint, answered, place, coming),
  );

  const fresh = { ...place, ...pick(asked, ["costCentreId"]), blueprintId, spec: resolved.spec };
  const request = editable
    ? { ...editRequest(editable, {}), spec: await editedSpec(ctx, blueprint, editable, resolved) }
    : { ...fresh, spec: await completedSpec(ctx, fresh, {}, Object.keys(resolved.unknown)) };
  const kept = editable ? await leftToAdvisor(ctx, blueprint, editable, request.spec) : [];
  const spec = { ...omit(request.spec, kept), ...pick(editable?.spec ?? {}, kept) };
  const notes = [
    ...loaded.notes.filter(({ code }) => !ANSWERED.includes(code)),
    ...(kept.length > 0 ? [{ path: kept.join(", "), code: "keptFromAdvisor" }] : []),
  ];
  return {
    request: { ...request, ...pick(asked, ["expiresInDays"]), spec },
    editable,
    unknown: resolved.unknown,
    notes: notes.map(await noteWording()),
  };
}
