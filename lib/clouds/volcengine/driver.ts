import * as z from "zod";
import { type CatalogList, type Driver, EVERY_REGION, OWNED_SECONDS } from "../driver";
import type { Option } from "../types";
import { connectVolcengine } from "./api";
import { computeLists } from "./compute";
import { instanceControls } from "./controls";
import { billOf, regionMonitor } from "./monitor";
import { networkLists } from "./network";
import { volcengine, VolcengineCredentials } from "./profile";
import { quoteInstance } from "./quote";
import { volcengineReadiness } from "./readiness";

const Identity = z.object({ AccountId: z.coerce.string() });

/** Lists the resources that are billed but attached to nothing. */
const UNUSED: CatalogList = {
  maxAgeSeconds: OWNED_SECONDS,
  async load(_params, list) {
    const unattached = async (name: string, kind: string): Promise<Option[]> =>
      (await list(name))
        .filter(({ facts }) => !facts?.attachedTo)
        .map((option) => ({ ...option, facts: { kind } }));
    return [...(await unattached("volumes", "disk")), ...(await unattached("addresses", "address"))];
  },
};

export const driver: Driver = {
  connect(credentials, { endpoint }) {
    const inRegion = connectVolcengine(VolcengineCredentials.parse(credentials), endpoint);
    const home = inRegion(volcengine.defaultRegion(credentials));
    return {
      async identify() {
        return (await home.call("sts", "GetCallerIdentity", {}, Identity)).AccountId;
      },
      lists: (region) => ({
        ...computeLists(inRegion(region)),
        ...networkLists(inRegion(region)),
        unused: UNUSED,
        regionsInUse: EVERY_REGION,
      }),
      monitor: {
        bill: (day) => billOf(home, day),
        region: (region) => regionMonitor(inRegion(region)),
      },
      readiness: (_region, list) => volcengineReadiness(home, list),
      controls: (region, { ids }) => instanceControls(inRegion(region), ids),
      quote: (region, request) => quoteInstance(inRegion(region), request),
    };
  },
  async engineCredentials(credentials) {
    const { accessKeyId, accessKeySecret } = VolcengineCredentials.parse(credentials);
    return { env: { VOLCENGINE_ACCESS_KEY: accessKeyId, VOLCENGINE_SECRET_KEY: accessKeySecret.trim() } };
  },
};
