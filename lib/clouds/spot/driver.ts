import * as z from "zod";
import { type CatalogList, type Driver, OWNED_SECONDS, STATIC_SECONDS } from "../driver";
import { permissionProbe, runProbes } from "../readiness";
import { connectSpot, Group, GROUP_PATHS } from "./api";
import { groupControls } from "./controls";
import { spotMonitor } from "./monitor";
import { SpotCredentials } from "./profile";

const PERMISSIONS = "https://console.spotinst.com/settings/v2/";
const SpotType = z.object({ instanceType: z.string() });

export const driver: Driver = {
  connect(credentials, endpoint = new URL("https://api.spotinst.io")) {
    const { token, accountId } = SpotCredentials.parse(credentials);
    const items = connectSpot(token, endpoint);

    const groupsAt = (path: string, region: string): CatalogList => ({
      maxAgeSeconds: OWNED_SECONDS,
      load: async () =>
        (await items(path, { accountId }, Group))
          .filter((group) => (group.region ?? region) === region)
          .map(({ id, name }) => ({ value: id, label: name ?? undefined })),
    });

    // An account belongs to one cloud, and may refuse the lists of the others.
    const groups = (): Promise<unknown> =>
      Promise.any(Object.values(GROUP_PATHS).map((path) => items(path, { accountId }, z.unknown()))).catch(
        ({ errors }: AggregateError) => Promise.reject(errors[0]),
      );

    return {
      // Listing the accounts would need an admin of the whole organisation.
      identify: () => groups().then(() => accountId),
      readiness: () => runProbes([permissionProbe("elastigroup:*", PERMISSIONS, groups, true)], PERMISSIONS),
      monitor: spotMonitor(items, accountId),
      controls: (_region, source) => groupControls(items, accountId, source),
      lists: (region) => ({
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
  engineEnv(credentials) {
    const { token, accountId } = SpotCredentials.parse(credentials);
    return { SPOTINST_TOKEN: token.trim(), SPOTINST_ACCOUNT: accountId };
  },
};
