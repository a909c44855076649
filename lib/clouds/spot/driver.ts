import { uniq } from "es-toolkit";
import * as z from "zod";
import { ifRefused } from "@/lib/platform/errors";
import { type CatalogList, type Driver, OWNED_SECONDS, STATIC_SECONDS, tagsOf } from "../driver";
import { permissionProbe, runProbes } from "../readiness";
import type { Option } from "../types";
import { connectSpot, Group, GROUP_PATHS } from "./api";
import { groupControls } from "./controls";
import { spotMonitor } from "./monitor";
import { SpotCredentials } from "./profile";

const PERMISSIONS = "https://console.spotinst.com/settings/v2/";
const SpotType = z.object({ instanceType: z.string() });

/** A Google Cloud group has zones, and no region of its own. */
function regionOf({ region, compute }: z.infer<typeof Group>): string {
  return region ?? compute?.availabilityZones[0]?.replace(/-\w$/, "") ?? "us-central1";
}

function optionOf(group: z.infer<typeof Group>): Option {
  const { tags = [], labels = [] } = group.compute?.launchSpecification ?? {};
  return {
    value: group.id,
    label: group.name ?? undefined,
    facts: { region: regionOf(group) },
    tags: tagsOf([...tags, ...labels]),
  };
}

export const driver: Driver = {
  connect(credentials, { endpoint = new URL("https://api.spotinst.io") }) {
    const { token, accountId } = SpotCredentials.parse(credentials);
    const items = connectSpot(token, endpoint);

    const groupsAt = (path: string, region: string): CatalogList => ({
      maxAgeSeconds: OWNED_SECONDS,
      load: async () =>
        (await items(path, { accountId }, Group))
          .filter((group) => (group.region ?? region) === region)
          .map(optionOf),
    });

    // An account belongs to one cloud, and may refuse the lists of the others.
    const groups = (): Promise<unknown> =>
      Promise.any(Object.values(GROUP_PATHS).map((path) => items(path, { accountId }, z.unknown()))).catch(
        ({ errors }: AggregateError) => Promise.reject(errors[0]),
      );

    return {
      // Only an admin of the whole organisation may list accounts, so the token is tried on the groups.
      identify: () => groups().then(() => accountId),
      readiness: () => runProbes([permissionProbe("elastigroup:*", PERMISSIONS, groups, true)], PERMISSIONS),
      monitor: spotMonitor(items, accountId),
      controls: (_region, source) => groupControls(items, accountId, source),
      lists: (region) => ({
        regionsInUse: {
          maxAgeSeconds: OWNED_SECONDS,
          async load() {
            await groups();
            const lists = await Promise.all(
              Object.values(GROUP_PATHS).map((path) =>
                items(path, { accountId }, Group).catch(ifRefused(() => [])),
              ),
            );
            return uniq(lists.flat().map(regionOf)).map((value) => ({ value }));
          },
        },
        unused: { maxAgeSeconds: STATIC_SECONDS, load: async () => [] },
        gcpGroups: groupsAt(GROUP_PATHS.gcpGroup, region),
        awsGroups: groupsAt(GROUP_PATHS.awsGroup, region),
        azureGroups: groupsAt(GROUP_PATHS.azureGroup, region),
        awsSpotTypes: {
          maxAgeSeconds: STATIC_SECONDS,
          load: async () =>
            (await items("/aws/ec2/spotType", { region }, SpotType)).map(({ instanceType }) => ({
              value: instanceType,
            })),
        },
      }),
      // Spot's API has no prices.
      quote: async () => undefined,
    };
  },
  async engineCredentials(credentials) {
    const { token, accountId } = SpotCredentials.parse(credentials);
    return { env: { SPOTINST_TOKEN: token.trim(), SPOTINST_ACCOUNT: accountId } };
  },
};
