import * as z from "zod";
import { objectOrEmpty } from "@/lib/platform/json";
import {
  choice,
  cron,
  decimal,
  group,
  integer,
  ipv4,
  list,
  script,
  secret,
  text,
  toggle,
  token,
  url,
} from "@/lib/spec/controls";
import { has, is, newNodes, not, rare, sticky, unlessImported, when } from "@/lib/spec/field";
import { asBase64, asListOfOne, asText, map } from "@/lib/spec/wire";
import {
  fallback,
  groupBasics,
  isEnabled,
  keyValue,
  metric,
  onDemandCount,
  operator,
  percent,
  performAt,
  seconds,
  shareBy,
  size,
  spotShare,
  timeWindows,
} from "../shared/elastigroup-fields";

// Names and limits follow the provider's schema, and azure_v3/elastigroup* in its Terraform source.
const DISK_TYPES = [
  "StandardSSD_LRS",
  "Premium_LRS",
  "Standard_LRS",
  "StandardSSD_ZRS",
  "Premium_ZRS",
] as const;

const optionalToggle = toggle().optional();
const named = { name: token(), resourceGroupName: token() };
const sizes = list(token({ placeholder: "standard_d4s_v5" }), { distinct: true });
const zones = list(choice(["1", "2", "3"]), { distinct: true }).optional();
const diskSize = integer({ min: 1, max: 1023, unit: "GB", initial: 64 });

const basics = {
  resourceGroupName: token({ change: "refused" }),
  userName: sticky(token({ ...newNodes, initial: "azureuser" }).optional()),
  loginMethod: when(
    has("userName"),
    choice(["publicKey", "password"], {
      ...newNodes,
      initial: "publicKey",
      cards: true,
      forbids: () => ({ code: "keyStays" }),
    }),
  ),
  sshPublicKey: when(
    is("loginMethod", "publicKey"),
    text({
      ...newNodes,
      max: 8192,
      placeholder: "ssh-ed25519 AAAA…",
      rules: [[/^(ssh|ecdsa)-\S+ \S+/, "publicKey"]],
    }),
  ),
  password: when(is("loginMethod", "password"), unlessImported(secret({ ...newNodes, min: 12, max: 72 }))),
  ...groupBasics,
};

const strategy = {
  shareBy,
  spotPercentage: spotShare,
  onDemandCount,
  fallbackToOnDemand: fallback,
  revertToSpot: group({ performAt }),
  optimizationWindows: when(
    ({ spec }) => objectOrEmpty(spec.revertToSpot).performAt === "timeWindow",
    timeWindows,
  ),
  availabilityVsCost: integer({ ...rare, max: 100 }).optional(),
  drainingTimeout: sticky(seconds()),
  capacityReservation: group(
    {
      shouldUtilize: toggle({ initial: true }),
      utilizationStrategy: choice(["utilizeOverOD", "utilizeOverSpot"], { initial: "utilizeOverOD" }),
      capacityReservationGroups: group({
        crgName: token(),
        crgResourceGroupName: token(),
        crgShouldPrioritize: optionalToggle,
      }).optional(),
    },
    rare,
  ).optional(),
};

const bound = integer({ min: 1 }).optional();
const version = token({ initial: "latest" });

const extension = group({
  name: token(),
  publisher: token(),
  type: token(),
  apiVersion: token(),
  minorVersionAutoUpgrade: toggle({ initial: true }),
  enableAutomaticUpgrade: optionalToggle,
  publicSettings: map().optional(),
  protectedSettingsFromKeyVault: group({ secretUrl: url(), sourceVault: token({ max: 512 }) }).optional(),
});

const machines = {
  os: choice(["Linux", "Windows"], { initial: "Linux", change: "refused" }),
  vmSizes: group({
    odSizes: sizes,
    spotSizeAttributes: group(
      {
        minCpu: bound,
        maxCpu: bound,
        minMemory: bound,
        maxMemory: bound,
        minStorage: bound,
        maxStorage: bound,
      },
      rare,
    ).optional(),
    spotSizes: when(not(has("spotSizeAttributes")), sizes),
    preferredSpotSizes: sizes.optional(),
    excludedVmSizes: when(has("spotSizeAttributes"), sizes.optional()),
  }),
  images: asListOfOne(
    group({
      marketplaces: asListOfOne(
        group({ publisher: token(), offer: token(), sku: token(), version }),
      ).optional(),
      customs: asListOfOne(group({ imageName: token(), resourceGroupName: token() })).optional(),
      galleryImages: asListOfOne(
        group({
          galleryName: token(),
          imageName: token(),
          resourceGroupName: token(),
          version,
          spotAccountId: sticky(token(rare).optional()),
        }),
      ).optional(),
    }),
  ),
  customData: asBase64(script()).optional(),
  userData: when(not(has("customData")), asBase64(script(rare)).optional()),
  shutdownScript: asBase64(script(rare)).optional(),
  vmNamePrefix: token(rare).optional(),
  managedServiceIdentities: list(group(named), rare).optional(),
  proximityPlacementGroups: list(group(named), rare).optional(),
  extensions: sticky(list(extension, { ...rare, distinct: "name" }).optional()),
  security: group(
    {
      securityType: sticky(choice(["Standard", "TrustedLaunch", "ConfidentialVM"]).optional()),
      secureBootEnabled: optionalToggle,
      vtpmEnabled: optionalToggle,
      encryptionAtHost: optionalToggle,
      confidentialOsDiskEncryption: optionalToggle,
    },
    rare,
  ).optional(),
  tags: list(keyValue, { ...rare, max: 49, distinct: "key" }).optional(),
};

const networkInterface = group({
  subnetName: token({ initial: "default" }),
  isPrimary: toggle({ initial: true }),
  assignPublicIp: toggle({ initial: false }),
  publicIpSku: when(is("assignPublicIp", true), choice(["Standard", "Basic"], { initial: "Standard" })),
  securityGroups: list(group(named), { max: 1 }).optional(),
  applicationSecurityGroups: list(group(named), rare).optional(),
  privateIpAddresses: list(ipv4(), { ...rare, distinct: true }).optional(),
  additionalIpConfigs: list(
    group({ name: token(), privateIpVersion: choice(["IPv4", "IPv6"]).optional() }),
    rare,
  ).optional(),
  enableIpForwarding: toggle(rare).optional(),
});

const network = {
  network: group({
    virtualNetworkName: token(),
    resourceGroupName: token(),
    networkInterfaces: list(networkInterface, {
      initial: [{ subnetName: "default", isPrimary: true, assignPublicIp: false }],
    }),
  }),
  zones,
  preferredZones: zones,
  loadBalancers: list(
    group({
      type: choice(["loadBalancer", "applicationGateway"], { initial: "loadBalancer" }),
      ...named,
      sku: token({ suggestions: ["Standard", "Basic"] }).optional(),
      backendPoolNames: list(token()).optional(),
    }),
  ).optional(),
};

const disks = {
  osDisk: group({
    type: choice(DISK_TYPES, { initial: "StandardSSD_LRS" }),
    sizeGb: sticky(diskSize.optional()),
  }).optional(),
  dataDisks: list(
    group({
      lun: integer({ max: 63, initial: 0 }),
      type: choice([...DISK_TYPES, "UltraSSD_LRS"], { initial: "StandardSSD_LRS" }),
      sizeGb: diskSize,
    }),
    { distinct: "lun" },
  ).optional(),
  bootDiagnostics: sticky(
    asListOfOne(
      group(
        {
          isEnabled: toggle({ initial: true }),
          type: choice(["managed", "unmanaged"], { initial: "managed" }),
          storageUrl: when(is("type", "unmanaged"), url()),
        },
        rare,
      ),
    ).optional(),
  ),
};

const toCapacity = when(is("type", "updateCapacity"), size);
const atScale = when(is("type", "scale"), size);

const policies = list(
  group({
    ...metric,
    statistic: choice(["average", "sum", "minimum", "maximum", "sampleCount"], { initial: "average" }),
    operator,
    threshold: decimal(),
    unit: token({ initial: "percent" }).optional(),
    action: group({
      type: choice(["adjustment", "updateCapacity"], { initial: "adjustment" }),
      adjustment: when(is("type", "adjustment"), size),
      target: toCapacity,
      minimum: toCapacity,
      maximum: toCapacity,
    }),
    period: integer({ ...rare, min: 1, unit: "s", initial: 300 }),
    evaluationPeriods: integer({ ...rare, min: 1, initial: 2 }),
    cooldown: integer({ ...rare, unit: "s", initial: 300 }),
    source: token(rare).optional(),
    isEnabled,
  }),
  { distinct: "policyName" },
).optional();

const scaling = {
  scalingUpPolicies: policies,
  scalingDownPolicies: policies,
  schedulingTasks: list(
    group({
      type: choice(
        ["scale", "scaleUp", "scaleDown", "percentageScaleUp", "percentageScaleDown", "deployment"],
        { initial: "scale" },
      ),
      cronExpression: cron(),
      scaleTargetCapacity: atScale,
      scaleMinCapacity: atScale,
      scaleMaxCapacity: atScale,
      adjustment: when(is("type", "scaleUp", "scaleDown"), size),
      adjustmentPercentage: when(is("type", "percentageScaleUp", "percentageScaleDown"), percent),
      batchSizePercentage: when(is("type", "deployment"), percent),
      gracePeriod: when(is("type", "deployment"), asText(integer({ unit: "s" }))),
      isEnabled: toggle({ initial: true }),
    }),
  ).optional(),
  health: group({
    healthCheckTypes: sticky(
      list(choice(["vmState", "applicationGateway"]), {
        distinct: true,
        initial: ["vmState"],
      }).optional(),
    ),
    autoHealing: optionalToggle,
    gracePeriod: seconds({}),
    unhealthyDuration: seconds({}),
  }).optional(),
  signals: list(
    group({ type: choice(["vmReady", "vmReadyToShutdown"]), timeout: integer({ min: 1, unit: "s" }) }),
    { ...rare, distinct: "type" },
  ).optional(),
};

export const steps = { basics, strategy, machines, network, disks, scaling };
export const schema = z.strictObject({
  ...basics,
  ...strategy,
  ...machines,
  ...network,
  ...disks,
  ...scaling,
});
