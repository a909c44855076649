import clsx from "clsx";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Money, Percent } from "@/components/ui/figures";
import { Link } from "@/components/ui/link";
import { Stat, Unknown } from "@/components/ui/stat";
import type { FleetView } from "@/lib/monitoring/spot/get-fleet";

export function FleetStats({
  fleet: { wanted, running, spot, rates, unpriced },
}: {
  fleet: FleetView;
}): ReactNode {
  const t = useTranslations("fleet");
  const perHour = (part: "hourly" | "saving"): ReactNode[] =>
    rates
      .filter((rate) => part === "hourly" || Number(rate.saving) > 0)
      .map((rate) => (
        <span key={rate.currency} className="block">
          <Money amount={rate[part]} currency={rate.currency} per="hour" />
        </span>
      ));
  return (
    <>
      <Stat label={t("running")} note={t("wantedNote", { wanted })}>
        <Link href="?tab=nodes" className={clsx("hover:underline", running < wanted && "text-bad")}>
          {running}
        </Link>
      </Stat>
      <Stat label={t("spotShare")} note={t("split", { spot, rest: running - spot })}>
        {running > 0 ? <Percent share={spot / running} /> : "–"}
      </Stat>
      <Stat label={t("burn")} note={t("burnNote", { unpriced })}>
        {rates.length > 0 ? perHour("hourly") : unpriced > 0 ? <Unknown /> : "–"}
      </Stat>
      {spot > 0 && <Stat label={t("saving")}>{perHour("saving")[0] ? perHour("saving") : <Unknown />}</Stat>}
    </>
  );
}
