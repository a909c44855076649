import { ACTIONS } from "@/lib/sandbox/volcengine/actions";
import { zonesOf } from "@/lib/sandbox/volcengine/market";
import { Place } from "@/lib/sandbox/tenant";
import { nested } from "./requests";
import { COMPUTE } from "./volcengine-compute";
import { NETWORK } from "./volcengine-network";

const REGION = "cn-beijing";
const OWN = { ...NETWORK, ...COMPUTE };
const CATALOG = Object.assign({}, ...Object.values(ACTIONS));

const EFFECTS = {
  StopInstance: "restart",
  RenewInstance: "term",
};

function read({ url, headers, body }, account) {
  const posted = headers["content-type"]?.includes("json")
    ? JSON.parse(body || "{}")
    : Object.fromEntries(new URLSearchParams(body));
  const params = { ...posted, ...Object.fromEntries(url.searchParams) };
  const { Action: action } = params;
  const input = nested(params);
  const fromCatalog = () => CATALOG[action](params, new Place(account.catalog, REGION));
  return {
    action,
    permission: `${/(\w+)\/request/.exec(headers.authorization)[1]}:${action}`,
    input,
    writes: !/^(Describe|List|Get|Query)/.test(action),
    handle: OWN[action] ? () => OWN[action](input, account) : CATALOG[action] && fromCatalog,
  };
}

/** There are two of each thing, so that an edit has another to choose. */
function furnishNetwork(account, name) {
  const { VpcId } = OWN.CreateVpc(
    { VpcName: `${name}-lab`, CidrBlock: "172.16.0.0/16", EnableIpv6: "true" },
    account,
  );
  for (const SecurityGroupName of ["shared-lab", "other"])
    OWN.CreateSecurityGroup({ VpcId, SecurityGroupName }, account);
  OWN.AllocateEipAddress({ BillingType: "3", Bandwidth: "10" }, account);
  [...zonesOf(REGION), ...zonesOf(REGION)].forEach((ZoneId, index) => {
    const CidrBlock = `172.16.${index * 16}.0/20`;
    OWN.CreateSubnet(
      { SubnetName: "shared-lab", VpcId, ZoneId, CidrBlock, Ipv6CidrBlock: String(index) },
      account,
    );
    OWN.CreateVolume(
      { VolumeName: "datasets", ZoneId, VolumeType: "ESSD_PL0", Size: "500", Kind: "data" },
      account,
    );
  });
}

export const volcengine = {
  hosts: ["*.volcengineapi.com", `*.${REGION}.volcengineapi.com`],
  credentials: (accessKeyId) => ({ accessKeyId, accessKeySecret: "not-a-real-secret" }),
  furnish: (account) => ["shared", "other"].forEach((name) => furnishNetwork(account, name)),
  read,
  effectOf: ({ action, input }) =>
    input.InstanceChargeType === "PrePaid" || input.BillingType === "1" ? "term" : EFFECTS[action],
  reply: (Result) => ({ ResponseMetadata: { RequestId: crypto.randomUUID() }, Result }),
  refusal: ({ code, message, requestId }) => ({
    ResponseMetadata: { RequestId: requestId, Error: { Code: code, Message: message } },
  }),
};
