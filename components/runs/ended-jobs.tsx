import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import type { OpenJob } from "@/lib/identity/core/context";

const MAX_SHOWN = 20;

export function EndedJobs({ jobs }: { jobs: Pick<OpenJob, "number" | "name" | "user">[] }): ReactNode {
  const t = useTranslations("jobs");
  return (
    <Notice tone="bad" title={t("wouldEnd", { count: jobs.length })}>
      <ul>
        {jobs.slice(0, MAX_SHOWN).map(({ number, name, user }) => (
          <li key={number}>
            <span className="font-mono text-xs">{number}</span> {name} · {user}
          </li>
        ))}
        {jobs.length > MAX_SHOWN && <li>{t("andMore", { count: jobs.length - MAX_SHOWN })}</li>}
      </ul>
    </Notice>
  );
}
