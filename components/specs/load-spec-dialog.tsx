import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useFormWords } from "@/components/form/form-words";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Labelled } from "@/components/ui/labelled";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { SpecFile } from "@/lib/blueprints/spec-files/spec-file";
import { IssueList } from "./issue-list";

interface Props {
  id: string;
  blueprint: Blueprint;
  onLoad(file: SpecFile): void;
  onClose(): void;
}

export function LoadSpecDialog({ id, blueprint, onLoad, onClose }: Props): ReactNode {
  const t = useTranslations("specFiles");
  const words = useFormWords();
  const [text, setText] = useState("");
  const reading = useMutation({
    async mutationFn(source: File | string) {
      const { readSpecFile, readSpecText } = await import("@/lib/blueprints/spec-files/spec-file");
      return typeof source === "string"
        ? readSpecText({ id, blueprint }, source)
        : readSpecFile({ id, blueprint }, source);
    },
    onSuccess: ({ file, issues }) => file && issues.length === 0 && onLoad(file),
  });
  const { file, issues = [] } = reading.data ?? {};
  return (
    <Dialog wide title={t("load")} onClose={onClose}>
      <Labelled label={t("file")} help={t("fileHelp")}>
        {(control) => (
          <input
            type="file"
            accept=".yaml,.yml,.json,.txt"
            className="block w-full file:mr-3 file:h-9 file:rounded-md file:border file:border-edge file:px-3 file:font-medium"
            onChange={({ target }) => {
              if (target.files?.[0]) reading.mutate(target.files[0]);
              // The same file can then be chosen again once it is corrected.
              target.value = "";
            }}
            {...control}
          />
        )}
      </Labelled>
      <Labelled label={t("paste")} help={words.about("help", "pastedSpec")}>
        {(control) => (
          <textarea
            rows={9}
            spellCheck={false}
            className="control block py-2 font-mono text-xs"
            value={text}
            onChange={(event) => {
              setText(event.target.value);
              reading.reset();
            }}
            {...control}
          />
        )}
      </Labelled>
      <ProblemNotice error={reading.error} />
      {issues.length > 0 && (
        <Notice tone={file ? "warn" : "bad"} title={t(file ? "partly" : "refused")}>
          <IssueList issues={issues} />
        </Notice>
      )}
      <div className="flex justify-end">
        {file ? (
          <Button variant="primary" onClick={() => onLoad(file)}>
            {t("loadTheRest")}
          </Button>
        ) : (
          <Button
            variant="primary"
            disabled={!text.trim()}
            busy={reading.isPending}
            onClick={() => reading.mutate(text)}
          >
            {t("loadPasted")}
          </Button>
        )}
      </div>
    </Dialog>
  );
}
