import { choice, group, integer, list, toggle, token } from "@/lib/spec/controls";
import { is, rare, sticky, when } from "@/lib/spec/field";
import { directory } from "../shared/file-system";
import { DISK_LEVELS } from "../shared/machines";

const CATEGORIES = [
  "cloud_essd",
  "cloud_auto",
  "cloud_essd_entry",
  "cloud_ssd",
  "cloud_efficiency",
  "cloud",
] as const;
const RARE_CATEGORIES = [
  "cloud_essd_xc0",
  "cloud_essd_xc1",
  "ephemeral_ssd",
  "local_disk",
  "elastic_ephemeral_disk_premium",
  "elastic_ephemeral_disk_standard",
  "all",
] as const;

// The provider takes these two flags of a data disk as strings.
const flag = choice(["true", "false"], rare).optional();

const dataDisk = group({
  category: choice([...CATEGORIES, ...RARE_CATEGORIES], { initial: "cloud_essd" }),
  size: integer({ min: 40, max: 32_767, unit: "GiB", initial: 120 }),
  performanceLevel: when(is("category", "cloud_essd"), choice(DISK_LEVELS, rare).optional()),
  provisionedIops: when(is("category", "cloud_auto"), integer({ ...rare, max: 50_000 }).optional()),
  burstingEnabled: when(is("category", "cloud_auto"), toggle(rare).optional()),
  autoFormat: flag,
  fileSystem: when(is("autoFormat", "true"), choice(["ext4", "xfs"], rare).optional()),
  mountTarget: when(is("autoFormat", "true"), directory(rare).optional()),
  encrypted: flag,
  kmsKeyId: when(is("encrypted", "true"), token(rare).optional()),
  name: token(rare).optional(),
  device: token(rare).optional(),
  snapshotId: token(rare).optional(),
  autoSnapshotPolicyId: token(rare).optional(),
});

export const disks = {
  systemDiskCategory: sticky(choice(CATEGORIES, { initial: "cloud_essd" }).optional()),
  systemDiskSize: sticky(integer({ min: 20, max: 2048, unit: "GiB", initial: 120 }).optional()),
  dataDisks: list(dataDisk, { max: 16 }).optional(),
  systemDiskCategories: sticky(list(choice(CATEGORIES), { ...rare, distinct: true }).optional()),
  systemDiskPerformanceLevel: sticky(
    when(is("systemDiskCategory", "cloud_essd"), choice(DISK_LEVELS, rare).optional()),
  ),
  systemDiskProvisionedIops: when(
    is("systemDiskCategory", "cloud_auto"),
    integer({ ...rare, max: 50_000 }).optional(),
  ),
  systemDiskBurstingEnabled: when(is("systemDiskCategory", "cloud_auto"), toggle(rare).optional()),
  systemDiskEncrypted: toggle(rare).optional(),
  systemDiskKmsKey: sticky(when(is("systemDiskEncrypted", true), token(rare).optional())),
  systemDiskEncryptAlgorithm: sticky(
    when(is("systemDiskEncrypted", true), choice(["aes-256"], rare).optional()),
  ),
  systemDiskSnapshotPolicyId: sticky(token(rare).optional()),
};
