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

/** `api` is in the site's default region, from which the SDK knows the site's one billing host. */
export async function billOf(api: AlibabaApi, billingDate: string): Promise<BillLine[]> {
  const bss = sdks.bss();
  const items = await allPages(async (_page, nextToken) => {
    const request = new bss.DescribeInstanceBillRequest({
      billingCycle: monthOf(billingDate),
      billingDate,
      granularity: "DAILY",
      maxResults: 300,
      nextToken,
    });
    const body = await api.call((config) => new bss.default(config).describeInstanceBill(request));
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
