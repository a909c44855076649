import { createHash } from "node:crypto";
import type { ApiRequest } from "./http";

function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

function percentEncode(text: string): string {
  return encodeURIComponent(text).replace(
    /[!'()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

/** The digest of a request that both Alibaba Cloud's and Volcengine's signatures cover. */
export function canonicalDigest({ method, url, headers, body }: ApiRequest, signedHeaders: string): string {
  const query = [...url.searchParams.keys()]
    .sort()
    .map((name) => `${name}=${percentEncode(url.searchParams.get(name) ?? "")}`);
  const headerLines = signedHeaders.split(";").map((name) => `${name}:${headers[name]}\n`);
  return sha256(
    [method, url.pathname, query.join("&"), headerLines.join(""), signedHeaders, sha256(body)].join("\n"),
  );
}
