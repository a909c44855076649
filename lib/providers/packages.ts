export const PACKAGE_NAMES = ["alicloud", "spotinst", "volcengine"] as const;
export type PackageName = (typeof PACKAGE_NAMES)[number];

export interface PackageInfo {
  version: string;
  /** The npm package of its SDK, if Slipway has it. Without one, resources are registered by their type token. */
  sdk?: string;
  pluginDownloadURL?: string;
}

/** The Pulumi providers, at the versions that the shapes beside this file were taken from. */
export const PACKAGES: Record<PackageName, PackageInfo> = {
  alicloud: { version: "3.108.0", sdk: "@pulumi/alicloud" },
  spotinst: { version: "3.137.0" },
  volcengine: { version: "0.0.47", pluginDownloadURL: "github://api.github.com/volcengine" },
};
