import { Decimal } from "decimal.js";
import { and, desc, eq, inArray } from "drizzle-orm";
import { once } from "es-toolkit";
import { billingOfMachine } from "@/lib/clouds/billing";
import type { Catalog } from "@/lib/clouds/types";
import type { Services } from "../core/context";
import { type Account, unitPrices } from "../tables";
const MONTHS_IN = { Week: 7 / 30, Month: 1, Year: 12 };

/** Where the cloud gives no quote, the price comes from the account's bills, then its price sheet, then the cloud's estimate. */
export function withKnownPrices({ db, clouds }: Services, account: Account, catalog: Catalog): Catalog {
  const rows = once(async () => [
    ...(await db
      .select()
      .from(unitPrices)
      .where(and(eq(unitPrices.accountId, account.id), inArray(unitPrices.region, ["", catalog.region])))
      .orderBy(unitPrices.source, desc(unitPrices.region))),
    ...(account.sandbox
      ? clouds.sandbox
          .priceSheet(account.cloud)
          .map((price) => ({ ...price, source: "sheet" as const, at: new Date() }))
      : []),
  ]);
  return {
    ...catalog,
    async quote(request) {
      const quote = await catalog.quote(request);
      if (quote && !quote.source) return quote;
      const { instanceType, term } = request;
      const billing = billingOfMachine(request);
      const known = (await rows()).find(
        (row) => row.billing === billing && row.item.toLowerCase() === instanceType.toLowerCase(),
      );
      if (!known) return quote;
      const amount = new Decimal(known.amount).times(term ? MONTHS_IN[term.unit] * term.count : 1).toFixed();
      return { amount, currency: known.currency, source: known.source, at: known.at.toISOString() };
    },
  };
}
