import type { DescribeInstanceBillResponseBody as Bill } from "@alicloud/bssopenapi20171214";
import { Decimal } from "decimal.js";
import { monthOf } from "@/lib/platform/calendar";
import { allPages } from "../calls";
import type { BillLine } from "../monitor";
import type { AlibabaApi } from "./api";
import { sdks } from "./sdks";

/** Reads `key:a value:b; key:c value:d`. A value may itself hold a semicolon. */
export function parseBillTags(text: string): Record<string, string> {
  return Object.fromEntries(
    text.split(/;\s*(?=key:)/).flatMap((pair) => {
      const [, key, value = ""] = /^key:(.+?)(?: value:(.*?))?;?\s*$/s.exec(pair) ?? [];
      return key ? [[key, value]] : [];
    }),
  );
}

/** `api` must be in the site's default region, from which the SDK derives the site's one billing host. */
export function billPage(
  api: AlibabaApi,
  day: string,
  maxResults: number,
  nextToken?: string,
): Promise<Bill | undefined> {
  const request = new sdks.bss.DescribeInstanceBillRequest({
    billingCycle: monthOf(day),
    billingDate: day,
    granularity: "DAILY",
    maxResults,
    nextToken,
  });
  return api.call(sdks.bss, (bss) => bss.describeInstanceBill(request));
}

export async function billOf(api: AlibabaApi, day: string): Promise<BillLine[]> {
  const items = await allPages(async (_page, nextToken) => {
    const body = await billPage(api, day, 300, nextToken);
    return { items: body?.data?.items, nextToken: body?.data?.nextToken };
  });
  return items.map((item) => ({
    resourceId: item.instanceID ?? "",
    name: item.nickName ?? "",
    product: item.productCode ?? "",
    currency: item.currency ?? "CNY",
    amount: new Decimal(item.pretaxAmount ?? 0).toFixed(),
    oneOff: item.item !== "PayAsYouGoBill",
    tags: parseBillTags(item.tag ?? ""),
  }));
}
