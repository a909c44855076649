import { Check, CircleUser, LogOut } from "lucide-react";
import { signOut } from "next-auth/react";
import { useTranslations } from "next-intl";
import { useTheme } from "next-themes";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { Menu, MenuItem } from "@/components/ui/menu";
import { useViewer } from "./viewer";

const THEMES = ["system", "light", "dark"] as const;

export function UserMenu(): ReactNode {
  const t = useTranslations("nav");
  const { name, email, teamName, role } = useViewer();
  const { theme, setTheme } = useTheme();
  return (
    <Menu variant="quiet" icon={CircleUser} label={<span className="max-w-28 truncate">{name}</span>}>
      <DropdownMenu.Label className="px-2 py-1.5 text-xs wrap-anywhere text-dim">
        {email}
        <br />
        {t("membership", { role, team: teamName })}
      </DropdownMenu.Label>
      <DropdownMenu.RadioGroup value={theme} onValueChange={setTheme} className="my-1 border-y py-1">
        {THEMES.map((value) => (
          <DropdownMenu.RadioItem key={value} value={value} className="menu-item justify-between">
            {t("theme", { theme: value })}
            <DropdownMenu.ItemIndicator>
              <Check aria-hidden className="size-3.5" />
            </DropdownMenu.ItemIndicator>
          </DropdownMenu.RadioItem>
        ))}
      </DropdownMenu.RadioGroup>
      <MenuItem
        icon={LogOut}
        onSelect={() => void signOut({ redirect: false }).then(() => location.assign("/sign-in"))}
      >
        {t("signOut")}
      </MenuItem>
    </Menu>
  );
}
