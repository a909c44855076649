import clsx from "clsx";
import { useTranslations } from "next-intl";
import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { useFormWords } from "@/components/form/form-words";
import { Badge, SandboxBadge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Skeleton } from "@/components/ui/empty";
import { Ago, Money } from "@/components/ui/figures";
import { hasUnknownLines, HOURS_PER_MONTH, type Price, type PriceLine } from "@/lib/blueprints/price";
import { billingOfMachine } from "@/lib/clouds/billing";

export function PriceTotal({ price, per }: { price: Price; per: "hour" | "month" }): ReactNode {
  const t = useTranslations("price");
  const partial = hasUnknownLines(price);
  if (price.totals.length === 0)
    return (
      <span className="text-dim">
        {t(partial ? "unknown" : price.lines.length > 0 ? "byUsage" : "nothing")}
      </span>
    );
  return (
    <span className="inline-flex flex-wrap items-baseline gap-x-1.5">
      {partial && <span className="text-xs font-normal text-dim">{t("atLeast")}</span>}
      {price.totals.map(({ currency, hourly, monthly }) => (
        <Money key={currency} currency={currency} amount={per === "hour" ? hourly : monthly} per={per} />
      ))}
    </span>
  );
}

const GivePrice = dynamic(async () => (await import("./give-price")).GivePrice);

function Line({
  line: { label, name, quantity, instanceType, spot, term, amounts, byUsage, problem, source, stopped },
  accountId,
}: {
  line: PriceLine;
  accountId?: string;
}): ReactNode {
  const t = useTranslations("price");
  const billing = billingOfMachine({ term, spot });
  const missing = instanceType && quantity !== undefined && !problem;
  return (
    <li className="flex justify-between gap-3 py-1.5">
      <span className="min-w-0">
        {useFormWords().word("price", label)} {name}
        {instanceType && (
          <span className="block text-xs wrap-anywhere text-dim">
            {t("machines", { quantity: quantity ?? "?", instanceType, spot: String(Boolean(spot)) })}
          </span>
        )}
        {stopped && <span className="block text-xs text-dim">{t("stopped", { count: stopped })}</span>}
      </span>
      {amounts ? (
        <span className="text-right">
          <Money amount={amounts.hourly} currency={amounts.currency} per="hour" />
          <span className="block text-xs text-dim">
            <Money amount={amounts.monthly} currency={amounts.currency} per="month" />
          </span>
          {source && (
            <span className={clsx("block text-xs", source === "estimate" ? "text-warn" : "text-dim")}>
              {t(`sources.${source}`)}
            </span>
          )}
        </span>
      ) : (
        <span className="text-right wrap-anywhere text-dim">
          {t(byUsage ? "byUsage" : "unknown")}
          {problem && <span className="block text-xs">{problem}</span>}
          {missing && <span className="block text-xs">{t("missing", { billing, item: instanceType })}</span>}
          {missing && accountId && <GivePrice {...{ accountId, billing }} item={instanceType} />}
        </span>
      )}
    </li>
  );
}

interface Props {
  price: Price | undefined;
  sandbox: boolean;
  outdated?: boolean;
  /** With it, a missing price can be given here. */
  accountId?: string;
  /** Stands above the total. */
  children?: ReactNode;
}

export function PriceCard({ price, sandbox, outdated, accountId, children }: Props): ReactNode {
  const t = useTranslations("price");
  const quotedAt = price?.quotedAt;
  return (
    <Card
      title={t("title")}
      aside={
        <>
          {outdated && <Badge busy>{t("updating")}</Badge>}
          {sandbox && <SandboxBadge />}
        </>
      }
    >
      {children}
      {!price && <Skeleton />}
      {price && (
        <div aria-busy={outdated} className="space-y-2">
          <p className="flex flex-wrap items-baseline justify-between gap-x-3">
            <span className="text-xl font-semibold">
              <PriceTotal price={price} per="hour" />
            </span>
            {price.totals.length > 0 && <PriceTotal price={price} per="month" />}
          </p>
          {price.totals
            .filter(({ upfront }) => Number(upfront) > 0)
            .map(({ currency, upfront }) => (
              <p key={currency} className="font-medium text-warn">
                {t.rich("upfront", { amount: () => <Money amount={upfront} currency={currency} /> })}
              </p>
            ))}
          {price.fullScale && (
            <p className="flex flex-wrap justify-between gap-x-3 font-medium">
              {t("fullScale")}
              <PriceTotal price={{ ...price, totals: price.fullScale }} per="hour" />
            </p>
          )}
          <ul className="divide-y border-t empty:hidden">
            {price.lines.map((line, index) => (
              <Line key={index} {...{ line, accountId }} />
            ))}
          </ul>
          {!quotedAt && price.totals.length > 0 && (
            <p className="text-xs text-dim">{t("unquoted", { hours: HOURS_PER_MONTH })}</p>
          )}
          {quotedAt && (
            <p className="text-xs text-dim">
              {t.rich(sandbox ? "sandboxSource" : "source", {
                ago: () => <Ago time={quotedAt} />,
                hours: HOURS_PER_MONTH,
              })}
            </p>
          )}
        </div>
      )}
    </Card>
  );
}
