import type {
  DiagnosticEvent,
  EngineEvent,
  OpType,
  StepEventMetadata,
  UpOptions,
} from "@pulumi/pulumi/automation/index.js";
import { remove } from "es-toolkit";
import stripAnsi from "strip-ansi";
import { messageOf } from "@/lib/platform/errors";
import { isCloudResource, nameOf } from "../internals/names";
import { PLAN_FILE } from "../internals/stacks";
import {
  type Failure,
  logEvent,
  type ResourceName,
  type RunEvent,
  stepEvent,
  type StepOperation,
  type StepState,
} from "../types";
import { readFailure } from "./failure";
import { differencesOf } from "./plan";

const OPERATION_OF: Partial<Record<OpType, StepOperation>> = {
  create: "create",
  "create-replacement": "create",
  update: "update",
  delete: "delete",
  "delete-replaced": "delete",
};

type WatchOptions = Pick<
  UpOptions,
  "onEvent" | "onOutput" | "onError" | "signal" | "color" | "suppressProgress"
>;

/** Turns what one CLI command says into run events, and remembers its errors. */
export class Observer {
  private readonly errors: DiagnosticEvent[] = [];
  private readonly unfinishedLine = { stdout: "", stderr: "" };
  private stderr = "";
  /** The engine drops these from its state first, but they are deleted only when their parent is. */
  private readonly droppedParts: StepEventMetadata[] = [];
  /** This is set once a step has ended or an update has begun, since an update can fail half done. */
  changedAnything = false;
  stepDone = false;
  stepFailed = false;
  /** Maps each URN to the inputs that its failed update was to change. */
  readonly failedInputs = new Map<string, string[]>();

  constructor(
    private readonly cancelled: AbortSignal,
    private readonly emit: (event: RunEvent) => void,
    private readonly applying: boolean,
    /** These ids are deleted together with another resource. */
    private readonly parts: string[] = [],
  ) {}

  /** A quiet command adds nothing to the log but its errors. */
  options({ quiet = false } = {}): WatchOptions {
    this.cancelled.throwIfAborted();
    // The SDK misses an abort that comes before the CLI has started, so it is passed on once the CLI speaks.
    const interrupt = new AbortController();
    let started = false;
    const forward = (): void => {
      if (started && this.cancelled.aborted) interrupt.abort();
    };
    this.cancelled.addEventListener("abort", forward);
    return {
      signal: interrupt.signal,
      color: "never",
      suppressProgress: true,
      onEvent: (event) => this.onEvent(event),
      onOutput: (chunk) => {
        started = true;
        forward();
        if (!quiet) this.onText("stdout", chunk);
      },
      onError: (chunk) => {
        this.stderr += chunk;
        this.onText("stderr", chunk);
      },
    };
  }

  /** Collects a preview's steps. A resource without a step is shown as kept, so a partial list is refused. */
  async stepsOf(
    preview: (options: WatchOptions) => Promise<unknown>,
    { quiet = false } = {},
  ): Promise<StepEventMetadata[]> {
    const steps: StepEventMetadata[] = [];
    let complete = false;
    await preview({
      ...this.options({ quiet }),
      onEvent: (event) => {
        this.onEvent(event);
        if (event.resourcePreEvent) steps.push(event.resourcePreEvent.metadata);
        if (event.summaryEvent) complete = true;
      },
    });
    if (!complete) throw new Error("The engine's report of the plan is incomplete. Try again.");
    return steps;
  }

  failure(thrown: unknown): Failure {
    const diagnostic = this.errors.find(({ urn }) => urn && isCloudResource(urn)) ?? this.errors[0];
    // The SDK's own message repeats the command line and all output, so only its error line is used.
    const fallback =
      /^.*error: .*$/m.exec(this.stderr || messageOf(thrown))?.[0] ?? messageOf(thrown).slice(0, 500);
    const resource = diagnostic?.urn && isCloudResource(diagnostic.urn) ? nameOf(diagnostic.urn) : undefined;
    return { ...readFailure(stripAnsi(diagnostic?.message ?? fallback)), resource };
  }

  /** Lists the cloud's resources that have reported an error. */
  get failedUrns(): string[] {
    return this.errors.flatMap(({ urn }) => (urn && isCloudResource(urn) ? [urn] : []));
  }

  forgetErrors(): void {
    this.errors.length = 0;
    this.stderr = "";
    this.stepFailed = false;
  }

  /** Removes the errors that one resource has reported and `explains` accounts for. Returns whether there were any. */
  dismiss(urn: string, explains: (error: string) => boolean): boolean {
    return remove(this.errors, (error) => error.urn === urn && explains(stripAnsi(error.message))).length > 0;
  }

  /** Gives an observer for a command whose output and errors must not count as the run's. */
  silent(): Observer {
    return new Observer(this.cancelled, () => {}, false);
  }

  imported(resource: ResourceName): void {
    this.emit(stepEvent(resource, "import", "done"));
  }

  flush(): void {
    for (const rest of Object.values(this.unfinishedLine)) this.log(rest);
  }

  /** Only whole lines are logged, because a secret split across two chunks would escape redaction. */
  private onText(stream: "stdout" | "stderr", chunk: string): void {
    const lines = (this.unfinishedLine[stream] + chunk).split(/\r?\n/);
    this.unfinishedLine[stream] = lines.pop() ?? "";
    for (const line of lines) this.log(line);
  }

  log(line: string): void {
    const text = stripAnsi(line).trimEnd();
    // The CLI's advice on its plan file is for a terminal; the file is gone when the run ends.
    if (text && !text.includes(PLAN_FILE)) this.emit(logEvent(text));
  }

  /** Diagnostics other than errors are dropped: debug ones hold secret inputs in plain text. */
  private onEvent(event: EngineEvent): void {
    const { diagnosticEvent, resourcePreEvent, resOutputsEvent, resOpFailedEvent } = event;
    if (diagnosticEvent?.severity === "error") this.errors.push(diagnosticEvent);
    if (resourcePreEvent) this.step(resourcePreEvent.metadata, "started");
    if (resOutputsEvent) this.step(resOutputsEvent.metadata, "done");
    if (resOpFailedEvent) this.step(resOpFailedEvent.metadata, "failed");
  }

  private step(metadata: StepEventMetadata, state: StepState): void {
    const { op, urn } = metadata;
    const operation = OPERATION_OF[op];
    if (!this.applying || !operation || !isCloudResource(urn)) return;
    const id = metadata.old?.id ?? "";
    if (operation === "delete" && this.parts.includes(id) && state !== "failed") {
      if (state === "done") this.droppedParts.push(metadata);
      return;
    }
    if (operation === "delete" && state === "done")
      for (const part of remove(this.droppedParts, ({ old }) => Boolean(old?.id.startsWith(id))))
        this.emit(stepEvent(nameOf(part.urn), operation, state));
    this.changedAnything ||= state === "done" || operation === "update";
    this.stepDone ||= state === "done";
    this.stepFailed ||= state === "failed";
    if (state === "failed" && operation === "update")
      this.failedInputs.set(urn, differencesOf(metadata).differing);
    this.emit(stepEvent(nameOf(urn), operation, state));
  }
}
