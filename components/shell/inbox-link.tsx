import { Bell } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useRead } from "@/components/data/use-read";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";

export function InboxLink(): ReactNode {
  const t = useTranslations("inbox");
  const { data: count = 0 } = useRead("countUnread", null, { refetchInterval: 15_000 });
  return (
    <Link
      href="/inbox"
      aria-label={t("link", { count })}
      className="flex h-9 items-center gap-1 rounded-md px-2 text-dim hover:bg-sunken hover:text-ink"
    >
      <Bell aria-hidden className="size-3.5" />
      {count > 0 && <Badge tone="accent">{count}</Badge>}
    </Link>
  );
}
