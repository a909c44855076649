import { parentPort, workerData } from "node:worker_threads";
import { openPglite } from "./pglite";

// This thread takes messages of PostgreSQL's wire protocol and answers each batch. Null closes the database.

const database = await openPglite(workerData);

async function answer(request: Uint8Array): Promise<void> {
  const chunks: Uint8Array[] = [];
  await database.execProtocolRawStream(request, { onRawData: (bytes) => chunks.push(bytes.slice()) });
  // A Buffer can be a view of a larger pool, all of which would be copied to the other thread.
  parentPort?.postMessage(new Uint8Array(Buffer.concat(chunks)));
}

parentPort?.on("message", (request: Uint8Array | null) => {
  void (request ? answer(request) : database.close().then(() => parentPort?.close()));
});
parentPort?.postMessage("ready");
