import { pick } from "es-toolkit";
import * as z from "zod";
import { billingOf } from "@/lib/clouds/billing";
import { choice, group, integer, list, picker, script, secret, toggle, token } from "@/lib/spec/controls";
import {
  has,
  is,
  not,
  rare,
  rareUpdate,
  type Source,
  sticky,
  unlessImported,
  update,
  when,
} from "@/lib/spec/field";
import { asText, map, onlyEmptyValues } from "@/lib/spec/wire";
import type { DraftOf } from "../define";
import { alibabaTags } from "../shared/alibaba-tags";
import { keyPair, rootPassword } from "../shared/login";
import { DISK_LEVELS } from "../shared/machines";
import { from } from "../shared/sources";
import { isAddonConfig } from "./addon-config";
import { atCreation, dedicated, ifManaged, managed, network } from "./network-fields";

/** The provider takes only this form for a dedicated cluster. */
const NODE_NAMES =
  /^customized,[a-z\d][a-z\d.-]*,([5-9]|1[0-2]),([a-z\d-]*[a-z\d])?(\.[a-z\d]([a-z\d-]*[a-z\d])?)*$/;

// Limits and changes follow resource_alicloud_cs_managed_kubernetes.go and
// resource_alicloud_cs_kubernetes.go.

function ofThisKind(list: string): Source {
  return from(
    list,
    (scope) => ({ clusterType: managed(scope) ? "ManagedKubernetes" : "Kubernetes" }),
    ({ spec }) => ({
      clusterSpec: spec.clusterSpec,
      ...(list === "ackAddons" && pick(spec, ["version", "profile"])),
    }),
  );
}

const basics = {
  kind: choice(["managed", "dedicated"], { initial: "managed", cards: true }),
  clusterSpec: sticky(
    when(
      managed,
      choice(["ack.standard", "ack.pro.small", "ack.pro.xlarge", "ack.pro.2xlarge", "ack.pro.4xlarge"], {
        ...update,
        initial: "ack.pro.small",
        // The provider migrates a Basic cluster to Pro, and ignores any other change.
        forbids: (before) => before !== "ack.standard" && { code: "tierIsFinal" },
      }).optional(),
    ),
  ),
  version: sticky(picker(ofThisKind("ackVersions"), { ...update, open: true }).optional()),
  deletionProtection: sticky(toggle(update).optional()),
  name: token({
    max: 63,
    rules: [[/^[\p{L}\d][\p{L}\d_-]*$/u, "wordCharacters"]],
    unique: true,
    ...rareUpdate,
  }).optional(),
  profile: sticky(when(managed, choice(["Default", "Edge", "Serverless", "Acs"], rare).optional())),
  autoMode: when(managed, group({ enabled: toggle({ initial: true }) }, rare).optional()),
  timezone: sticky(token({ ...rare, placeholder: "Asia/Shanghai", change: ifManaged("update") }).optional()),
  resourceGroupId: sticky(token({ ...rareUpdate, placeholder: "rg-…" }).optional()),
  tags: alibabaTags(rareUpdate).optional(),
};

const subscription = is("masterInstanceChargeType", "PrePaid");
/** Once the cluster exists, the provider plans no change to its masters' term. */
const term = { change: "fixed" } as const;
const masterTypes = from(
  "instanceTypes",
  ({ spec }) => ({ billing: billingOf(spec.masterInstanceChargeType) }),
  ({ spec }) => ({ vswitchIds: spec.masterVswitchIds }),
);

const masters = {
  loginMethod: when(dedicated, choice(["keyPair", "password", "kms"], { initial: "keyPair", cards: true })),
  keyName: keyPair(),
  password: when(is("loginMethod", "password"), rootPassword(atCreation)),
  kmsEncryptedPassword: when(is("loginMethod", "kms"), unlessImported(secret({ max: 4096, ...atCreation }))),
  kmsEncryptionContext: when(
    is("loginMethod", "kms"),
    map({ ...atCreation, forbids: onlyEmptyValues }).optional(),
  ),
  masterInstanceChargeType: when(dedicated, choice(["PostPaid", "PrePaid"], { initial: "PostPaid" })),
  masterPeriodUnit: when(subscription, choice(["Week", "Month"], { ...term, initial: "Month" })),
  masterPeriod: when(subscription, integer({ ...term, min: 1, max: 9, initial: 1 })),
  masterAutoRenew: when(subscription, toggle(term).optional()),
  masterAutoRenewPeriod: when(is("masterAutoRenew", true), choice([1, 2, 3, 6, 12], { ...term, initial: 1 })),
  masterInstanceTypes: when(
    dedicated,
    list(picker(masterTypes, { table: true }), {
      min: 3,
      max: 5,
      initial: ["ecs.g7.xlarge", "ecs.g7.xlarge", "ecs.g7.xlarge"],
    }),
  ),
  masterDiskCategory: when(
    dedicated,
    choice(["cloud_essd", "cloud_ssd", "cloud_efficiency"], { initial: "cloud_essd" }),
  ),
  masterDiskSize: when(dedicated, integer({ min: 40, max: 500, unit: "GiB", initial: 120 })),
  masterDiskPerformanceLevel: when(
    is("masterDiskCategory", "cloud_essd"),
    choice(DISK_LEVELS, rare).optional(),
  ),
  masterDiskSnapshotPolicyId: when(dedicated, token(rare).optional()),
  enableSsh: when(dedicated, toggle({ ...rare, change: "ignored" }).optional()),
  imageId: sticky(when(dedicated, picker(from("images"), { ...rare, open: true }).optional())),
  osType: when(dedicated, choice(["Linux", "Windows"], rare).optional()),
  platform: sticky(when(dedicated, token({ ...rare, unread: true }).optional())),
  nodeNameMode: sticky(
    when(
      dedicated,
      token({
        ...rare,
        placeholder: "customized,node,5,lab",
        rules: [[NODE_NAMES, "nodeNameMode"]],
      }).optional(),
    ),
  ),
  runtime: when(
    dedicated,
    group(
      { name: token({ initial: "containerd" }), version: token() },
      { ...rare, ...atCreation },
    ).optional(),
  ),
  installCloudMonitor: when(dedicated, toggle({ ...rare, initial: true, onIfUnset: true }).optional()),
  rdsInstances: when(dedicated, list(token(), { ...rare, ...atCreation, unordered: true }).optional()),
};

const addon = {
  name: picker(ofThisKind("ackAddons"), { open: true }),
  version: token().optional(),
  config: script({
    ...rare,
    placeholder: '{ "Name": "value" }',
    rules: [[isAddonConfig, "jsonObject"]],
  }).optional(),
};

const addons = {
  laterAddons: list(
    group({
      ...addon,
      version: sticky(addon.version),
      config: sticky(addon.config),
      cleanupCloudResources: toggle(rare).optional(),
    }),
    { ...update, distinct: "name" },
  ).optional(),
  addons: list(group({ ...addon, disabled: toggle().optional() }), {
    ...atCreation,
    distinct: "name",
    unordered: true,
  }).optional(),
};

const logs = has("controlPlaneLogComponents");

const operations = {
  maintenanceWindow: sticky(
    when(
      managed,
      group(
        {
          enable: toggle({ initial: true }),
          weeklyPeriod: token({
            placeholder: "Monday,Friday",
            rules: [[/^((Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day(,|$))+$/, "weekdays"]],
          }).optional(),
          maintenanceTime: token({
            placeholder: "2027-01-04T02:00:00+08:00",
            rules: [[(value) => z.iso.datetime({ offset: true }).safeParse(value).success, "timestamp"]],
          }).optional(),
          duration: token({ placeholder: "3h", rules: [[/^([1-9]|1\d|2[0-4])h$/, "hours"]] }).optional(),
        },
        update,
      ).optional(),
    ),
  ),
  operationPolicy: sticky(
    when(
      managed,
      group(
        {
          clusterAutoUpgrade: group({
            enabled: toggle({ initial: true }),
            channel: choice(["patch", "stable", "rapid"], { initial: "patch" }).optional(),
          }),
        },
        update,
      ).optional(),
    ),
  ),
  controlPlaneLogComponents: sticky(
    when(
      managed,
      list(choice(["apiserver", "kcm", "scheduler", "ccm", "controlplane-events"]), {
        ...update,
        distinct: true,
        unread: true,
      }).optional(),
    ),
  ),
  controlPlaneLogTtl: sticky(
    when(logs, asText(integer({ ...update, min: 1, max: 3650, unit: "d", unread: true })).optional()),
  ),
  controlPlaneLogProject: sticky(when(logs, token({ ...update, unread: true }).optional())),
  auditLogConfig: sticky(
    when(
      managed,
      group(
        { enabled: toggle({ initial: true }), slsProjectName: token().optional() },
        { ...update, unread: true },
      ).optional(),
    ),
  ),
  enableRrsa: when(
    managed,
    toggle({ ...update, forbids: (on) => on === true && { code: "cannotTurnOff" } }).optional(),
  ),
  upgradePolicy: when(managed, group({ controlPlaneOnly: toggle({ initial: true }) }, rareUpdate).optional()),
  disableEncryption: sticky(when(managed, toggle(rareUpdate).optional())),
  // While encryption is off, the provider ignores a change of the key.
  encryptionProviderKey: sticky(
    when(managed, when(not(is("disableEncryption", true)), token(rareUpdate).optional())),
  ),
  serviceAccountIssuer: token({
    ...rare,
    unread: true,
    placeholder: "https://kubernetes.default.svc",
  }).optional(),
  apiAudiences: list(token(), { ...rare, unread: true, distinct: true }).optional(),
  deleteOptions: list(
    group({
      resourceType: choice(["SLB", "ALB", "SLS_Data", "SLS_ControlPlane", "PrivateZone"]),
      deleteMode: choice(["delete", "retain"]),
    }),
    { ...rareUpdate, distinct: "resourceType" },
  ).optional(),
  retainResources: list(token(), { ...rareUpdate, distinct: true, unique: true }).optional(),
};

export const steps = { basics, network, masters, addons, operations };
export const schema = z.strictObject({ ...basics, ...network, ...masters, ...addons, ...operations });

export type Spec = z.output<typeof schema>;
export type Draft = DraftOf<typeof schema>;
