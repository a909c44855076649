import { services } from "@/app/_server/services";

export const dynamic = "force-dynamic";

export function GET(): Promise<Response> {
  return services()
    .pingDatabase()
    .then(
      () => Response.json({ status: "ok" }),
      () => Response.json({ status: "unavailable" }, { status: 503 }),
    );
}
