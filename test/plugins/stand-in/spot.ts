import { AWS_TYPES } from "@/lib/sandbox/spot/api";
import { type Kind, newId, patch } from "./account";
import { route } from "./requests";

// From Spot's OpenAPI reference and the service clients of spotinst-sdk-go.

/** `compute` is what an instance is launched from, but for the parts in `atOnce`, which act on those that run. */
const group = (atOnce): Kind => ({
  missing: ["GROUP_DOESNT_EXIST", 400],
  name: "name",
  forNewNodes: new RegExp(
    `^(compute\\.(?!health|launchSpecification\\.(${["health", "autoHealing", ...atOnce].join("|")}))|strategy\\.persistence)`,
  ),
});

/** Every instance has come up, and a roll has ended by the time that anyone asks. */
const instancesOf = ({ id, capacity }) =>
  Array.from({ length: capacity?.target ?? 0 }, (_, index) => ({
    instanceId: `i-${id.slice(4)}${index}`,
    healthStatus: "HEALTHY",
  }));
const ROLL = { id: "sbgd-1", status: "finished", progress: { unit: "percentage", value: 100 } };

function groupRoutes(base, kind) {
  const ofGroup = (answer) => (account, _body, id) => answer(account.get(kind, id));
  return {
    [`GET ${base}`]: (account) => account.all(kind),
    [`POST ${base}`](account, body) {
      const id = newId("sig-");
      return [account.add(kind, id, patch({ id, createdAt: new Date().toISOString() }, body.group))];
    },
    [`GET ${base}/:id`]: ofGroup((one) => [one]),
    [`PUT ${base}/:id`]: (account, body, id) => [patch(account.get(kind, id), body.group)],
    [`DELETE ${base}/:id`]: (account, _body, id) => account.remove(kind, id),
    [`GET ${base}/:id/instanceHealthiness`]: ofGroup(instancesOf),
    [`GET ${base}/:id/(?:status|statefulInstance|events|logs)`]: ofGroup(() => []),
    [`PUT ${base}/:id/roll`]: ofGroup(() => [{ ...ROLL, status: "starting" }]),
    [`GET ${base}/:id/roll/:roll`]: ofGroup(() => [ROLL]),
  };
}

const ROUTES = {
  ...groupRoutes("/aws/ec2/group", group(["loadBalancersConfig"])),
  ...groupRoutes("/gcp/gce/group", group(["backendServiceConfig"])),
  ...groupRoutes("/azure/compute/group", group([])),
  "GET /aws/ec2/spotType": () => AWS_TYPES.map((instanceType) => ({ instanceType })),
};

/** The provider's acceptance tests expect an Azure group's password to be read as empty. */
function withoutPassword(item) {
  const shown = structuredClone(item);
  delete shown.compute?.launchSpecification?.login?.password;
  return shown;
}

export const spot = {
  hosts: ["api.spotinst.io"],
  credentials: (token) => ({ accountId: "act-1a2b3c4d", token }),
  read({ method, url, body }, account) {
    const { action = `${method} ${url.pathname}`, handler, ids } = route(ROUTES, method, url.pathname) ?? {};
    const input = JSON.parse(body || "{}");
    return {
      action,
      input: { ...input, ...Object.fromEntries(url.searchParams) },
      writes: method !== "GET",
      handle: handler && (() => ({ items: handler(account, input, ...ids) ?? [] })),
    };
  },
  effectOf: ({ action }) => (action.endsWith("/roll") ? "restart" : undefined),
  reply: ({ items }) => ({
    request: { id: crypto.randomUUID() },
    response: { items: items.map(withoutPassword), count: items.length },
  }),
  refusal: ({ code, message, requestId }) => ({
    request: { id: requestId },
    response: { errors: [{ code, message }] },
  }),
};
