import { isEqual, omit } from "es-toolkit";
import { Undo2 } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { CostCentreField } from "@/components/costs/cost-centre-field";
import { useViewer } from "@/components/data/viewer";
import type { Where } from "@/components/form/form-state";
import { useFormWords } from "@/components/form/form-words";
import { Button } from "@/components/ui/button";
import { Labelled, TextField } from "@/components/ui/labelled";
import { Notice } from "@/components/ui/notice";
import { RadioCards } from "@/components/ui/radio-cards";
import { initialValues } from "@/lib/spec/read";
import type { Draft } from "@/components/data/draft";
import { PlaceFields } from "./place-fields";
import { isAboutRegion } from "./questions";
import { lockIn, withoutSuggested, type WizardProps } from "./use-draft";
import type { Wizard } from "./use-wizard";

/** What every blueprint asks first: a name, a place and a preset. */
export function Placement({
  blueprint,
  accounts,
  editing,
  startingPoint,
  wizard,
}: WizardProps & { wizard: Wizard }): ReactNode {
  const t = useTranslations("wizard");
  const words = useFormWords();
  const { userId } = useViewer();
  const { draft, update, issues } = wizard;
  const fixed = editing !== undefined && editing.deployment.status !== "draft";
  const locked = lockIn({ editing, startingPoint }) !== undefined;
  const [replaced, setReplaced] = useState<Pick<Draft, "preset" | "spec">>();
  const unplaced = withoutSuggested(blueprint, draft.spec);

  const asksRegion = draft.questions?.some(isAboutRegion);

  function choosePlace(where: Where): void {
    // Another account brings its own usual region, which answers nothing.
    if (!asksRegion || where.accountId !== draft.accountId) return update({ ...where, spec: unplaced });
    // The file's zones and vSwitches are those of the region that it meant.
    update({ ...where, questions: draft.questions?.filter((question) => !isAboutRegion(question)) });
  }

  function choosePreset(preset: string): void {
    const ofAnyPreset = Object.values(blueprint.presets).flatMap(Object.keys);
    const untouched = { ...initialValues(blueprint.fields), ...blueprint.presets[draft.preset ?? ""] };
    if (ofAnyPreset.some((name) => !isEqual(draft.spec[name], untouched[name])))
      setReplaced({
        preset: draft.preset,
        spec: Object.fromEntries(ofAnyPreset.map((name) => [name, draft.spec[name]])),
      });
    update({
      preset,
      spec: {
        ...initialValues(blueprint.fields),
        ...omit(unplaced, ofAnyPreset),
        ...blueprint.presets[preset],
      },
    });
  }

  function undo({ preset, spec }: Pick<Draft, "preset" | "spec">): void {
    update({ preset, spec: { ...draft.spec, ...spec } });
    setReplaced(undefined);
  }

  return (
    <div className="grid gap-4 sm:grid-cols-2">
      <TextField
        disabled={fixed}
        label={t("name")}
        help={t(fixed ? "placementFixed" : "nameHelp")}
        autoComplete="off"
        value={draft.name}
        issue={issues.find(({ path }) => path === "name")}
        onChange={(typed) => update({ name: typed })}
      />
      <TextField
        label={t("expiresInDays")}
        help={t(editing?.running ? "expiryElsewhere" : "expiryHelp")}
        optional
        disabled={Boolean(editing?.running)}
        inputMode="numeric"
        value={draft.expiresInDays ?? ""}
        issue={issues.find(({ path }) => path === "expiresInDays")}
        onChange={(typed) => update({ expiresInDays: typed.trim() || undefined })}
      />
      {!editing && (
        <CostCentreField
          memberId={userId}
          label={t("costCentre")}
          help={t("costCentreHelp")}
          value={draft.costCentreId}
          issue={issues.find(({ path }) => path === "costCentreId")}
          onChange={(id) => update({ costCentreId: id || undefined })}
        />
      )}
      <fieldset disabled={fixed || locked} className="col-span-full grid gap-4 sm:grid-cols-2">
        <PlaceFields
          {...{ blueprint, accounts }}
          where={asksRegion ? { ...draft, region: "" } : draft}
          issue={issues.find(({ path }) => path === "region")}
          onChange={choosePlace}
        />
      </fieldset>
      {!editing && !locked && (
        <div className="col-span-full">
          <Labelled label={t("preset")}>
            {(control) => (
              <RadioCards
                options={Object.keys(blueprint.presets).map((value) => ({
                  value,
                  label: words.word("presets", value),
                  help: words.word("presets", `${value}/help`),
                }))}
                value={draft.preset}
                onChange={choosePreset}
                control={control}
              />
            )}
          </Labelled>
          {replaced && (
            <Notice
              tone="warn"
              action={
                <Button small icon={Undo2} onClick={() => undo(replaced)}>
                  {t("undo")}
                </Button>
              }
            >
              {t("presetReplaced")}
            </Notice>
          )}
        </div>
      )}
    </div>
  );
}
