import { addMonths } from "date-fns";
import { omit, pick, range } from "es-toolkit";
import { refuseIf } from "@/lib/sandbox/refusal";
import { DEPLOYMENT_SET_ID } from "@/lib/sandbox/volcengine/market";
import { type Kind, newId, patch } from "./account";
import { matching } from "./requests";
import { addressOf, common, numbers, page, SUBNET } from "./volcengine-network";

// From the models in service/ecs and service/storageebs of volcengine-go-sdk.

const INSTANCE: Kind = { missing: ["InvalidInstance.NotFound", 404], name: "InstanceName" };
const VOLUME: Kind = { missing: ["InvalidVolume.NotFound", 404], name: "VolumeName" };
const ATTACHMENT: Kind = { missing: ["InvalidVolumeStatus", 400] };

const CREATED = "2027-01-04T12:00:00+08:00";
const later = (time, months) =>
  `${addMonths(new Date(time.slice(0, 19) + "Z"), Number(months))
    .toISOString()
    .slice(0, 19)}+08:00`;

function runInstance(input, account) {
  const InstanceId = newId("i-");
  const { VpcId } = account.get(SUBNET, input.NetworkInterfaces[0].SubnetId);
  account.add(INSTANCE, InstanceId, {
    InstanceId,
    VpcId,
    Status: "RUNNING",
    CreatedAt: CREATED,
    ExpiredAt: later(CREATED, input.Period ?? 0),
    SpotStrategy: "NoSpot",
    DeploymentSetId: "",
    UserData: "",
    Hostname: input.HostName ?? input.Hostname ?? InstanceId,
    InstanceTypeId: input.InstanceTypeId ?? input.InstanceType,
    CpuOptions: { CoreCount: 2, ThreadsPerCore: 2, ...numbers(input.CpuOptions ?? {}, ["ThreadsPerCore"]) },
    ...common(input),
    ...numbers(input, ["SpotPriceLimit"]),
    ...pick(input, [
      "InstanceName",
      "ImageId",
      "ZoneId",
      "InstanceChargeType",
      "SpotStrategy",
      "KeyPairName",
    ]),
    ...pick(input, ["HpcClusterId", "DeploymentSetId", "UserData"]),
    NetworkInterfaces: input.NetworkInterfaces.map((one, index) => ({
      NetworkInterfaceId: newId("eni-"),
      Type: index === 0 ? "primary" : "secondary",
      PrimaryIpAddress: `10.0.0.${10 + index}`,
      IPv6Sets: [],
      VpcId,
      ...one,
    })),
    // The volumes that come with an instance are no objects of their own here, since they go with it.
    Volumes: input.Volumes.map(({ VolumeType, Size, DeleteWithInstance }, index) => ({
      VolumeId: newId("vol-"),
      VolumeName: `${InstanceId}-${index}`,
      DeviceName: `/dev/vd${"abcdefghijklmnop"[index]}`,
      Kind: index === 0 ? "system" : "data",
      DeleteWithInstance: DeleteWithInstance !== "false",
      Status: "attached",
      PayType: "post",
      InstanceId,
      VolumeType,
      Size,
    })),
  });
  return { InstanceIds: [InstanceId] };
}

const changing = (changesOf) => (input, account) => {
  const instance = account.get(INSTANCE, input.InstanceId ?? input.InstanceIds[0]);
  patch(instance, changesOf(input, instance));
};

/** The reference allows these only while the instance is stopped. */
const whenStopped = (changesOf) =>
  changing((input, { Status }) => {
    refuseIf(Status !== "STOPPED", "InvalidInstanceStatus", "The instance must be stopped.");
    return changesOf(input);
  });

const interfacesIn = (account) => account.all(INSTANCE).flatMap(({ NetworkInterfaces }) => NetworkInterfaces);
const interfaceOf = ({ NetworkInterfaceId }, account) =>
  matching(interfacesIn(account), { NetworkInterfaceId })[0];
const ownVolumesIn = (account) => account.all(INSTANCE).flatMap(({ Volumes }) => Volumes);
const volumeOf = ({ VolumeId }, account) =>
  matching(ownVolumesIn(account), { VolumeId })[0] ?? account.get(VOLUME, VolumeId);

function volumesIn(account) {
  const separate = account.all(VOLUME).map((volume) => {
    const [held] = matching(account.all(ATTACHMENT), pick(volume, ["VolumeId"]));
    return { ...volume, InstanceId: "", ...held, Status: held ? "attached" : "available" };
  });
  return [...ownVolumesIn(account), ...separate];
}

export const COMPUTE = {
  RunInstances: runInstance,
  DescribeInstances: ({ InstanceIds }, account) =>
    page(
      "Instances",
      matching(account.all(INSTANCE), { InstanceId: InstanceIds }).map((instance) => ({
        ...omit(instance, ["UserData"]),
        Volumes: matching(volumesIn(account), pick(instance, ["InstanceId"])).map((one) =>
          pick(one, ["VolumeId"]),
        ),
        EipAddress: addressOf(account, instance.InstanceId) ?? null,
      })),
    ),
  DescribeUserData: ({ InstanceId }, account) => pick(account.get(INSTANCE, InstanceId), ["UserData"]),
  ModifyInstanceAttribute: changing((input) => pick(input, ["InstanceName", "Description", "UserData"])),
  ModifyInstanceSpec: whenStopped((input) => ({
    InstanceTypeId: input.InstanceTypeId ?? input.InstanceType,
  })),
  ModifyInstanceDeployment: whenStopped(({ DeploymentSetId = "" }) => ({ DeploymentSetId })),
  DescribeDeploymentSets: (_input, account) =>
    page("DeploymentSets", [
      {
        DeploymentSetId: DEPLOYMENT_SET_ID,
        DeploymentSetName: "spread",
        InstanceIds: matching(account.all(INSTANCE), { DeploymentSetId: DEPLOYMENT_SET_ID }).map(
          ({ InstanceId }) => InstanceId,
        ),
      },
    ]),
  ModifyInstanceChargeType: changing(({ InstanceChargeType, Period = 0 }) => ({
    InstanceChargeType,
    ExpiredAt: later(CREATED, Period),
  })),
  RenewInstance: changing(({ Period }, { ExpiredAt }) => ({ ExpiredAt: later(ExpiredAt, Period) })),
  StopInstance: changing(() => ({ Status: "STOPPED" })),
  StartInstance: changing(() => ({ Status: "RUNNING" })),
  DeleteInstance: ({ InstanceId }, account) => account.remove(INSTANCE, InstanceId),
  UnsubscribeInstance({ InstanceID }, account) {
    account.remove(account.objects.get(InstanceID)?.kind ?? INSTANCE, InstanceID);
    return { SuccessInstanceInfos: [{ InstanceID }] };
  },

  DescribeNetworkInterfaces: ({ NetworkInterfaceIds }, account) =>
    page(
      "NetworkInterfaceSets",
      // The provider counts these from 0, and the API from 1.
      matching(interfacesIn(account), { NetworkInterfaceId: Object.values(NetworkInterfaceIds) }),
    ),
  ModifyNetworkInterfaceAttributes: (input, account) =>
    void patch(interfaceOf(input, account), pick(input, ["SecurityGroupIds"])),
  AssignIpv6Addresses(input, account) {
    interfaceOf(input, account).IPv6Sets = input.Ipv6Address
      ? Object.values(input.Ipv6Address)
      : range(Number(input.Ipv6AddressCount)).map((index) => `2001:db8::${index + 1}`);
  },

  CreateVolume(input, account) {
    const VolumeId = newId("vol-");
    const given = pick(input, ["VolumeName", "VolumeType", "Size", "Kind", "ZoneId"]);
    account.add(VOLUME, VolumeId, {
      VolumeId,
      PayType: "post",
      DeleteWithInstance: false,
      ...common(input),
      ...given,
    });
    return { VolumeId };
  },
  DescribeVolumes: ({ VolumeIds, InstanceId, Kind, ZoneId }, account) =>
    page("Volumes", matching(volumesIn(account), { VolumeId: VolumeIds, InstanceId, Kind, ZoneId })),
  ModifyVolumeAttribute: (input, account) =>
    void patch(volumeOf(input, account), pick(input, ["VolumeName", "Description"])),
  ModifyVolumeSpec: (input, account) =>
    void patch(volumeOf(input, account), { VolumeType: input.TargetVolumeType }),
  ExtendVolume: (input, account) => void patch(volumeOf(input, account), { Size: input.NewSize }),
  DeleteVolume: ({ VolumeId }, account) => account.remove(VOLUME, VolumeId),
  AttachVolume({ VolumeId, InstanceId }, account) {
    account.get(VOLUME, VolumeId);
    account.get(INSTANCE, InstanceId);
    account.add(ATTACHMENT, `${VolumeId}:${InstanceId}`, { VolumeId, InstanceId }, InstanceId);
  },
  // The provider spells this one parameter in lower case.
  DetachVolume: ({ VolumeId, instanceId }, account) =>
    account.remove(ATTACHMENT, `${VolumeId}:${instanceId}`),
};
