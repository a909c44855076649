import { range, shuffle } from "es-toolkit";
import getPort from "get-port";

const FIRST_PORT = 18_000;
const PORTS_PER_WORKER = 1000;

const worker = Number(process.env.VITEST_POOL_ID ?? process.env.TEST_PARALLEL_INDEX ?? 0);
const first = FIRST_PORT + worker * PORTS_PER_WORKER;
const unused = shuffle(range(first, first + PORTS_PER_WORKER));

/**
 * A port for a program that binds it seconds later. From 32768 up, the system could give it to any socket meanwhile,
 * so each worker has a range of its own below that.
 */
export function freePort() {
  return getPort({ port: unused.pop() });
}
