import { expect } from "@playwright/test";
import { lightFormat, startOfMinute, subWeeks } from "date-fns";
import { sum } from "es-toolkit";
import { button, card, downloaded, field, inspect, openTab, test } from "./support/console";

const stat = (scope, label) => scope.locator("dt", { hasText: label }).locator("+ dd");
const amountOf = async (locator) => Number((await locator.innerText()).replace(/[^\d.]/g, ""));

test("the sample fleet fills every view, and a price spike shows in them", async ({ page }) => {
  test.slow();
  await page.goto("/overview");
  await expect(page.getByText("Nothing is being spent yet")).toBeVisible();
  await inspect(page, "overview-empty");
  await button(page, "Add the sample fleet").click();
  await expect(page.getByText("These pages include the sample fleet.")).toBeVisible({ timeout: 200_000 });
  await expect(card(page, "Needs attention")).toContainText("Idle nodes");
  await expect(card(page, "Sandbox spend in USD")).toBeVisible();
  await inspect(page, "overview");

  await test.step("costs add up, and have a table and a CSV", async () => {
    await card(page, "Sandbox spend in CNY").getByRole("link", { name: "Break down" }).click();
    // The page opens on this month, which has no bill on its first day.
    await field(page, "From").fill(lightFormat(subWeeks(new Date(), 8), "yyyy-MM-dd"));
    await expect(card(page, "Against the period before")).toContainText("bills were collected only from");
    await inspect(page, "costs-not-compared");
    await field(page, "From").fill(lightFormat(subWeeks(new Date(), 1), "yyyy-MM-dd"));
    await expect(card(page, "Against the period before")).toContainText("Of that");
    await expect(card(page, "Breakdown")).toContainText("No deployment");
    await expect(card(page, "Dearest resources in no deployment")).toContainText("legacy-workers");
    await expect(card(page, "Daily spend").locator(".recharts-bar-rectangle path").first()).toBeVisible();
    await inspect(page, "costs");
    const bills = await Promise.all(
      (await card(page, "Breakdown").locator("tbody td:nth-child(2)").all()).map(amountOf),
    );
    const total = bills.pop();
    expect(sum(bills)).toBeCloseTo(total, 6);
    const csv = String(await downloaded(page, button(card(page, "Daily spend"), "CSV")))
      .trim()
      .split("\r\n");
    expect(sum(csv.slice(1).flatMap((line) => line.split(",").slice(1, -1).map(Number)))).toBeCloseTo(
      total,
      1,
    );
    await field(page, "Group by").selectOption("Tag project");
    await button(card(page, "Daily spend"), "Table").click();
    await expect(page).toHaveURL(/by=tag&tag=project&view=table/);
    await page.reload();
    await expect(card(page, "Daily spend").getByRole("columnheader", { name: "proteins" })).toBeVisible();
    await page.getByRole("link", { name: "Showback" }).click();
    await field(page, "Month").selectOption({ index: 1 });
    await expect(page.getByRole("table")).toContainText("sample-folding");
    await inspect(page, "showback");
  });

  await test.step("each cost centre's CSV adds up, with the unassigned rest, to the bill", async () => {
    const showback = page.url();
    await page.goto("/costs/centres");
    await button(page, "Add a cost centre").click();
    await field(page, "Name").fill("Grant");
    await button(page, "Save").click();
    await button(page.getByRole("row", { name: /Sample \(Alibaba/ }), "Assign").click();
    await field(page, "Grant (%)").fill("33,3");
    await field(page, "From").fill("2020-01-01");
    await inspect(page, "assign");
    await button(page, "Save").click();
    await expect(page.getByRole("dialog")).toBeHidden();

    await page.goto(showback);
    await field(page, "Group by").selectOption("Cost centre");
    await expect(page.getByRole("row", { name: /^Grant/ })).toBeVisible();
    const amounts = [];
    for (const name of [/^Grant/, /^Unassigned/])
      amounts.push(
        ...String(await downloaded(page, button(page.getByRole("row", { name }), "CSV")))
          .trim()
          .split("\r\n")
          .slice(1)
          .map((line) => Number(line.split(",").at(-2))),
      );
    expect(sum(amounts)).toBeCloseTo(await amountOf(page.getByRole("row", { name: /^Total/ })), 1);
    await inspect(page, "showback-by-centre");
  });

  await test.step("the sample has a month of jobs, and their cost", async () => {
    await page.goto("/deployments");
    await page.getByRole("link", { name: "sample-folding" }).click();
    await openTab(page, "Usage");
    await expect(card(page, "Where the bill went")).toContainText(
      /docking.*Idle.*Manager and login nodes.*Storage/,
    );
    await inspect(page, "usage");
    await openTab(page, "Jobs");
    await field(page, "User").selectOption("docking");
    await button(page, "Next page").click();
    await expect(card(page, "Jobs").getByRole("row", { name: /docking/ })).toHaveCount(25);
    await inspect(page, "sample-jobs");
    await page.goto("/costs");
  });

  await test.step("a budget alerts", async () => {
    await page.getByRole("link", { name: "Budgets" }).click();
    await button(page, "Add a budget").click();
    await expect(field(page, "Count Sandbox spend")).toBeChecked();
    await field(page, "Monthly budget").fill("1,500");
    await button(page, "Save").click();
    await expect(page.getByText("This comma could mark thousands or decimals.")).toBeVisible();
    await inspect(page, "budget-dialog");
    await field(page, "Monthly budget").fill("１，５");
    await button(page, "Save").click();
    await expect(page.getByRole("row", { name: /The whole team/ })).toContainText("1.50");
    await inspect(page, "budgets");
    await button(page, "Add a budget").click();
    await expect(page.getByRole("dialog")).toContainText("There is a budget of CN¥1.50 for this already.");
    await inspect(page, "budget-exists");
    await page.goto("/alerts");
    await expect(page.getByText(/uses up the team’s budget of CN¥1\.50/)).toBeVisible();
    await inspect(page, "alerts");
  });

  await test.step("a saving is dismissed, brought back and planned at its amount", async () => {
    await page.goto("/costs/savings");
    const saving = page
      .getByRole("listitem")
      .filter({ has: button(page, "Plan it") })
      .first();
    const [amount] = /[¥$][\d,.]+/.exec(await saving.innerText());
    await inspect(page, "savings");
    await button(saving, "Dismiss").click();
    await expect(page.getByRole("main")).not.toContainText(amount);
    await field(page, "Show").selectOption("Dismissed");
    await button(page, "Bring back").click();
    await expect(page.getByText("Nothing is dismissed")).toBeVisible();
    await inspect(page, "savings-empty");
    await field(page, "Show").selectOption("On offer");
    await button(page.getByRole("listitem").filter({ hasText: amount }), "Plan it").click();
    await expect(card(page, "Plan")).toBeVisible();
    await expect(page.getByRole("main")).toContainText(amount);
    await inspect(page, "saving-plan");
    await button(page, "Discard").click();
  });

  await test.step("an alert is acknowledged and silenced", async () => {
    await page.goto("/alerts");
    await button(page, "Acknowledge").first().click();
    await expect(page.getByText(/acknowledged it/)).toBeVisible();
    await button(page, "Silence").first().click();
    await field(page, "Reason").fill("The lab is closed");
    await inspect(page, "silence");
    await button(page.getByRole("dialog"), "Silence").click();
    await expect(page.getByText(/silenced it until .*The lab is closed/)).toBeVisible();
    await inspect(page, "alerts-handled");
  });

  await test.step("the market and the advisor", async () => {
    await page.goto("/spot?type=ecs.c7.2xlarge");
    await expect(card(page, "Spot price of ecs.c7.2xlarge")).toContainText("Limit of sample-training");
    await expect(page.locator(".recharts-line-curve").first()).toBeVisible();
    await inspect(page, "market");
    await page.getByRole("link", { name: "Advisor" }).click();
    await field(page, "Your types").fill("ECS.C7.2xlarge");
    await button(page, "Collect their prices").click();
    await expect(page.getByText("No history has been collected")).toBeHidden();
    await expect(page.getByRole("row", { name: /Your choice/ })).toBeVisible();
    await inspect(page, "advisor");
    const [type] = /ecs\.\S+?(?=,)/.exec(await card(page, "Advice").innerText());
    await page.getByRole("link", { name: "Fill in the wizard" }).click();
    await expect(card(page, "Price")).toContainText(type);
  });

  await page.goto("/deployments");
  await page.getByRole("link", { name: "sample-training" }).click();
  await openTab(page, "Nodes");
  const now = card(page, "Now");
  async function moveMarket(type, label) {
    await button(page, "Move the Sandbox market").click();
    await field(page, "Instance type").selectOption(type);
    await field(page, "What happens").selectOption(label);
    await button(page, "Move the market").click();
    await expect(page.getByRole("dialog")).toBeHidden();
  }

  await test.step("a price spike reclaims nodes, and its end resolves the alert", async () => {
    await expect(stat(now, "Spot share")).not.toHaveText("0%");
    const [running, burn] = [await amountOf(stat(now, "Running")), await amountOf(stat(now, "Burn rate"))];
    const spotNode = card(page, "Nodes")
      .getByRole("row")
      .filter({ has: page.getByText("Spot", { exact: true }) })
      .first();
    const [first] = (await spotNode.getByRole("cell").nth(2).innerText()).split("\n");
    const second = first === "ecs.c7.2xlarge" ? "ecs.c8a.2xlarge" : "ecs.c7.2xlarge";
    const since = startOfMinute(new Date()).toISOString();
    const newEvents = () =>
      card(page, "Timeline")
        .locator("tbody tr")
        .evaluateAll(
          (rows, since) =>
            rows
              .filter((row) => row.querySelector("time").dateTime >= since)
              .map((row) => `${row.cells[1].innerText} ${row.cells[3].innerText}`),
          since,
        );
    await moveMarket(first, "The price rises to 95% of on-demand");
    await expect
      .poll(newEvents)
      .toEqual(expect.arrayContaining([`Interrupted ${first}`, `Replacement ${second}`]));
    await moveMarket(second, "The price rises to 95% of on-demand");
    await expect(stat(now, "Spot share")).toHaveText("0%");
    await openTab(page, "Overview");
    await expect(card(page, "Open alerts").getByText(/costs CN¥1\.\d+ an hour .* The limit is/)).toHaveCount(
      2,
    );
    await openTab(page, "Nodes");
    await expect(card(page, "Nodes")).toContainText("Fallback");
    expect((await amountOf(stat(now, "Burn rate"))) / (await amountOf(stat(now, "Running")))).toBeGreaterThan(
      (1.5 * burn) / running,
    );
    await inspect(page, "fleet");
    for (const type of [first, second]) await moveMarket(type, "The market calms down");
    await expect(page.getByText(/costs CN¥1\.\d+ an hour/)).toHaveCount(0);
    await expect(stat(now, "Spot share")).not.toHaveText("0%");
  });

  await test.step("the advice becomes a plan", async () => {
    await page.getByRole("link", { name: "Advice" }).click();
    await button(page, "Plan this change").click();
    await expect(card(page, "Plan")).toContainText("spotPriceLimits");
  });

  await test.step("a rate gives one total, a sheet is uploaded, and an estimate meets its bill", async () => {
    await page.goto("/costs/prices");
    await field(page, "Account").selectOption({ label: "Sample (Spot)" });
    await expect(card(page, "Price sheet")).toContainText("From your bills");
    await button(page, "Upload a sheet").click();
    const upload = (csv) =>
      field(page, "File").setInputFiles({
        name: "prices.csv",
        mimeType: "text/csv",
        buffer: Buffer.from(csv),
      });
    await upload("item;price;currency\r\nc4-standard-8;soon;USD\r\n");
    await expect(page.getByRole("dialog")).toContainText("Line 2 price");
    await upload("item;price;currency\r\n");
    await expect(page.getByRole("dialog")).toContainText("The file has no prices");
    await upload("sep=;\r\nitem;price;currency\r\nc4-standard-8;$0,39;USD\r\n");
    await expect(card(page, "Price sheet")).toContainText("$0.3900");
    await button(page, "Clear the sheet").click();
    await button(page.getByRole("dialog"), "Clear the sheet").click();
    await expect(card(page, "Price sheet")).not.toContainText("$0.3900");
    await button(page, "Add a rate").click();
    await field(page, "Rate").fill("7,1");
    await button(page, "Save").click();
    await expect(card(page, "Exchange rates")).toContainText("7.1 CNY");
    await inspect(page, "prices");
    await page.goto("/overview");
    await expect(card(page, "All Sandbox spend, in CNY")).toContainText("1 USD = 7.1 CNY");
    await expect(card(page, "This month in CNY").locator(".recharts-line").first()).toBeAttached();
    await inspect(page, "overview-total");
    await page.goto("/deployments");
    await expect(page.getByRole("table")).not.toContainText("Unknown");
    await page.getByRole("link", { name: "sample-render" }).click();
    await expect(card(page, "Spend")).toContainText("the nodes were estimated at");
    await inspect(page, "accuracy");
    await openTab(page, "Nodes");
    await page.getByRole("link", { name: "Advice" }).click();
    await expect(card(page, "Advice")).toContainText("the nodes that the group has lost");
  });

  await test.step("the group follows the advisor", async () => {
    await button(page, "Turn on").click();
    await field(page, /^Highest price/).fill("1");
    await button(page, "Let it follow").click();
    await expect(page.getByRole("dialog")).toContainText("Even with every node on spot");
    await inspect(page, "follow-refused");
    await field(page, /^Highest price/).fill("");
    await button(page, "Let it follow").click();
    await expect(card(page, "Follow the advisor")).toContainText(/missed of .* allowed/);
    await inspect(page, "following");
    await button(page, "Turn off").click();
    await expect(button(page, "Turn on")).toBeVisible();
  });

  await test.step("one silent account hides no other", async () => {
    await page.goto("/accounts");
    await field(page, "Next fault in Sample (Spot)").selectOption("Stops answering");
    await expect(field(page, "Next fault in Sample (Spot)")).toHaveValue("silent");
    await page.goto("/overview");
    await button(page, "Collect now").click();
    await expect(page.getByText("Sample (Spot) does not give its nodes.")).toBeVisible();
    await expect(card(page, "Sandbox spend in CNY")).toBeVisible();
    await inspect(page, "overview-failing");
  });

  await button(page, "Remove the sample").click();
  await expect(page.getByText("Nothing is being spent yet")).toBeVisible();
});
