import { setEnvironmentData } from "node:worker_threads";
import { afterAll, beforeAll, vi } from "vitest";

/**
 * Sets this process's clock for a file's tests, and returns the function that sets it again. Unlike Vitest's, it keeps
 * running by the millisecond: the job queue takes only what was queued before the present.
 */
export function useClock(start) {
  const RealDate = Date;
  const offset = new Float64Array(new SharedArrayBuffer(8));
  const now = () => RealDate.now() + offset[0];
  const setNow = (time) => void (offset[0] = new RealDate(time) - RealDate.now());
  beforeAll(() => {
    setNow(start);
    setEnvironmentData("clockOffset", offset);
    vi.stubGlobal(
      "Date",
      new Proxy(RealDate, {
        construct: (target, given, kind) =>
          Reflect.construct(target, given.length > 0 ? given : [now()], kind),
        get: (target, key) => (key === "now" ? now : target[key]),
      }),
    );
  });
  afterAll(() => {
    vi.unstubAllGlobals();
    setEnvironmentData("clockOffset", undefined);
  });
  return setNow;
}
