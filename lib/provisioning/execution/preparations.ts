import { isAfter } from "date-fns";
import { memoize, pick } from "es-toolkit";
import { type CloudWriter, WRITER } from "@/lib/clouds/writer";
import type { State } from "@/lib/engine/internals/state";
import {
  type EngineResult,
  type Failure,
  logEvent,
  type PlanStep,
  stepEvent,
  type StepState,
} from "@/lib/engine/types";
import { accessTo } from "@/lib/identity/accounts/access";
import type { Services } from "@/lib/identity/core/context";
import { isAppError, messageOf } from "@/lib/platform/errors";
import { withPreparations } from "../core/plan";
import { lastSeqOf, stepsBetween } from "../runs/events";
import type { LoadedRun } from "../store/loaded-deployment";
import { lastConfirmedRun } from "../store/runs";
import type { EventWriter } from "./event-writer";

// The provider neither empties a queue nor uninstalls an addon that it is to delete, so the engine asks for that first.

/** This records a preparation that has touched the cloud. */
interface Begun {
  step: PlanStep;
  at: string;
  nodes?: number;
}

function writerOf({ clouds, vault }: Services, { account, deployment }: LoadedRun): CloudWriter {
  return clouds[WRITER](accessTo(vault, account), deployment.region);
}

function causeOf(error: unknown): string {
  return isAppError(error)
    ? `${error.problem.params?.code}: ${error.problem.params?.message}`
    : messageOf(error);
}

function report(events: EventWriter, step: PlanStep, state: StepState, nodes?: number): void {
  events.write(stepEvent(step, step.preparation ?? "empty", state, nodes));
}

/** Gives each emptied queue that still exists its nodes, and the settings that the state has for it. Returns what went wrong. */
async function undoEmptying(
  writer: CloudWriter,
  begun: Begun[],
  state: State,
  events: EventWriter,
): Promise<Failure | undefined> {
  let failure: Failure | undefined;
  for (const { step, at, nodes = 0 } of begun.filter(({ step }) => step.preparation === "empty")) {
    const queue = state.resources.find(({ id, pendingReplacement }) => id === step.id && !pendingReplacement);
    // A queue that replaced it has the same id.
    if (!queue || isAfter(queue.created ?? 0, at)) continue;
    try {
      await writer.undoEmptying({ type: step.type, id: queue.id, inputs: queue.inputs }, nodes);
      events.write(
        logEvent(
          `${step.name} was not deleted, so it has its settings again, and starts new nodes as they say.`,
        ),
      );
      report(events, step, "undone");
    } catch (error) {
      events.write(
        logEvent(`${step.name} could not be given its settings and nodes again (${causeOf(error)}).`),
      );
      failure = { reason: "leftEmpty", message: causeOf(error), resource: pick(step, ["name", "type"]) };
    }
  }
  return failure;
}

/** An apply that was interrupted may have had no worker left to undo its emptying. */
export async function undoInterruptedEmptying(
  services: Services,
  loaded: LoadedRun,
  state: State,
  events: EventWriter,
): Promise<void> {
  const { db } = services;
  const last = await lastConfirmedRun(db, loaded.deployment.id);
  if (last?.status !== "interrupted" || !last.plan?.steps.some(({ preparation }) => preparation)) return;
  const past = await stepsBetween(db, last.id, 0, await lastSeqOf(db, last.id));
  const emptied = last.plan.steps.flatMap((step): Begun[] => {
    const own = past.flatMap(({ event }) =>
      event.type === "step" && event.operation === "empty" && event.resource.name === step.name ? event : [],
    );
    const started = own.find((event) => event.state === "started");
    return started && !own.some((event) => event.state === "undone")
      ? [{ step, at: started.at, nodes: started.nodes }]
      : [];
  });
  await undoEmptying(writerOf(services, loaded), emptied, state, events);
}

export interface Preparations {
  steps: PlanStep[];
  prepare(id: string): Promise<boolean>;
  /** Call this once the engine has ended. It undoes each preparation that no deletion followed. */
  settle(result: EngineResult, readState: () => Promise<State>): Promise<EngineResult>;
}

export function startPreparations(
  services: Services,
  loaded: LoadedRun,
  state: State,
  cancelled: AbortSignal,
  events: EventWriter,
): Preparations {
  const { plan } = loaded.run;
  // A plan that has waited through an upgrade may not name its preparations.
  const steps = plan
    ? withPreparations(plan, loaded.blueprint).steps.filter(({ preparation }) => preparation)
    : [];
  const engineEnded = new AbortController();
  const signal = AbortSignal.any([cancelled, engineEnded.signal]);
  const begun: Begun[] = [];
  let latest = Promise.resolve(true);
  let failure: Failure | undefined;

  async function prepare(id: string): Promise<boolean> {
    const step = steps.find((one) => one.id === id);
    if (!step || signal.aborted) return false;
    const { inputs = {} } = state.resources.find((resource) => resource.id === id) ?? {};
    const begin = (nodes?: number): Promise<void> => {
      begun.push({ step, at: new Date().toISOString(), nodes });
      report(events, step, "started", nodes);
      // A recovery goes by this event, so it is stored before the cloud is touched.
      return events.flush();
    };
    try {
      await writerOf(services, loaded).prepareDeletion(
        { type: step.type, id, inputs },
        { signal, begin, log: (text) => events.write(logEvent(text)) },
      );
      report(events, step, "done");
      return true;
    } catch (error) {
      report(events, step, "failed");
      if (!signal.aborted)
        failure = { reason: "notEmptied", message: causeOf(error), resource: pick(step, ["name", "type"]) };
      return false;
    }
  }

  return {
    steps,
    prepare: memoize((id: string) => (latest = prepare(id))),
    async settle(result, readState) {
      engineEnded.abort();
      await latest;
      if (result.outcome === "succeeded" && !cancelled.aborted) return result;
      const leftEmpty =
        begun.length > 0 &&
        (await undoEmptying(writerOf(services, loaded), begun, await readState(), events));
      return {
        ...result,
        ...(failure && result.outcome === "failed" && { failure }),
        // The recovery of an interrupted run tries again.
        ...(leftEmpty && result.outcome !== "interrupted" && { outcome: "failed", failure: leftEmpty }),
        ...(begun.length > 0 && { untouched: false, withoutEffect: false }),
      };
    },
  };
}
