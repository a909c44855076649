import { afterAll, beforeAll, vi } from "vitest";

/**
 * Sets this process's clock for a file's tests, and returns the function that sets it again. Unlike Vitest's, it keeps
 * running by the millisecond: the job queue takes only what was queued before the present.
 */
export function useClock(start) {
  const RealDate = Date;
  let offset = 0;
  const now = () => RealDate.now() + offset;
  const setNow = (time) => void (offset = new RealDate(time) - RealDate.now());
  beforeAll(() => {
    setNow(start);
    vi.stubGlobal(
      "Date",
      new Proxy(RealDate, {
        construct: (target, given, kind) =>
          Reflect.construct(target, given.length > 0 ? given : [now()], kind),
        get: (target, key) => (key === "now" ? now : target[key]),
      }),
    );
  });
  afterAll(() => void vi.unstubAllGlobals());
  return setNow;
}
