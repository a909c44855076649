import type { Translation } from "../blueprint";
import { impliedLogin } from "../shared/login";
import { ALIBABA_NETWORK, FILE_SYSTEM, impliedNetwork, impliedStorage } from "../shared/own-network";

export const translation: Translation = {
  moves: { login_count: false, volume_type: false },
  // The provider's schema has no defaults, so these come from its documentation.
  defaults: {
    deployMode: "Standard",
    periodUnit: "Month",
    period: 1,
    computeSpotStrategy: "NoSpot",
    schedulerType: "pbs",
    accountType: "nis",
    imageOwnerAlias: "system",
    volumeProtocol: "nfs",
    "additionalVolumes.volumeProtocol": "nfs",
    systemDiskType: "cloud_ssd",
    systemDiskSize: 40,
    systemDiskLevel: "PL1",
  },
  neighbours: [...Object.values(ALIBABA_NETWORK), FILE_SYSTEM],
  implied: (values, _properties, neighbours) => ({
    ...impliedLogin(values),
    ...impliedNetwork(values, neighbours),
    ...impliedStorage(values, neighbours),
  }),
};
