import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Typed } from "@/components/data/use-typed";
import { CheckField, TextField } from "@/components/ui/labelled";
import { nameList } from "@/lib/workloads/core/name-list";
import { DRAIN_MINUTES } from "@/lib/workloads/core/names";
import type { NodeView } from "@/lib/workloads/nodes/list-nodes";

export const DRAIN_DEFAULTS = {
  deleteUnmanagedPods: false,
  deleteLocalData: false,
  timeoutMinutes: String(DRAIN_MINUTES),
};

const RISKS = [
  ["unmanaged", "deleteUnmanagedPods"],
  ["localData", "deleteLocalData"],
] as const;

/** Names the pods that draining these nodes would lose, and asks for a yes to each kind, which covers later ones too. */
export function DrainFields({
  nodes,
  form: { values, set, field },
}: {
  nodes: NodeView[];
  form: Typed<typeof DRAIN_DEFAULTS>;
}): ReactNode {
  const t = useTranslations("nodes");
  return (
    <>
      {RISKS.map(([risk, consent]) => {
        const pods = nodes.flatMap(({ kubernetes }) => kubernetes?.atRisk?.[risk] ?? []);
        return (
          <CheckField
            key={risk}
            label={t(consent)}
            help={pods.length > 0 ? nameList(pods) : t("noneAtRisk")}
            value={values[consent]}
            onChange={(agreed) => set({ [consent]: agreed })}
          />
        );
      })}
      <TextField
        label={t("timeoutMinutes")}
        help={t("timeoutHelp")}
        inputMode="numeric"
        {...field("timeoutMinutes")}
      />
    </>
  );
}
