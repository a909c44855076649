import { ECS_ACTIONS } from "@/lib/sandbox/alibaba/ecs-actions";
import { EHPC_ACTIONS } from "@/lib/sandbox/alibaba/ehpc-actions";
import { EHPC_V2_ACTIONS } from "@/lib/sandbox/alibaba/ehpc-v2-actions";
import { KUBERNETES_ACTIONS } from "@/lib/sandbox/alibaba/kubernetes-actions";
import { zonesOf } from "@/lib/sandbox/alibaba/market";
import { BILLING_ACTIONS, CLOUD_MONITOR_ACTIONS } from "@/lib/sandbox/alibaba/monitor-actions";
import { VPC_ACTIONS } from "@/lib/sandbox/alibaba/network-actions";
import { Place } from "@/lib/sandbox/tenant";
import { ACK } from "./alibaba-ack";
import { EHPC_V1, EHPC_V2 } from "./alibaba-ehpc";
import { ECS, NAS, REGION, VPC } from "./alibaba-network";
import { nested, route } from "./requests";

const ACK_VERSION = "2015-12-15";
/** The older SDK puts a dedicated cluster's resource group before the path. */
const IN_RESOURCE_GROUP = /^\/resource_groups\/.+(?=\/clusters$)/;

/** The location service, which the older SDKs ask for a product's host. */
const locate = ({ Id, ServiceCode }) => ({
  Success: true,
  Endpoints: {
    Endpoint: [
      {
        Id,
        Endpoint: `${ServiceCode.toLowerCase()}.${REGION}.aliyuncs.com`,
        Protocols: { Protocols: ["HTTPS"] },
      },
    ],
  },
});

/** By API version: the prefix of its permissions if it needs any, the stand-in's own actions, and the Sandbox's. */
const PRODUCTS = {
  "2014-05-26": ["ecs", ECS, ECS_ACTIONS],
  "2015-04-01": [
    undefined,
    { GetCallerIdentity: () => ({ AccountId: "1000000000000001", IdentityType: "RAMUser" }) },
  ],
  "2015-05-01": ["ram", { GetRole: ({ RoleName }) => ({ Role: { RoleName } }) }],
  "2015-06-12": [undefined, { DescribeEndpoints: locate }],
  [ACK_VERSION]: ["cs", {}, KUBERNETES_ACTIONS],
  "2016-01-20": ["kms", { Decrypt: ({ CiphertextBlob }) => ({ Plaintext: `Opened-1-${CiphertextBlob}` }) }],
  "2016-04-28": ["vpc", VPC, VPC_ACTIONS],
  "2017-06-26": ["nas", NAS],
  "2017-12-14": [undefined, {}, BILLING_ACTIONS],
  "2018-04-12": ["ehpc", EHPC_V1, EHPC_ACTIONS],
  "2019-01-01": ["cms", {}, CLOUD_MONITOR_ACTIONS],
  "2024-07-30": ["ehpc", EHPC_V2, EHPC_V2_ACTIONS],
};

function read({ method, url, headers, body }, account) {
  const query = Object.fromEntries(url.searchParams);
  const isRpc = url.pathname === "/";
  const rest = !isRpc && route(ACK, method, url.pathname.replace(IN_RESOURCE_GROUP, ""));
  if (rest) {
    const input = JSON.parse(body || "{}");
    const handle = () => rest.handler(account, method === "GET" ? query : input, ...rest.ids);
    // The oldest SDK does not name its calls.
    const permission = headers["x-acs-action"] && `cs:${headers["x-acs-action"]}`;
    return {
      action: rest.action,
      permission,
      input: { ...input, ...query },
      writes: method !== "GET",
      handle,
    };
  }
  const params = { ...query, ...(isRpc && Object.fromEntries(new URLSearchParams(body))) };
  const name = params.Action ?? headers["x-acs-action"];
  const version = params.Version ?? headers["x-acs-version"];
  const [prefix, own = {}, catalog = {}] = PRODUCTS[version] ?? [];
  const input = nested(params);
  const fromCatalog = () =>
    catalog[name]({ ...params, path: url.pathname, body }, new Place(account.catalog, REGION));
  return {
    action: isRpc ? name : `${method} ${url.pathname}`,
    permission: prefix && `${prefix}:${name}`,
    input,
    writes: !/^(Describe|List|Get|Query|Check)/.test(name),
    handle: own[name] ? () => own[name](input, account) : catalog[name] && fromCatalog,
  };
}

/** There are two of each thing, so that an edit has another to choose. */
function furnishNetwork(account, name) {
  const { VpcId } = VPC.CreateVpc({ VpcName: `${name}-lab`, CidrBlock: "172.16.0.0/16" }, account);
  const switches = [...zonesOf(REGION), ...zonesOf(REGION)].map(
    (ZoneId, index) =>
      VPC.CreateVSwitch({ VpcId, ZoneId, CidrBlock: `172.16.${index * 16}.0/20` }, account).VSwitchId,
  );
  for (const SecurityGroupName of ["shared-lab", "other"])
    ECS.CreateSecurityGroup({ VpcId, SecurityGroupName }, account);
  for (const StorageType of ["Capacity", "Performance"]) {
    const { FileSystemId } = NAS.CreateFileSystem({ ProtocolType: "NFS", StorageType }, account);
    for (const VSwitchId of switches.slice(0, 2))
      NAS.CreateMountTarget({ FileSystemId, VpcId, VSwitchId, NetworkType: "Vpc" }, account);
  }
  ACK["POST /clusters"](account, {
    name: `${name}-k8s`,
    cluster_type: "ManagedKubernetes",
    cluster_spec: "ack.pro.small",
    vpcid: VpcId,
    vswitch_ids: switches.slice(0, 3),
    service_cidr: "192.168.0.0/16",
    container_cidr: "10.64.0.0/16",
  });
}

export const alibaba = {
  hosts: ["*.aliyuncs.com", `*.${REGION}.aliyuncs.com`],
  credentials: (accessKeyId) => ({ site: "china", accessKeyId, accessKeySecret: "not-a-real-secret" }),
  furnish: (account) => ["shared", "other"].forEach((name) => furnishNetwork(account, name)),
  read,
  effectOf: ({ action }) => (/nodepools.*upgrade$/.test(action) ? "restart" : undefined),
  reply: (body) => (Array.isArray(body) ? body : { RequestId: crypto.randomUUID(), ...body }),
  // ACK writes its errors in lower case.
  refusal: ({ code, message, requestId }) => ({
    RequestId: requestId,
    Code: code,
    Message: message,
    ...(/^Error|^Addon/.test(code) && { code, message, requestId }),
  }),
};
