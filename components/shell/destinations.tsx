import { keepPreviousData } from "@tanstack/react-query";
import { Command } from "cmdk";
import { useMessages, useTranslations } from "next-intl";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useDebounced } from "@/components/data/use-debounced";
import { useRead } from "@/components/data/use-read";
import { PAGES } from "./sections";

export function Destinations({ onClose }: { onClose(): void }): ReactNode {
  const t = useTranslations("nav");
  const router = useRouter();
  const { blueprints } = useMessages();
  const [search, setSearch] = useState("");
  const { data } = useRead(
    "deployments",
    { search: useDebounced(search, 150) },
    { placeholderData: keepPreviousData },
  );
  const destinations = [
    ...(data?.items ?? []).map(({ id, name }) => ({ label: name, href: `/deployments/${id}` })),
    ...Object.entries(blueprints).map(([id, { title }]) => ({
      label: t("newOf", { title }),
      href: `/new/${id}`,
    })),
    ...PAGES.map(({ key, href }) => ({ label: t(key), href })),
  ];
  return (
    <Command label={t("goTo")}>
      <Command.Input autoFocus className="control" maxLength={200} value={search} onValueChange={setSearch} />
      <Command.List className="mt-2 max-h-80 overflow-y-auto">
        <Command.Empty className="p-2 text-dim">{t("nothingFound")}</Command.Empty>
        {destinations.map(({ label, href }) => (
          <Command.Item
            key={href}
            className="menu-item"
            onSelect={() => {
              router.push(href);
              onClose();
            }}
          >
            {label}
          </Command.Item>
        ))}
      </Command.List>
    </Command>
  );
}
