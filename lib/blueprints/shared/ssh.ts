import * as z from "zod";
import type { Option } from "@/lib/clouds/types";
import type { ConnectHint } from "../blueprint";
import type { NetworkSpec } from "./network";

/** A word that a POSIX shell reads as it stands. */
export function shellWord(word: string): string {
  return /^[\w.@:/-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function sshHints(
  node: Option | undefined,
  keyPairName: string | undefined,
  network: NetworkSpec,
): ConnectHint[] {
  const publicIp = z.ipv4().safeParse(node?.facts?.publicIp).data;
  const address = publicIp ?? z.ipv4().safeParse(node?.facts?.privateIp).data;
  if (!address) return [{ label: "noAddress" }];
  const identity = keyPairName ? `-i ${shellWord(`${keyPairName}.pem`)} ` : "";
  const closed = !network.securityGroupId && !network.sshSources;
  return [
    { label: publicIp ? "ssh" : "sshPrivate", command: `ssh ${identity}root@${address}` },
    ...(closed ? [{ label: "sshClosed" }] : []),
  ];
}
