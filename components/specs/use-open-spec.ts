import { useRouter } from "next/navigation";
import { useViewer } from "@/components/data/viewer";
import { draftPlace, saveDraft } from "@/components/data/draft";
import type { DescribedSpec } from "@/lib/entry/api/spec-files";

/** Opens a file's spec in its own wizard, as a draft apart from the usual one. One of many opens in a new tab. */
export function useOpenSpec(): (loaded: DescribedSpec, alone: boolean) => void {
  const viewer = useViewer();
  const router = useRouter();
  return ({ blueprintId, name = "", region = "", accountId = "", spec, questions }, alone) => {
    const file = String(Date.now());
    // The server has taken the secrets out.
    saveDraft(
      draftPlace(viewer, blueprintId, file),
      { name, region, spec, questions, accountId },
      { fields: {} },
    );
    const href = `/new/${blueprintId}?file=${file}`;
    if (alone) router.push(href);
    else window.open(href);
  };
}
