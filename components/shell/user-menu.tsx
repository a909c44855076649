import { CircleUser } from "lucide-react";
import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { useViewer } from "@/components/data/viewer";
import { Menu } from "@/components/ui/menu";

const UserMenuItems = dynamic(async () => (await import("./user-menu-items")).UserMenuItems);

export function UserMenu(): ReactNode {
  const { name, teamName, teams } = useViewer();
  return (
    <Menu
      variant="quiet"
      icon={CircleUser}
      label={
        <span className="max-w-20 truncate sm:max-w-40">
          {teams.length > 1 ? `${name} · ${teamName}` : name}
        </span>
      }
    >
      <UserMenuItems />
    </Menu>
  );
}
