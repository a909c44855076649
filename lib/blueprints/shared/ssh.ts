import { compact } from "es-toolkit";
import * as z from "zod";
import type { Option } from "@/lib/clouds/types";
import { contains, prefixLength } from "@/lib/spec/cidr";
import type { ConnectHint } from "../blueprint";

/** A word that a POSIX shell reads as it stands. */
export function shellWord(word: string): string {
  return /^[\w.@:/-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function sshHints(
  nodes: (Option | undefined)[],
  keyPairName: string | undefined,
  portClosed: boolean,
  login?: string,
): ConnectHint[] {
  const addresses = (fact: string): string[] =>
    nodes.flatMap((node) => z.ipv4().safeParse(node?.facts?.[fact]).data ?? []);
  const isPublic = addresses("publicIp").length > 0;
  const identity = keyPairName && !login ? `-i ${shellWord(`${keyPairName}.pem`)} ` : "";
  const command = addresses(isPublic ? "publicIp" : "privateIp")
    .map((address) => `ssh ${identity}${shellWord(login ?? "root")}@${address}`)
    .join("\n");
  if (!command) return [{ label: "noAddress" }];
  return [
    { label: isPublic ? "ssh" : "sshPrivate", command },
    ...(portClosed ? [{ label: "sshClosed" }] : []),
  ];
}

/** Ranges this wide admit strangers, however they are split up. */
export function worldwide(sources: string[] = []): string[] {
  return sources.filter(
    (range) =>
      prefixLength(range) < 16 &&
      !["10.0.0.0/8", "172.16.0.0/12", "100.64.0.0/10"].some((inner) => contains(inner, range)),
  );
}

/** Why nobody could reach a machine over SSH from outside. An existing security group's rules are not known. */
export function sshGaps(isPublic: boolean, portClosed: boolean): string[] {
  return compact([!isPublic && "noPublicAddress", portClosed && "portClosed"]);
}
