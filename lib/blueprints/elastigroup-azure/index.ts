import { compact, omit } from "es-toolkit";
import { objectOrEmpty } from "@/lib/platform/json";
import { defineBlueprint, type DraftOf } from "../define";
import { named } from "../resource-type";
import {
  groupAdoption,
  groupDefaults,
  groupMembers,
  groupProgram,
  type GroupSpec,
  groupTranslation,
  sizeRules,
  spotResourceType,
  withShare,
} from "../shared/elastigroup";
import { among, notAbove } from "../shared/rules";
import { tagRows } from "../tags";
import { schema, steps } from "./spec";

const azureGroup = spotResourceType("spotinst:index/elastigroupAzureV3:ElastigroupAzureV3", {
  category: "compute",
  find: named("azureGroups", "name"),
  // An imported group can have secrets. They have no field, so the provider would plan to remove them.
  options: { ignoreChanges: ["secrets"] },
});

const common = {
  vmSizes: {
    odSizes: ["standard_d4s_v5"],
    spotSizes: ["standard_d4s_v5", "standard_d4as_v5", "standard_d4s_v4"],
  },
  images: {
    marketplaces: { publisher: "Canonical", offer: "ubuntu-24_04-lts", sku: "server", version: "latest" },
  },
};

function groupOf(spec: DraftOf<typeof schema>): GroupSpec {
  const { vmSizes, network } = spec;
  return {
    ...spec,
    spotTypes: vmSizes?.spotSizes,
    onDemandTypes: vmSizes?.odSizes,
    anyType: Boolean(vmSizes?.spotSizeAttributes),
    places: network?.networkInterfaces.map(({ subnetName }) => `${network.virtualNetworkName}/${subnetName}`),
    fallback: spec.fallbackToOnDemand,
  };
}

export const blueprint = defineBlueprint({
  ...groupDefaults,
  schema,
  steps,
  resourceTypes: [azureGroup],
  migrations: [
    // Version 1 let these be left out, and the provider then reads back the cloud's defaults.
    (spec) => ({ revertToSpot: { performAt: "always" }, ...withShare(spec, "spotPercentage", 100) }),
    (spec) => omit(spec, ["secrets"]),
  ],
  regions: ["eastus", "eastus2", "westus2", "westeurope", "northeurope", "southeastasia", "japaneast"],
  presets: {
    batch: { ...common, shareBy: "percentage", spotPercentage: 100 },
    service: {
      ...common,
      shareBy: "count",
      onDemandCount: 1,
      revertToSpot: { performAt: "always" },
      health: { healthCheckTypes: ["vmState"], autoHealing: true },
    },
  },
  coverage: [
    {
      type: azureGroup.type,
      terraform: "spotinst_elastigroup_azure_v3",
      renamed: { login: "" },
      excluded: {
        region: "It is the deployment's region.",
        secrets: "The provider's SDK cannot write a certificate's address as JSON, so it fails on any value.",
        "extensions.protectedSettings":
          "Secrets in a list would be stored with the spec. Take them from a key vault.",
      },
    },
  ],
  translation: groupTranslation(
    "azure",
    {
      fallbackToOd: "fallbackToOnDemand",
      login: "",
      gallery: "galleryImages",
      "custom.name": "imageName",
      loadBalancersConfig: "",
      additionalIpConfigurations: "additionalIpConfigs",
      privateIpAddressVersion: "privateIpVersion",
      storageUri: "storageUrl",
      name: "crgName",
      resourceGroupName: "crgResourceGroupName",
      shouldPrioritize: "crgShouldPrioritize",
    },
    ({ password }) => ({ loginMethod: password ? "password" : "publicKey" }),
  ),
  adoption: {
    ...groupAdoption("azureGroups", azureGroup.type, ({ login }) => {
      const { userName, sshPublicKey } = objectOrEmpty(login);
      return { userName, sshPublicKey, loginMethod: sshPublicKey ? "publicKey" : "password" };
    }),
    hiddenDefaults: { spotPercentage: -1, onDemandCount: -1 },
  },

  rules: (spec) =>
    compact([
      ...sizeRules(spec),
      spec.images && Object.keys(spec.images).length !== 1 && { path: "images", code: "oneImage" },
      spec.network &&
        spec.network.networkInterfaces.filter(({ isPrimary }) => isPrimary).length !== 1 && {
          path: "network.networkInterfaces",
          code: "onePrimary",
        },
      spec.vmSizes?.spotSizes &&
        among("vmSizes.preferredSpotSizes", spec.vmSizes.preferredSpotSizes, spec.vmSizes.spotSizes),
      among("preferredZones", spec.preferredZones, spec.zones),
      // The provider reads a missing size as another value than its default, so every plan would show a
      // change.
      spec.osDisk && !spec.osDisk.sizeGb && !spec.imported && { path: "osDisk.sizeGb", code: "required" },
      notAbove("onDemandCount", spec.onDemandCount, spec.maxSize),
      spec.os === "Windows" &&
        spec.loginMethod === "publicKey" && { path: "loginMethod", code: "passwordOnly" },
    ]),

  program({ userName, sshPublicKey, password, ...spec }, target) {
    const inputs = {
      ...omit(spec, ["shareBy", "loginMethod"]),
      name: spec.name ?? target.name,
      region: target.region,
      tags: tagRows(target, spec.tags),
    };
    const login = userName === undefined ? undefined : { userName, sshPublicKey, password };
    return groupProgram(
      azureGroup("elastigroup", { ...inputs, login }, { secretInputs: password ? ["login"] : [] }),
    );
  },

  // The cloud never reports a password, so the login would always read as changed.
  cloudOwned: (spec) => [
    ...groupDefaults.cloudOwned(spec),
    ...(spec.loginMethod === "password" ? ["login"] : []),
  ],

  loginGaps: ({ userName, network }) =>
    compact([
      !userName && "noKey",
      network?.networkInterfaces.every(({ assignPublicIp }) => !assignPublicIp) && "noPublicAddress",
    ]),

  ...groupMembers("azureGroup", groupOf, ({ vmSizes }, spotSizes, onDemandCount) => ({
    onDemandCount,
    fallbackToOnDemand: true,
    vmSizes: vmSizes && {
      ...vmSizes,
      spotSizes,
      preferredSpotSizes: vmSizes.preferredSpotSizes?.filter((size) => spotSizes.includes(size)),
    },
  })),
});
