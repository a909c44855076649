import { isEqual } from "es-toolkit";
import { get } from "es-toolkit/compat";
import { LockOpen } from "lucide-react";
import { useTranslations } from "next-intl";
import { useState, type ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Labelled } from "@/components/ui/labelled";
import { IN_PLACE } from "@/lib/spec/field";
import { liesIn } from "@/lib/spec/paths";
import { Control } from "./control";
import { useForm, type FieldProps } from "./form-state";
import { useFormWords } from "./form-words";

/** One field with its label, help and issue and, on a live deployment, what changing it would do. */
export function FieldView(props: FieldProps): ReactNode {
  const { field, path, scope, change } = props;
  const t = useTranslations("wizard");
  const words = useFormWords();
  const { issues, running } = useForm();
  const [unlocked, setUnlocked] = useState(false);
  const name = path.split(".").at(-1) ?? path;
  const label = words.label(path);

  // A field inside a group speaks only if it behaves differently from the group.
  const judged = running !== undefined && (name === path || field.change !== undefined);
  const changed = judged && !isEqual(scope.siblings[name], get(running, path));
  const locked =
    judged &&
    change === "ignored" &&
    !unlocked &&
    !changed &&
    !issues.some((issue) => liesIn(issue.path, path));
  const tone = !changed
    ? "neutral"
    : change === "update"
      ? "accent"
      : IN_PLACE.includes(change)
        ? "warn"
        : "bad";
  const shown = change === "ignored" && !locked ? "replace" : change;
  const aside = judged && (
    <>
      <Badge tone={tone} title={t(`changeHelp.${change}`)}>
        {t(`change.${shown}`)}
      </Badge>
      {field.sticky && get(running, path) !== undefined && change !== "fixed" && (
        <Badge title={t("changeHelp.sticky")}>{t("change.sticky")}</Badge>
      )}
      {locked && (
        <Button
          small
          variant="quiet"
          icon={LockOpen}
          className="-my-1"
          title={t("changeHelp.ignored")}
          aria-label={t("unlock", { label })}
          onClick={() => setUnlocked(true)}
        />
      )}
    </>
  );

  return (
    <Labelled
      label={label}
      help={words.about("help", path)}
      issue={issues.find((issue) => issue.path === path)}
      optional={field.optional && !field.usual && field.initial === undefined}
      inline={field.control.kind === "toggle"}
      aside={aside}
    >
      {(control) => (
        <fieldset
          role="none"
          disabled={locked}
          className={field.control.kind === "toggle" ? "flex" : undefined}
        >
          <Control {...props} control={control} />
        </fieldset>
      )}
    </Labelled>
  );
}
