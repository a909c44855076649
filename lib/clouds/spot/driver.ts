import * as z from "zod";
import { messageOf } from "@/lib/errors";
import { createCaller, type CloudFault } from "../calls";
import { SpotCredentials } from "../credentials";
import { OWNED_SECONDS, STATIC_SECONDS, type CatalogList, type Driver } from "../driver";

const TIMEOUT_MS = 15_000;

const GROUP_PATHS = {
  gcpGroups: "/gcp/gce/group",
  awsGroups: "/aws/ec2/group",
  azureGroups: "/azure/compute/group",
};

const Refused = z.object({
  request: z.object({ id: z.string() }).optional(),
  response: z.object({ errors: z.array(z.object({ code: z.string(), message: z.string() })).optional() }),
});
const Account = z.object({ accountId: z.string() });
const Group = z.object({ id: z.string(), name: z.string().nullish(), region: z.string().nullish() });
const SpotType = z.object({ instanceType: z.string() });

class SpotError extends Error {
  constructor(readonly fault: CloudFault) {
    super(fault.message);
  }
}

function readFault(error: unknown): CloudFault {
  return error instanceof SpotError
    ? error.fault
    : { code: "Unreachable", message: messageOf(error), passing: true };
}

async function refusalOf(response: Response): Promise<SpotError> {
  const body = Refused.safeParse(await response.json().catch(() => undefined)).data;
  const { code = `HTTP${response.status}`, message = response.statusText } = body?.response.errors?.[0] ?? {};
  return new SpotError({
    code,
    message,
    requestId: body?.request?.id,
    passing: response.status === 429 || response.status >= 500,
  });
}

export const spot: Driver = {
  connect(credentials, endpoint = new URL("https://api.spotinst.io")) {
    const { token, accountId } = SpotCredentials.parse(credentials);
    const caller = createCaller(readFault);

    function items<T>(path: string, query: Record<string, string>, item: z.ZodType<T>): Promise<T[]> {
      return caller(async () => {
        const url = new URL(`${path}?${new URLSearchParams(query)}`, endpoint);
        const response = await fetch(url, {
          headers: { authorization: `Bearer ${token.trim()}` },
          signal: AbortSignal.timeout(TIMEOUT_MS),
        });
        if (!response.ok) throw await refusalOf(response);
        return z
          .object({ response: z.object({ items: z.array(item).default([]) }) })
          .parse(await response.json()).response.items;
      });
    }

    const groupsAt = (path: string, region: string): CatalogList => ({
      maxAgeSeconds: OWNED_SECONDS,
      load: async () =>
        (await items(path, { accountId }, Group))
          .filter((group) => (group.region ?? region) === region)
          .map(({ id, name }) => ({ value: id, label: name ?? undefined })),
    });

    return {
      identify: () =>
        caller(async () => {
          if ((await items("/setup/account", {}, Account)).some((account) => account.accountId === accountId))
            return accountId;
          throw new SpotError({
            code: "AccountNotListed",
            message: `The token does not reach ${accountId}.`,
            passing: false,
          });
        }),
      lists: (region) => ({
        gcpGroups: groupsAt(GROUP_PATHS.gcpGroups, region),
        awsGroups: groupsAt(GROUP_PATHS.awsGroups, region),
        azureGroups: groupsAt(GROUP_PATHS.azureGroups, region),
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
