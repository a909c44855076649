import { screenPage } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { AuditScreen } from "@/components/team/audit-screen";

export const generateMetadata = titled("audit");

export default screenPage("/team/audit", AuditScreen);
