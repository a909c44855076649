import { NextIntlClientProvider } from "next-intl";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { RuleIssues } from "@/components/ui/notice";
import { appMessages, formMessages } from "@/lib/identity/core/messages";
import { IssueList } from "./issue-list";

async function textOf(component, props, locale = "en", blueprintId = "ehpc-cluster-v2") {
  const form = blueprintId && { form: await formMessages(locale, blueprintId) };
  const messages = { ...(await appMessages(locale)), ...form };
  const children = createElement(component, props);
  const page = createElement(NextIntlClientProvider, { locale, messages, timeZone: "UTC", children });
  return renderToStaticMarkup(page).replace(/<.*?>/g, "");
}

const at = (path) => ({ issues: [{ path, code: "changedMeanwhile" }] });

test("an issue names its field by label and its row by number, in the reader's language", async () => {
  const issues = at("queues.1.maxCount");
  expect(await textOf(IssueList, issues)).toBe(
    "Queues 2 › Maximum nodes: Someone else changed this meanwhile.",
  );
  expect(await textOf(IssueList, issues, "zh-CN")).toBe("队列 2 › 最大节点数：其他人已在此期间修改了此项。");
  expect(await textOf(RuleIssues, { problem: { code: "editConflict", ...issues } })).toBe(
    await textOf(IssueList, issues),
  );
});

test("a request's own fields have labels, also on a page without a form", async () => {
  expect(await textOf(IssueList, at("entries.0.days"), "en", null)).toMatch(/^Schedule entry 1 › Days: /);
  expect(await textOf(IssueList, at("limits.2.max"))).toMatch(/^Limit 3 › Maximum: /);
});

test("a file's fault keeps its line and path", async () => {
  const issues = [{ path: "queues.1.maxCount", code: "required", line: 7 }];
  expect(await textOf(IssueList, { issues, inFile: true })).toMatch(/^Line 7 queues\.1\.maxCount: /);
});
