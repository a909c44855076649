import { expect, test, vi } from "vitest";
import { AppError } from "@/lib/platform/errors";
import { longestSession } from "./role-session";

test("a refusal that is not about the length does not shorten the session", async () => {
  const throttled = new AppError("cloudError", { params: { code: "Throttling" } });
  const assumeRole = vi.fn().mockRejectedValueOnce(throttled).mockResolvedValue({});
  await expect(longestSession(assumeRole, vi.fn())).rejects.toBe(throttled);
});
