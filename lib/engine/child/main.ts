import "@/lib/engine/internals/skip-closures";
import { spawn } from "node:child_process";
import { createRedactor } from "@/lib/engine/redact";
import { type EngineTask, type FromChild, LEASE_LOST, type ToChild } from "@/lib/engine/types";
import { loadProviders } from "./inline-program";
import { runTask } from "./run-task";

const LEASE_CHECK_MS = 250;

const cancelled = new AbortController();
let leaseEnd = Infinity;

// However this process ends, the pipe closes, and the shell kills the CLI and its plugins and removes the secrets on disk.
spawn("sh", ["-c", 'read -r _; kill -s KILL -- "-$0"; rm -rf "$1"', String(process.pid), process.cwd()], {
  detached: true,
  cwd: "/",
  stdio: ["pipe", "ignore", "ignore"],
});

loadProviders();

function send(message: FromChild): Promise<void> {
  return new Promise((resolve) => process.send?.(message, undefined, undefined, () => resolve()));
}

async function work(task: EngineTask): Promise<void> {
  const redact = createRedactor([...task.secrets, task.passphrase]);
  const { planned, ...rest } = await runTask(
    task,
    cancelled.signal,
    (event) => void send({ type: "event", event: redact(event) }),
  );
  await send({
    type: "result",
    result: { ...redact(rest), planned: planned && { ...planned, plan: redact(planned.plan) } },
  });
  process.exit();
}

/** A process that was kept waiting runs its timers before it reads the renewals that came meanwhile. */
function endIfLeaseLost(): void {
  setImmediate(() => Date.now() >= leaseEnd && process.exit(LEASE_LOST));
}

process.on("message", (message: ToChild) => {
  if (message.type === "cancel") cancelled.abort();
  if (message.type === "task") {
    Object.assign(process.env, message.env);
    setInterval(endIfLeaseLost, LEASE_CHECK_MS);
    void work(message.task);
  }
  if (message.type === "lease") leaseEnd = message.until;
});
process.on("disconnect", () => process.exit(1));
// When a step fails, the SDK rejects the outputs of every resource that waited for it. The engine reports the cause.
process.on("unhandledRejection", () => {});
