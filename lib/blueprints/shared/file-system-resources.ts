import type * as alicloud from "@pulumi/alicloud";
import { listed, named, resourceType } from "../resource-type";

export const fileSystem = resourceType<alicloud.nas.FileSystemArgs>("alicloud:nas/fileSystem:FileSystem", {
  category: "storage",
  holdsData: true,
  find: named("fileSystems", "description"),
});

export const mountTarget = resourceType<alicloud.nas.MountTargetArgs>(
  "alicloud:nas/mountTarget:MountTarget",
  {
    category: "storage",
    find: async (inputs, catalog) =>
      (
        await listed("mountTargets", ({ detail }) => detail === inputs.vpcId, "fileSystemId")(inputs, catalog)
      ).map((domain) => `${inputs.fileSystemId}:${domain}`),
    // The provider waits until the file system has no mount target at all, by default for 40 minutes.
    options: { customTimeouts: { delete: "3m" } },
  },
);

export const FILE_SYSTEM_RESOURCES = [fileSystem, mountTarget];
