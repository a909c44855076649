// Node loads this into every thread of the tests. It makes the database's thread follow the clock of `useClock`.
import { getEnvironmentData } from "node:worker_threads";

const offset = getEnvironmentData("clockOffset");
if (offset) {
  const realNow = Date.now;
  Date.now = () => realNow() + offset[0];
}
