import "./skip-closures";
import { rmSync } from "node:fs";
import { createRedactor } from "../redact";
import type { EngineTask, FromChild, ToChild } from "../types";
import { runTask } from "./run-task";

const cancelled = new AbortController();
let working = false;

function send(message: FromChild): Promise<void> {
  // If the server has gone, the engine still has to finish its step and record it.
  return new Promise((resolve) => process.send?.(message, undefined, undefined, () => resolve()));
}

function exit(): never {
  // The server does the same, unless it was killed.
  rmSync(process.cwd(), { recursive: true, force: true });
  process.exit();
}

async function work(task: EngineTask): Promise<void> {
  working = true;
  const redact = createRedactor([...task.secrets, task.passphrase]);
  const { planned, ...rest } = await runTask(task, cancelled.signal, (event) => {
    void send({ type: "event", event: redact(event) });
  });
  const result = { ...redact(rest), planned: planned && { ...planned, plan: redact(planned.plan) } };
  await send({ type: "result", result });
  exit();
}

process.on("message", (message: ToChild) => {
  if (message.type === "cancel") cancelled.abort();
  else void work(message.task);
});
process.on("disconnect", () => (working ? cancelled.abort() : exit()));
// When a step fails, the SDK rejects the outputs of every resource that waited for it. The engine reports the cause.
process.on("unhandledRejection", () => {});
