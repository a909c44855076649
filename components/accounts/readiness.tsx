import { partition } from "es-toolkit";
import { CircleAlert, CircleCheck, ExternalLink, RotateCw } from "lucide-react";
import { useMessages, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useRead } from "@/components/data/use-read";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Skeleton } from "@/components/ui/empty";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import { fixParams, type ReadinessCheck } from "@/lib/clouds/readiness";
import type { AccountView } from "@/lib/identity/accounts/list-accounts";
import { isKeyOf } from "@/lib/platform/json";

function Check({ check }: { check: ReadinessCheck }): ReactNode {
  const t = useTranslations("readiness");
  const { checks: titles } = useMessages().readiness;
  const { id, ok, remedy, link } = check;
  const [kind, name = id] = id.split(":");
  const title = isKeyOf(titles, id) ? titles[id] : t(kind === "role" ? "role" : "permission", { name });
  const Icon = ok ? CircleCheck : CircleAlert;
  return (
    <li className="flex gap-2">
      <Icon
        role="img"
        aria-label={t(ok ? "passed" : "failed")}
        className={`mt-0.5 size-4 shrink-0 ${ok ? "text-good" : "text-warn"}`}
      />
      <div className="min-w-0 wrap-anywhere">
        <p className={ok ? undefined : "font-medium"}>{title}</p>
        {!ok && (
          <p>
            {t(`fixes.${remedy}`, fixParams(check))}{" "}
            <a className="link inline-flex items-center gap-1" href={link} target="_blank" rel="noreferrer">
              {t("open")}
              <ExternalLink aria-hidden className="size-3" />
            </a>
          </p>
        )}
      </div>
    </li>
  );
}

function Checks({ checks }: { checks: ReadinessCheck[] }): ReactNode {
  return (
    <ul className="space-y-2 empty:hidden">
      {checks.map((check) => (
        <Check key={check.id} check={check} />
      ))}
    </ul>
  );
}

/** What an account lacks for one spec. */
export function Unready({ checks }: { checks: ReadinessCheck[] }): ReactNode {
  const t = useTranslations("readiness");
  return (
    checks.length > 0 && (
      <Notice tone="warn" title={t("unready")}>
        <Checks checks={checks} />
      </Notice>
    )
  );
}

export function ReadinessDialog({ account }: { account: AccountView }): ReactNode {
  const t = useTranslations("readiness");
  const { data, error, isPending, isFetching, refetch } = useRead(
    "checkReadiness",
    { accountId: account.id },
    { gcTime: 0 },
  );
  const [passed, failed] = partition(data ?? [], ({ ok }) => ok);
  return (
    <Dialog title={t("of", { name: account.name })}>
      {isPending && <Skeleton rows={4} />}
      <ProblemNotice error={error} />
      {data && (
        <Notice tone={failed.length > 0 ? "warn" : "good"} title={t("summary", { count: failed.length })} />
      )}
      <Checks checks={[...failed, ...passed]} />
      <p className="text-xs text-dim">{t("limits", { region: account.defaultRegion })}</p>
      <Button icon={RotateCw} busy={isFetching} onClick={() => void refetch()}>
        {t("again")}
      </Button>
    </Dialog>
  );
}
