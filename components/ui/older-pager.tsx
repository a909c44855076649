import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useSearchParam } from "@/components/data/use-search-param";
import { Button } from "./button";

/** For a list that is read by cursor. The cursor lives in the address, so Back goes to newer entries. */
export function OlderPager({ nextCursor }: { nextCursor: string | null }): ReactNode {
  const t = useTranslations("common");
  const [cursor, setCursor] = useSearchParam("cursor");
  return (
    <div className="flex justify-end gap-2 empty:hidden">
      {cursor && (
        <Button small onClick={() => setCursor(undefined)}>
          {t("newest")}
        </Button>
      )}
      {nextCursor && (
        <Button small onClick={() => setCursor(nextCursor)}>
          {t("older")}
        </Button>
      )}
    </div>
  );
}
