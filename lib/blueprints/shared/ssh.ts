import * as z from "zod";
import type { Option } from "@/lib/clouds/types";
import type { ConnectHint } from "../blueprint";

/** A word that a POSIX shell reads as it stands. */
export function shellWord(word: string): string {
  return /^[\w.@:/-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function sshHints(
  nodes: (Option | undefined)[],
  keyPairName: string | undefined,
  portClosed: boolean,
): ConnectHint[] {
  const addresses = (fact: string): string[] =>
    nodes.flatMap((node) => z.ipv4().safeParse(node?.facts?.[fact]).data ?? []);
  const isPublic = addresses("publicIp").length > 0;
  const identity = keyPairName ? `-i ${shellWord(`${keyPairName}.pem`)} ` : "";
  const command = addresses(isPublic ? "publicIp" : "privateIp")
    .map((address) => `ssh ${identity}root@${address}`)
    .join("\n");
  if (!command) return [{ label: "noAddress" }];
  return [
    { label: isPublic ? "ssh" : "sshPrivate", command },
    ...(portClosed ? [{ label: "sshClosed" }] : []),
  ];
}
