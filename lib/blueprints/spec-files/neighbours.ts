import { type Issue, joinPath } from "@/lib/platform/issues";
import { isPendingId } from "@/lib/spec/placeholders";
import type { Neighbours } from "../blueprint";
import type { ForeignResource } from "./foreign";
import { isEmpty } from "./placement";

/** Lets one spec take a file's other resources. Properties that it does not use are added to `notes`. */
export function neighboursIn(
  byId: Map<string, ForeignResource>,
  taken: Set<ForeignResource>,
  notes: Issue[],
): Neighbours {
  return {
    find(id, type) {
      const resource = isPendingId(id) ? byId.get(String(id)) : undefined;
      return resource?.type === type && !resource.copies && !taken.has(resource)
        ? resource.properties
        : undefined;
    },
    take(id, used) {
      const resource = byId.get(String(id));
      if (!resource || taken.has(resource)) return;
      taken.add(resource);
      for (const [key, value] of Object.entries(resource.properties))
        if (!used.includes(key) && !isEmpty(value) && (value || !resource.recorded))
          notes.push({ path: joinPath(resource.address, key), code: "notTaken" });
    },
  };
}
