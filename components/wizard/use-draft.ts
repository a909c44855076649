import { omitBy, uniq } from "es-toolkit";
import { useState } from "react";
import { useSearchParam } from "@/components/data/use-search-param";
import { useViewer } from "@/components/data/viewer";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { JsonObject } from "@/lib/platform/json";
import type { Editable } from "@/lib/provisioning/deployments/get-deployment";
import type { StartingPoint } from "@/lib/provisioning/deployments/starting-point";
import type { TemplateLock } from "@/lib/provisioning/store/template-locks";
import { initialValues } from "@/lib/spec/read";
import { type Draft, draftKey, loadDraft, saveDraft } from "./draft";
import { placeIn } from "./place-fields";
import type { Loaded } from "./with-blueprint";

export interface WizardProps extends Loaded {
  editing?: Editable;
  startingPoint?: StartingPoint;
}

export interface DraftState {
  draft: Draft;
  storage: "empty" | "restored" | "saved" | "refused";
  update(changes: Partial<Draft>): void;
  /** Forgets the stored draft and leaves the form as it is. */
  forget(): void;
  startOver(): void;
}

export function lockIn({
  editing,
  startingPoint,
}: Pick<WizardProps, "editing" | "startingPoint">): TemplateLock | undefined {
  return editing?.lock ?? startingPoint?.lock ?? undefined;
}

export function withoutSuggested({ fields }: Blueprint, spec: JsonObject): JsonObject {
  return omitBy(spec, (_value, name) => Boolean(fields[name]?.suggested));
}

function freshDraft({ blueprint, accounts, editing, startingPoint }: WizardProps): Draft {
  if (editing) {
    const { name, region, account, lifetimeDays } = editing.deployment;
    const expiresInDays = lifetimeDays?.toString();
    return { name, region, accountId: account.id, spec: editing.spec, expiresInDays };
  }
  const [preset, values] = Object.entries(blueprint.presets)[0] ?? [];
  const fresh = {
    name: "",
    ...placeIn(accounts[0], blueprint),
    preset,
    spec: { ...initialValues(blueprint.fields), ...values },
  };
  if (!startingPoint) return fresh;
  const { kind, region, spec } = startingPoint;
  const placed = {
    ...fresh,
    region,
    accountId: accounts.find(({ id }) => id === startingPoint.accountId)?.id ?? fresh.accountId,
  };
  return kind === "builtOn"
    ? { ...placed, spec: { ...fresh.spec, ...spec } }
    : { ...placed, preset: undefined, spec };
}

export function useDraft(props: WizardProps): DraftState {
  const { blueprint, blueprintId, accounts, editing, startingPoint } = props;
  const [file] = useSearchParam("file");
  const key = draftKey(
    useViewer(),
    editing
      ? `${editing.deployment.id}@${uniq([editing.revision, editing.replaces]).join("-")}`
      : blueprintId,
    startingPoint?.id ?? file,
  );
  const [state, setState] = useState((): Pick<DraftState, "draft" | "storage"> => {
    const [stored, fresh] = [loadDraft(key), freshDraft(props)];
    if (!stored) return { draft: fresh, storage: "empty" };
    const accountId = accounts.some(({ id }) => id === stored.accountId) ? stored.accountId : fresh.accountId;
    return { draft: { ...stored, accountId, region: stored.region || fresh.region }, storage: "restored" };
  });
  const forget = (): void => void saveDraft(key, undefined, blueprint);
  return {
    ...state,
    forget,
    update(changes) {
      const draft = { ...state.draft, ...changes };
      setState({ draft, storage: saveDraft(key, draft, blueprint) ? "saved" : "refused" });
    },
    startOver() {
      forget();
      setState({ draft: freshDraft(props), storage: "empty" });
    },
  };
}
