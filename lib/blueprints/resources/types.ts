export const CATEGORIES = ["network", "storage", "compute"] as const;
export type Category = (typeof CATEGORIES)[number];

/** Every type that a blueprint declares. Each has a name, and what its deletion loses, under `resourceTypes` in the messages. */
const CATEGORY_OF = {
  "alicloud:vpc/network:Network": "network",
  "alicloud:vpc/switch:Switch": "network",
  "alicloud:ecs/securityGroup:SecurityGroup": "network",
  "alicloud:ecs/securityGroupRule:SecurityGroupRule": "network",
  "alicloud:nas/fileSystem:FileSystem": "storage",
  "alicloud:nas/mountTarget:MountTarget": "storage",
  "alicloud:ehpc/cluster:Cluster": "compute",
} satisfies Record<string, Category>;

export type ResourceType = keyof typeof CATEGORY_OF;

export const RESOURCE_CATEGORIES: ReadonlyMap<string, Category> = new Map(Object.entries(CATEGORY_OF));

/** These hold users' work, so a destroy asks about them separately. They must depend on no other resource. */
export const KEEPABLE_TYPES: string[] = ["alicloud:nas/fileSystem:FileSystem"] satisfies ResourceType[];
