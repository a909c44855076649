import { expect, test } from "vitest";
import { postableAlert } from "./alertmanager";

test("tags that are not ASCII stay apart as labels", () => {
  const notice = { kind: "belowTarget", teamId: "t", sandbox: true, params: {} };
  const { labels } = postableAlert(notice, {}, { tag_环境: "a", tag_部门: "b", "tag_cost-centre": "c" });
  expect(labels).toMatchObject({ tag__u73af_u5883: "a", tag__u90e8_u95e8: "b", tag_cost_centre: "c" });
});
