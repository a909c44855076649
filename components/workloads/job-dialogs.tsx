import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import stripAnsi from "strip-ansi";
import { CostCentreField } from "@/components/costs/cost-centre-field";
import { useAction } from "@/components/data/use-action";
import { useRead } from "@/components/data/use-read";
import { closeDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { useDenial, useViewer } from "@/components/data/viewer";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { Button } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/copy";
import { Dialog, FormDialog } from "@/components/ui/dialog";
import { Fetched } from "@/components/ui/fetched";
import { CodeField, SelectField, TextField } from "@/components/ui/labelled";
import { Notice, ProblemText } from "@/components/ui/notice";
import type { JobView } from "@/lib/workloads/jobs/list-jobs";
import type { QueueView } from "@/lib/workloads/nodes/get-workload";
import type { ClusterUserView } from "@/lib/workloads/users/cluster-users";

export function SubmitDialog({
  deployment: { id, account },
  queues,
  users,
}: DeploymentProps & { queues: QueueView[]; users: ClusterUserView[] }): ReactNode {
  const t = useTranslations("jobs");
  const { userId } = useViewer();
  const onlyOwn = useDenial("manageTeam");
  const action = useAction("submitJob", closeDialog);
  const own = users.filter(({ member }) => member?.id === userId);
  const choices = onlyOwn ? own : users;
  const { values, set, field } = useTyped(
    {
      name: "",
      script: "#!/bin/bash\n",
      queue: queues[0]?.name,
      user: (own[0] ?? choices[0])?.name,
      nodes: "1",
      coresPerNode: "1",
      minutes: "",
      password: "",
      costCentreId: "",
    },
    action,
  );
  const payer = choices.find(({ name }) => name === values.user)?.member?.id;

  return (
    <FormDialog
      wide
      title={t("submit")}
      submit={t("send")}
      action={action}
      input={{ ...values, deploymentId: id, minutes: values.minutes.trim() || undefined }}
    >
      {choices.length === 0 && (
        <Notice tone="warn">
          <ProblemText problem={{ code: "noLogin" }} />
        </Notice>
      )}
      <div className="grid gap-x-4 gap-y-2 sm:grid-cols-3">
        <TextField label={t("name")} {...field("name")} />
        <SelectField
          label={t("columns.queue")}
          options={queues.map(({ name }) => [name, name])}
          {...field("queue")}
        />
        <SelectField
          label={t("runAs")}
          {...field("user")}
          options={choices.map(({ name }) => [name, name])}
          onChange={(user) => set({ user, costCentreId: "" })}
        />
        <TextField label={t("columns.nodes")} inputMode="numeric" {...field("nodes")} />
        <TextField label={t("coresPerNode")} inputMode="numeric" {...field("coresPerNode")} />
        <TextField label={t("minutes")} optional inputMode="numeric" {...field("minutes")} />
        {payer && <CostCentreField memberId={payer} label={t("costCentre")} {...field("costCentreId")} />}
      </div>
      <CodeField
        rows={9}
        label={t("script")}
        help={account.sandbox ? t("sandboxScript") : undefined}
        {...field("script")}
      />
      <TextField
        type="password"
        autoComplete="off"
        optional
        label={t("password")}
        help={t("passwordHelp")}
        {...field("password")}
      />
    </FormDialog>
  );
}

export function OutputDialog({
  deploymentId,
  job: { id: jobId, number, name },
}: {
  deploymentId: string;
  job: JobView;
}): ReactNode {
  const t = useTranslations("jobs");
  const [offset, setOffset] = useState(0);
  const query = useRead("getJobOutput", { deploymentId, jobId, offset });
  return (
    <Dialog wide title={`${number} ${name}`}>
      <Fetched query={query}>
        {({ nextOffset, ...streams }) => (
          <>
            {(["stdout", "stderr"] as const).map((stream) => (
              <section key={stream} className="space-y-1.5">
                <h3 className="caption">{t(stream)}</h3>
                {streams[stream] ? (
                  <CodeBlock>{stripAnsi(streams[stream])}</CodeBlock>
                ) : (
                  <p className="text-dim">{t("nothing")}</p>
                )}
              </section>
            ))}
            <div className="flex justify-end gap-2 empty:hidden">
              {offset > 0 && (
                <Button small onClick={() => setOffset(0)}>
                  {t("fromStart")}
                </Button>
              )}
              {nextOffset && (
                <Button small onClick={() => setOffset(nextOffset)}>
                  {t("more")}
                </Button>
              )}
            </div>
          </>
        )}
      </Fetched>
    </Dialog>
  );
}
