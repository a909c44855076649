import type { ReactNode } from "react";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { ProfileScreen } from "@/components/profile/profile-screen";
import { MIN_PASSWORD_LENGTH } from "@/lib/platform/input";

export const generateMetadata = titled("profile");

export default function ProfilePage(): ReactNode {
  return (
    <PageMessages page="/profile">
      <ProfileScreen minPasswordLength={MIN_PASSWORD_LENGTH} />
    </PageMessages>
  );
}
