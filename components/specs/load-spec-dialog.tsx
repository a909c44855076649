import { useMutation } from "@tanstack/react-query";
import { useMessages, useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { problemOf, call } from "@/components/data/call";
import { textOfFile } from "@/components/data/file-text";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { FileField } from "@/components/ui/file-field";
import { CodeField } from "@/components/ui/labelled";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import type { SourceFile } from "@/lib/blueprints/spec-files/spec-file";
import type { DescribedSpec } from "@/lib/entry/api/spec-files";
import { MAX_FILE_BYTES } from "@/lib/platform/sizes";
import { IssueList } from "@/components/ui/issue-list";
import { useOpenSpec } from "./use-open-spec";

interface Props {
  /** The wizard that is open, if one is. It takes a spec of its own blueprint, and any other opens in its own. */
  wizard?: { blueprintId: string; load(loaded: DescribedSpec): void };
}

function contentsOf(files: File[]): Promise<SourceFile[]> {
  return Promise.all(
    files.map(async (file) => ({ name: file.name, text: await textOfFile(file, MAX_FILE_BYTES) })),
  );
}

export function LoadSpecDialog({ wizard }: Props): ReactNode {
  const blueprintId = wizard?.blueprintId;
  const openSpec = useOpenSpec();
  const onLoad = (loaded: DescribedSpec, alone: boolean): void =>
    loaded.blueprintId === blueprintId ? wizard?.load(loaded) : openSpec(loaded, alone);
  const t = useTranslations("specFiles");
  const { blueprints } = useMessages();
  const [text, setText] = useState("");
  const reading = useMutation({
    mutationFn: async (source: File[] | string) =>
      call("readSpecs", typeof source === "string" ? { text: source } : { files: await contentsOf(source) }),
    onSuccess: ([first, second]) =>
      first &&
      !second &&
      first.issues.length === 0 &&
      first.blueprintId === (blueprintId ?? first.blueprintId) &&
      onLoad(first, true),
  });
  const faults = reading.error && problemOf(reading.error).issues;
  const { data: specs = [] } = reading;
  return (
    <Dialog wide title={t("load")}>
      <FileField
        label={t("file")}
        help={t("fileHelp")}
        multiple
        onPick={(file, others) => reading.mutate([file, ...others])}
      />
      <CodeField
        label={t("paste")}
        rows={specs.length > 0 ? 3 : 9}
        value={text}
        onChange={(typed) => {
          setText(typed);
          reading.reset();
        }}
      />
      {faults ? (
        <Notice tone="bad" title={t("refused")}>
          <IssueList inFile issues={faults} />
        </Notice>
      ) : (
        <ProblemNotice error={reading.error} />
      )}
      {specs.map((loaded, index) => (
        <section key={index} aria-label={loaded.address || undefined} className="space-y-2 border-t pt-3">
          <div className="flex flex-wrap items-center justify-between gap-2">
            <h3 className="min-w-0 font-medium wrap-anywhere">
              {blueprints[loaded.blueprintId]?.title}{" "}
              <code className="text-xs text-dim">{loaded.address}</code>
            </h3>
            <Button variant="primary" onClick={() => onLoad(loaded, specs.length === 1)}>
              {t(loaded.blueprintId === blueprintId ? "loadTheRest" : "openInWizard")}
            </Button>
          </div>
          {loaded.issues.length > 0 && (
            <Notice tone="warn" title={t("partly")}>
              <IssueList
                inFile
                issues={loaded.issues.map((note) => ({
                  ...note,
                  path: loaded.address ? note.path.replace(`${loaded.address}.`, "") : note.path,
                }))}
              />
            </Notice>
          )}
        </section>
      ))}
      {specs.length === 0 && (
        <div className="flex justify-end">
          <Button
            variant="primary"
            blocked={text.trim() ? undefined : t("pasteFirst")}
            busy={reading.isPending}
            onClick={() => reading.mutate(text)}
          >
            {t("loadPasted")}
          </Button>
        </div>
      )}
    </Dialog>
  );
}
