import { useQueryClient } from "@tanstack/react-query";
import { sortBy } from "es-toolkit";
import { X } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useEffect } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { ProblemText } from "@/components/ui/notice";
import { FileSize } from "./file-size";
import { dismissUpload, startUpload, type Upload, useUploads } from "./uploads";

/** What needs attention comes first. */
const ORDER: Upload["state"][] = ["sending", "failed", "waiting", "done"];

function exists({ problem }: Upload): boolean {
  return problem?.code === "fileExists";
}

function sendAgain(upload: Upload): void {
  dismissUpload(upload);
  startUpload(upload, exists(upload));
}

function UploadRow({ upload }: { upload: Upload }): ReactNode {
  const t = useTranslations();
  const { file, sent, state, problem } = upload;
  return (
    <li className="flex flex-wrap items-center gap-x-3 gap-y-1">
      <span className="min-w-0 flex-1 basis-20 truncate">{file.name}</span>
      {state === "sending" && (
        <progress aria-label={file.name} className="h-1.5 w-40" max={file.size || 1} value={sent} />
      )}
      <span className="text-xs text-dim">
        {state === "sending" && (
          <>
            <FileSize bytes={sent} /> /{" "}
          </>
        )}
        <FileSize bytes={file.size} />
      </span>
      {(state === "waiting" || state === "done") && (
        <Badge tone={state === "done" ? "good" : "neutral"}>{t(`files.uploads.${state}`)}</Badge>
      )}
      {problem && (
        <Button small onClick={() => sendAgain(upload)}>
          {t(exists(upload) ? "files.uploads.replace" : "common.tryAgain")}
        </Button>
      )}
      <Button
        small
        variant="quiet"
        icon={X}
        aria-label={t(problem || state === "done" ? "files.uploads.dismiss" : "files.uploads.cancel", {
          name: file.name,
        })}
        onClick={() => dismissUpload(upload)}
      />
      {problem && (
        <p role="alert" className="w-full text-xs wrap-anywhere text-bad">
          <ProblemText problem={problem} />
        </p>
      )}
    </li>
  );
}

export function UploadList({ deploymentId }: { deploymentId: string }): ReactNode {
  const t = useTranslations("files.uploads");
  const client = useQueryClient();
  const uploads = useUploads(deploymentId);
  const done = uploads.filter(({ state }) => state === "done");
  const taken = uploads.filter(exists);
  const isBusy = uploads.some(({ state }) => state === "sending" || state === "waiting");
  const lastDone = done.at(-1)?.id;
  useEffect(() => {
    if (lastDone) void client.invalidateQueries({ queryKey: ["listFiles"] });
  }, [client, lastDone]);
  if (uploads.length === 0) return null;
  return (
    <Card
      title={t("title")}
      aside={
        <>
          <span role="status" className="text-dim">
            {t("progress", { done: done.length, count: uploads.length })}
          </span>
          {taken.length > 1 && (
            <Button small onClick={() => taken.forEach(sendAgain)}>
              {t("replaceAll", { count: taken.length })}
            </Button>
          )}
          <Button small onClick={() => uploads.forEach(dismissUpload)}>
            {t(isBusy ? "cancelAll" : "clear")}
          </Button>
        </>
      }
    >
      <ul className="relative max-h-56 space-y-1 overflow-y-auto">
        {sortBy(uploads, [({ state }) => ORDER.indexOf(state)]).map((upload) => (
          <UploadRow key={upload.id} upload={upload} />
        ))}
      </ul>
    </Card>
  );
}
