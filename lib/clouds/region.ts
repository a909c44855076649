import { TypedText } from "@/lib/platform/input";

/** A region becomes part of a host name, so it may hold nothing that would make that another host. */
export const Region = TypedText.toLowerCase().regex(/^[a-z][a-z\d-]{1,39}$/, "malformed");
