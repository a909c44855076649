import { Download, Plus } from "lucide-react";
import { useMessages, useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { ActionButton } from "@/components/actions/action-button";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { download } from "@/components/data/download";
import { useRead } from "@/components/data/use-read";
import { useDenial } from "@/components/data/viewer";
import { useFormWords } from "@/components/form/form-words";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { CodeBlock } from "@/components/ui/copy";
import { Skeleton } from "@/components/ui/empty";
import { CheckField } from "@/components/ui/labelled";
import { ProblemNotice } from "@/components/ui/notice";
import type { DeploymentView } from "@/lib/provisioning/deployments/get-deployment";

const LIFETIMES_IN_HOURS = [1, 8, 24, 72];

function Kubeconfig({
  deployment: { id, name },
  privateOnly,
}: {
  deployment: DeploymentView;
  privateOnly?: boolean;
}): ReactNode {
  const t = useTranslations("kubeconfig");
  const [request, setRequest] = useState({ deploymentId: id, minutes: 60, privateAddress: false });
  return (
    <>
      <div className="flex flex-wrap items-center gap-3">
        <ActionButton
          icon={Download}
          needs="edit"
          operation="issueKubeconfig"
          input={request}
          onDone={({ kubeconfig }) => download(`${name}.kubeconfig`, kubeconfig)}
        >
          {t("download")}
        </ActionButton>
        <select
          aria-label={t("lifetime")}
          className="control w-auto"
          value={request.minutes}
          onChange={(event) => setRequest({ ...request, minutes: Number(event.target.value) })}
        >
          {LIFETIMES_IN_HOURS.map((hours) => (
            <option key={hours} value={hours * 60}>
              {t("validFor", { hours })}
            </option>
          ))}
        </select>
        {!privateOnly && (
          <CheckField
            label={t("privateAddress")}
            value={request.privateAddress}
            onChange={(privateAddress) => setRequest({ ...request, privateAddress })}
          />
        )}
      </div>
      {privateOnly && <p className="text-dim">{t("privateOnly")}</p>}
    </>
  );
}

export function ConnectCard({ deployment }: DeploymentProps): ReactNode {
  const t = useTranslations();
  const words = useFormWords();
  const { blueprints } = useMessages();
  const denial = useDenial("use");
  const query = useRead("getConnectHints", denial ? undefined : deployment.id, { gcTime: 0 });
  const { data: hints, error, isPending } = query;
  return (
    <Card title={t("deployment.connect")}>
      {denial ? <p className="text-dim">{denial}</p> : isPending && <Skeleton rows={2} />}
      <ProblemNotice error={error} />
      {hints?.map(({ label, command, kubeconfigOf, privateOnly, next }) => (
        <div key={label} className="space-y-1.5">
          <p>{words.word("connect", label)}</p>
          {command && <CodeBlock>{command}</CodeBlock>}
          {kubeconfigOf && <Kubeconfig {...{ deployment, privateOnly }} />}
          {next && (
            <ButtonLink icon={Plus} needs="edit" href={`/new/${next}?from=${deployment.id}`}>
              {t("nav.newOf", { title: blueprints[next]?.title ?? next })}
            </ButtonLink>
          )}
        </div>
      ))}
      {hints && deployment.account.sandbox && (
        <p className="text-xs text-dim">{t("deployment.sandboxAddresses")}</p>
      )}
    </Card>
  );
}
