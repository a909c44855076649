import { useQuery } from "@tanstack/react-query";
import { useLocale } from "next-intl";
import type { ReactNode } from "react";
import { blueprintMessages } from "@/lib/identity/core/messages";
import { FormWords } from "./form-words";

/** For a page that lists many blueprints, and needs one's words only when something is wrong with it. */
export function BlueprintWords({ id, children }: { id: string | undefined; children: ReactNode }): ReactNode {
  const locale = useLocale();
  const { data } = useQuery({
    queryKey: ["blueprintWords", locale, id],
    queryFn: () => blueprintMessages(locale, id),
    staleTime: "static",
  });
  return data && <FormWords messages={data}>{children}</FormWords>;
}
