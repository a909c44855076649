import type { ReactNode } from "react";
import { titled } from "@/app/_server/title";
import { ProfileScreen } from "@/components/profile/profile-screen";
import { MIN_PASSWORD_LENGTH } from "@/lib/platform/input";

export const generateMetadata = titled("profile");

export default function ProfilePage(): ReactNode {
  return <ProfileScreen minPasswordLength={MIN_PASSWORD_LENGTH} />;
}
