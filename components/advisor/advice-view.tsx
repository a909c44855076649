import { round } from "es-toolkit";
import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import { FigureCard } from "@/components/charts/figure-card";
import type { Cell } from "@/components/data/csv";
import { Badge, SandboxBadge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Moment, Money, Percent } from "@/components/ui/figures";
import { Facts, Table } from "@/components/ui/table";
import { limitText } from "@/lib/blueprints/fleet";
import type { Advice } from "@/lib/monitoring/spot/get-advice";

export function AdviceView({ advice, outdated }: { advice: Advice; outdated: boolean }): ReactNode {
  const t = useTranslations("advisor");
  const format = useFormatter();
  const { rows, asked, link, change, proof, sandbox, currency = "", stockSince } = advice;
  const [advised] = rows;
  if (!advised || !link) return null;
  const { choice } = advised;
  const blocked = outdated ? t("outdated") : undefined;
  const days = Math.round(advised.hours / 24);
  const columns = [t("choice"), t("cost"), t("missing"), t("underCapacity"), t("worstLoss")];
  const csv = (): Cell[][] => [
    [...columns, t("types"), t("zones"), t("base"), t("currency")],
    ...rows.map((row) => [
      t(`rows.${row.name}`),
      round(row.cost, 2),
      row.missing,
      row.hoursUnderCapacity,
      row.worstLoss,
      row.choice.instanceTypes.join(" "),
      row.choice.zones.join(" "),
      row.choice.base,
      currency,
    ]),
  ];
  const money = (amount: number): ReactNode => <Money amount={String(amount)} currency={currency} />;
  const limits = choice.instanceTypes.map((type) => (
    <div key={type}>
      {t.rich("typeAndLimit", {
        type,
        limit: () => <Money amount={limitText(choice, type)} currency={currency} per="hour" />,
      })}
    </div>
  ));
  return (
    <>
      <Card
        title={t("advice")}
        aside={
          <>
            {blocked && <Badge busy>{blocked}</Badge>}
            {sandbox && <SandboxBadge />}
          </>
        }
      >
        <Facts
          rows={[
            [t("types"), advice.ownHistory || advice.oneMarket ? choice.instanceTypes.join(", ") : limits],
            [t("zones"), choice.zones.join(", ")],
            [t("base"), t("baseOf", { base: choice.base, nodes: asked.nodes })],
          ]}
        />
        <p className="text-xs text-dim">
          {t(advice.ownHistory ? "whyOwn" : advice.oneMarket ? "whyOneMarket" : "why")}
        </p>
        {change ? (
          <ActionButton
            variant="primary"
            blocked={blocked}
            needs="deploy"
            operation="planDeployment"
            input={change}
          >
            {t("plan")}
          </ActionButton>
        ) : (
          <ButtonLink
            variant="primary"
            blocked={blocked}
            needs="deploy"
            href={`/new/${asked.blueprintId}?${new URLSearchParams({ advice: JSON.stringify(link) })}`}
          >
            {t("fill")}
          </ButtonLink>
        )}
      </Card>
      <FigureCard title={t("replay", { days })} fileName="advice" sandbox={sandbox} csv={csv}>
        <Table label={t("replay", { days })} columns={columns}>
          {rows.map(({ name, cost, missing, hoursUnderCapacity, worstLoss }) => (
            <tr key={name}>
              <td className="font-medium">{t(`rows.${name}`)}</td>
              <td>{money(cost)}</td>
              <td>
                <Percent share={missing} digits={2} />{" "}
                {missing > asked.tolerance / 100 && <Badge tone="bad">{t("overTolerance")}</Badge>}
              </td>
              <td className="tabular-nums">
                {format.number(hoursUnderCapacity, { style: "unit", unit: "hour", maximumFractionDigits: 1 })}
              </td>
              <td>{t("loss", { worstLoss, nodes: asked.nodes })}</td>
            </tr>
          ))}
        </Table>
        <div className="space-y-1 border-t px-4 py-2 text-xs text-dim">
          <p>
            {proof
              ? t.rich("proof", {
                  followable: String(advice.followable),
                  days: Math.round(proof.hours / 24),
                  cost: () => money(proof.cost),
                  onDemand: () => money(proof.onDemandCost),
                  missing: () => <Percent share={proof.missing} digits={2} />,
                })
              : t("noProof")}
          </p>
          <p>{t("nodesOnly")}</p>
          {stockSince && <p>{t.rich("stockSince", { since: () => <Moment time={stockSince} /> })}</p>}
        </div>
      </FigureCard>
    </>
  );
}
