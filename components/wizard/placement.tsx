import { omit } from "es-toolkit";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useFormWords } from "@/components/form/form-words";
import { Picker } from "@/components/form/picker";
import { Labelled, TextField } from "@/components/ui/labelled";
import { RadioCards } from "@/components/ui/radio-cards";
import { initialValues } from "@/lib/spec/read";
import { withoutSuggested, type WizardProps } from "./use-draft";
import type { Wizard } from "./use-wizard";

/** What every blueprint asks first: a name, a place and a preset. */
export function Placement({
  blueprint,
  accounts,
  editing,
  wizard,
}: WizardProps & { wizard: Wizard }): ReactNode {
  const t = useTranslations("wizard");
  const words = useFormWords();
  const { draft, update, issues } = wizard;
  const fixed = editing !== undefined && editing.deployment.status !== "draft";
  const unplaced = withoutSuggested(blueprint, draft.spec);

  function chooseAccount(accountId: string): void {
    const region = accounts.find(({ id }) => id === accountId)?.defaultRegion ?? draft.region;
    update({ accountId, region, spec: unplaced });
  }

  function choosePreset(preset: string): void {
    const ofAnyPreset = Object.values(blueprint.presets).flatMap(Object.keys);
    update({
      preset,
      spec: {
        ...initialValues(blueprint.fields),
        ...omit(unplaced, ofAnyPreset),
        ...blueprint.presets[preset],
      },
    });
  }

  return (
    <fieldset disabled={fixed} className="grid gap-4 sm:grid-cols-2">
      <div className="col-span-full">
        <TextField
          label={t("name")}
          help={t(fixed ? "placementFixed" : "nameHelp")}
          autoComplete="off"
          value={draft.name}
          issue={issues.find(({ path }) => path === "name")}
          onChange={(event) => update({ name: event.target.value })}
        />
      </div>
      <Labelled label={t("account")}>
        {(control) => (
          <select
            className="control"
            value={draft.accountId}
            onChange={(event) => chooseAccount(event.target.value)}
            {...control}
          >
            {accounts.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
        )}
      </Labelled>
      <Labelled label={t("region")} issue={issues.find(({ path }) => path === "region")}>
        {(control) => (
          <Picker
            query={{ list: "regions" }}
            value={draft.region}
            onChange={(region) => update({ region, spec: unplaced })}
            control={control}
          />
        )}
      </Labelled>
      {!editing && (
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
        </div>
      )}
    </fieldset>
  );
}
