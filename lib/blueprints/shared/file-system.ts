import { compact } from "es-toolkit";
import * as z from "zod";
import type { Catalog } from "@/lib/clouds/types";
import { type Declaration, ref, type Ref } from "@/lib/engine/program";
import type { Issue } from "@/lib/platform/issues";
import { choice, picker, token } from "@/lib/spec/controls";
import { is, type Traits, when } from "@/lib/spec/field";
import type { DiagramNode, Target } from "../blueprint";
import { ownerTags } from "../tags";
import * as resource from "./file-system-resources";
import { type Network, newOrExisting } from "./network";
import { findOption, from } from "./sources";

/** The NAS file system and its mount target can each be new or existing. */
export const fileSystemFields = {
  volumeSource: newOrExisting,
  storageType: when(
    is("volumeSource", "new"),
    choice(["Performance", "Capacity"], { initial: "Performance", cards: true }),
  ),
  volumeId: when(is("volumeSource", "existing"), picker(from("fileSystems"), { givesAccess: true })),
  volumeMountpoint: when(
    ({ spec }) => spec.volumeSource === "existing" && spec.vpcSource === "existing",
    picker(
      from("mountTargets", ({ spec }) => ({ fileSystemId: spec.volumeId, vpcId: spec.vpcId })),
    ).optional(),
  ),
  volumeProtocol: choice(["nfs", "smb"], { initial: "nfs", advanced: true }),
};

export const FILE_SYSTEM_FIELDS = z.object(fileSystemFields).keyof().options;

export function directory(options: Traits = {}): z.ZodString {
  return token({ rules: [[/^\//, "absolutePath"]], placeholder: "/", ...options });
}

type FileSystemSpec = Partial<z.infer<z.ZodObject<typeof fileSystemFields>>>;

export async function checkFileSystem(
  { volumeId, volumeProtocol }: FileSystemSpec,
  catalog: Catalog,
): Promise<Issue[]> {
  const system = await findOption(catalog, "fileSystems", volumeId);
  const protocol = system && String(system.facts?.protocol);
  return protocol && volumeProtocol && protocol !== volumeProtocol
    ? [{ path: "volumeProtocol", code: "wrongProtocol", params: { protocol: protocol.toUpperCase() } }]
    : [];
}

interface SharedStorage {
  resources: Declaration[];
  fileSystemId: string | Ref;
  mountTargetDomain: string | Ref;
}

export function declareFileSystem(
  spec: FileSystemSpec,
  network: Pick<Network, "vpcId" | "vswitchId">,
  target: Target,
  description = target.name,
): SharedStorage {
  // The file system gets no zone or network, so that no change to its cluster can replace it.
  const system = resource.fileSystem("file-system", {
    description,
    protocolType: spec.volumeProtocol === "smb" ? "SMB" : "NFS",
    storageType: spec.storageType ?? "Performance",
    tags: ownerTags(target),
  });
  const fileSystemId = spec.volumeId ?? ref(system);
  const mount = resource.mountTarget("mount-target", {
    fileSystemId,
    accessGroupName: "DEFAULT_VPC_GROUP_NAME",
    networkType: "Vpc",
    vpcId: network.vpcId,
    vswitchId: network.vswitchId,
  });
  return {
    resources: compact([!spec.volumeId && system, !spec.volumeMountpoint && mount]),
    fileSystemId,
    mountTargetDomain: spec.volumeMountpoint ?? ref(mount, "mountTargetDomain"),
  };
}

export function fileSystemDiagram(spec: FileSystemSpec): DiagramNode {
  return {
    label: "fileSystem",
    kind: "storage",
    detail: spec.volumeId ?? spec.storageType,
    existing: spec.volumeSource === "existing",
  };
}
