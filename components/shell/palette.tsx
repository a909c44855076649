import { Search } from "lucide-react";
import { useTranslations } from "next-intl";
import dynamic from "next/dynamic";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useState, useTransition } from "react";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { PageProgress } from "@/components/ui/link";

const Destinations = dynamic(async () => (await import("@/components/palette/destinations")).Destinations);

export function Palette(): ReactNode {
  const t = useTranslations("nav");
  const [open, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  const router = useRouter();
  const [loading, startLoading] = useTransition();
  function goTo(href: string): void {
    close();
    startLoading(() => router.push(href));
  }
  useEffect(() => {
    function onKey(event: KeyboardEvent): void {
      if (event.key !== "k" || !(event.metaKey || event.ctrlKey)) return;
      event.preventDefault();
      startLoading(() => setOpen(true));
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return (
    <>
      <Button
        variant="quiet"
        icon={Search}
        aria-label={t("goTo")}
        aria-keyshortcuts="Control+K Meta+K"
        onClick={() => startLoading(() => setOpen(true))}
      >
        <kbd className="text-xs max-sm:hidden">{t("paletteKeys")}</kbd>
      </Button>
      {loading && <PageProgress />}
      {open && (
        <Dialog title={t("goTo")} onClose={close}>
          <Destinations onPick={goTo} />
        </Dialog>
      )}
    </>
  );
}
