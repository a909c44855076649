import * as z from "zod";
import { cloudError } from "../calls";
import { SpotCredentials } from "../credentials";
import { type CatalogList, type Driver, OWNED_SECONDS, STATIC_SECONDS } from "../driver";
import { connectSpot, Group, GROUP_PATHS } from "./api";
import { spotMonitor } from "./monitor";

const Account = z.object({ accountId: z.string() });
const SpotType = z.object({ instanceType: z.string() });

export const spot: Driver = {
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

    return {
      async identify() {
        if ((await items("/setup/account", {}, Account)).some((account) => account.accountId === accountId))
          return accountId;
        throw cloudError({ code: "AccountNotListed", message: `The token does not reach ${accountId}.` });
      },
      monitor: spotMonitor(items, accountId),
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
