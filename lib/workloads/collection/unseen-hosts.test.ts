import { expect, test } from "vitest";
import { unambiguous } from "./unseen-hosts";

const match = (id, name, day, deploymentId = "lab") => ({
  ...{ id, name, deploymentId },
  startedAt: new Date(`2026-03-0${day}T01:00Z`),
  endedAt: new Date(`2026-03-0${day}T02:00Z`),
});

test("an instance is claimed only if no other cluster or instance had its name that day", () => {
  const matches = [
    match("monday", "compute000", 2),
    match("tuesday", "compute000", 3),
    match("ours", "compute001", 2),
    match("unmanaged", "compute001", 2),
    match("either", "compute002", 2),
    match("either", "compute002", 2, "other"),
  ];
  expect(unambiguous(matches).map(({ id }) => id)).toEqual(["monday", "tuesday"]);
});
