import { useQuery } from "@tanstack/react-query";
import { useLocale } from "next-intl";
import type { ReactNode } from "react";
import { MoreMessages } from "@/components/ui/more-messages";
import { formMessages } from "@/lib/identity/core/messages";

/** For a page that lists many blueprints, and needs one's words only when something is wrong with it. */
export function BlueprintWords({ id, children }: { id: string | undefined; children: ReactNode }): ReactNode {
  const locale = useLocale();
  const { data } = useQuery({
    queryKey: ["blueprintWords", locale, id],
    queryFn: async () => ({ form: await formMessages(locale, id) }),
    staleTime: "static",
  });
  return data && <MoreMessages messages={data}>{children}</MoreMessages>;
}
