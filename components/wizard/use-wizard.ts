import { keepPreviousData, type UseQueryResult } from "@tanstack/react-query";
import { isEqual, omitBy, uniqBy } from "es-toolkit";
import { get } from "es-toolkit/compat";
import { useState } from "react";
import * as z from "zod";
import { problemOf, call } from "@/components/data/call";
import { type Action, useAction } from "@/components/data/use-action";
import { useDebounced } from "@/components/data/use-debounced";
import { useRead } from "@/components/data/use-read";
import { useSearchParam } from "@/components/data/use-search-param";
import { withBlanks } from "@/lib/blueprints/spec-files/questions";
import { Region } from "@/lib/clouds/region";
import { LifetimeDays } from "@/lib/platform/input";
import { isError, type Issue, toIssues } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import { DeploymentName } from "@/lib/provisioning/core/deployment-name";
import type { Assessment } from "@/lib/provisioning/deployments/assess";
import type { PlanRequest } from "@/lib/provisioning/deployments/plan-deployment";
import type { Reading } from "@/lib/spec/read";
import { splitSecrets } from "@/lib/spec/secrets";
import type { Draft } from "@/components/data/draft";
import { questionsOf } from "./questions";
import { type DraftState, useDraft, type WizardProps } from "./use-draft";

export interface Wizard extends DraftState {
  /** The typed values, with the account's suggestions where they are empty. */
  values: JsonObject;
  reading: Reading;
  assessment: UseQueryResult<Assessment>;
  /** The assessment is of earlier values. */
  outdated: boolean;
  /** Those to show: an empty field is no fault until someone has cleared it or asked for the review. */
  issues: Issue[];
  /** Those that a loaded file left. */
  questions: Issue[];
  plan: Action<"planDeployment">;
  setValues(values: JsonObject): void;
  /** Stops asking. A field that needs a value stays empty. */
  skipQuestions(): void;
  /** Starts the plan, or returns the first issue that stands in its way. */
  review(): Promise<Issue | undefined>;
}

const Placed = z.object({ name: DeploymentName, region: Region, expiresInDays: LifetimeDays.optional() });

function placeIssues(draft: Draft): Issue[] {
  const { error } = Placed.safeParse(draft);
  return error ? toIssues(error) : [];
}

export function useWizard(props: WizardProps): Wizard {
  const { blueprint, blueprintId, editing, startingPoint } = props;

  const state = useDraft(props);
  const { draft } = state;
  const [reviewed, setReviewed] = useState<Draft>();

  const target = {
    blueprintId,
    accountId: draft.accountId,
    region: draft.region,
    deploymentId: editing?.deployment.id,
    costCentreId: draft.costCentreId,
    templateId: startingPoint?.kind === "template" && startingPoint.lock ? startingPoint.id : undefined,
    expiresInDays: LifetimeDays.safeParse(draft.expiresInDays).data ?? null,
  };
  const typed = withBlanks(blueprint, draft.questions ?? [], draft.spec);
  const proposal = { ...target, spec: splitSecrets(blueprint.fields, typed).spec };
  const asked = useDebounced(proposal);
  const assessment = useRead("assess", asked, { placeholderData: keepPreviousData, refetchInterval: 60_000 });
  const outdated = assessment.isPlaceholderData || JSON.stringify(asked) !== JSON.stringify(proposal);
  const suggested = assessment.data?.suggested ?? {};
  const values = { ...suggested, ...typed };
  const reading = blueprint.read(values, editing?.running);

  const [, setPlanned] = useSearchParam("planned", "replaceState");
  const plan = useAction("planDeployment", ({ deploymentId, revision }) => {
    state.forget();
    setPlanned(`${deploymentId}.${revision}`);
  });
  const refused =
    plan.error && isEqual(reviewed, draft)
      ? (problemOf(plan.error).issues ?? []).filter(({ path }) => path)
      : [];
  const isDue = ({ code, path }: Issue): boolean =>
    code !== "required" || reviewed !== undefined || get(values, path) === "";
  const questions = questionsOf(blueprint, draft, values);
  const all = [
    ...questions,
    ...placeIssues(draft),
    ...reading.issues,
    ...refused,
    ...(outdated ? [] : (assessment.data?.issues ?? [])),
  ];
  const issues = uniqBy([...all.filter(isError), ...all].filter(isDue), ({ path }) => path);

  async function review(): Promise<Issue | undefined> {
    setReviewed(draft);
    const current =
      outdated || !assessment.data ? await call("assess", proposal).catch(() => undefined) : assessment.data;
    const spec = { ...current?.suggested, ...typed };
    const blocking = [
      ...placeIssues(draft),
      ...questions,
      ...blueprint.read(spec, editing?.running).issues,
    ].find(isError);
    if (blocking) return blocking;
    const request: PlanRequest = {
      ...target,
      name: draft.name,
      basedOn: editing?.revision,
      replaces: editing?.replaces,
      spec,
    };
    return plan.mutateAsync(request).then(
      () => undefined,
      (error) => problemOf(error).issues?.find(({ path }) => path),
    );
  }

  // A suggested zone is kept once the user builds on it. A suggested list follows the fields that it comes from until it is edited.
  const setValues = (next: JsonObject): void =>
    state.update({ spec: omitBy(next, (value, name) => Array.isArray(value) && value === suggested[name]) });

  const skipQuestions = (): void => state.update({ spec: typed, questions: undefined });

  return {
    ...state,
    setValues,
    skipQuestions,
    values,
    reading,
    assessment,
    outdated,
    issues,
    questions,
    plan,
    review,
  };
}
