// This folder holds all that Slipway knows of Pulumi beyond its documented interface: the checkpoint and its files,
// the passphrase cipher, marked values, the plugin folder and the SDK's private parts. Any release may change them.

/** The whole test suite has passed with these CLI releases. */
export const TESTED_CLI = { oldest: "3.125.0", newest: "3.277.0" };

export function untestedCliWarning(version: string): string | undefined {
  const tested = Object.values(TESTED_CLI);
  if (tested.includes(version.replace(/^v/, ""))) return undefined;
  return (
    `Pulumi CLI ${version} has not been tested with Slipway, which reads and writes the CLI's state files. ` +
    `Set SLIPWAY_PULUMI_PATH to ${tested.join(" or ")}.`
  );
}
