import type { CredentialsProvider } from "@alicloud/credentials";
import { messageOf } from "@/lib/platform/errors";
import type { ServerIdentity } from "@/lib/platform/settings";
import { cloudError } from "../calls";
import { sdks } from "./sdks";

export interface Key {
  accessKeyId?: string;
  accessKeySecret?: string;
  securityToken?: string;
}

/** The library's default chain is avoided: it would take any key in the environment or the home folder. */
function providerOf(identity: ServerIdentity): CredentialsProvider {
  const { ECSRAMRoleCredentialsProvider, OIDCRoleArnCredentialsProvider } = sdks.credentials;
  return identity.kind === "ecs"
    ? ECSRAMRoleCredentialsProvider.builder().build()
    : OIDCRoleArnCredentialsProvider.builder()
        .withRoleArn(identity.roleArn)
        .withOIDCProviderArn(identity.providerArn)
        .withOIDCTokenFilePath(identity.tokenFile)
        .withRoleSessionName("slipway")
        .build();
}

/** The server's own key is used only to assume a role that a team is allowed. */
export async function serverKey(identity: ServerIdentity): Promise<Key> {
  try {
    const { accessKeyId, accessKeySecret, securityToken } = await providerOf(identity).getCredentials();
    return { accessKeyId, accessKeySecret, securityToken };
  } catch (error) {
    throw cloudError({ code: "ServerIdentityUnavailable", message: messageOf(error).slice(0, 500) });
  }
}
