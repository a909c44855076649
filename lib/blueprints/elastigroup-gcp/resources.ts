import type { shapes } from "@/lib/clouds/spot/shapes.generated";
import type { ArgsOf } from "@/lib/spec/shape";
import { named, resourceType } from "../resource-type";

export const gcpGroup = resourceType<ArgsOf<(typeof shapes)["spotinst:gcp/elastigroup:Elastigroup"]>>(
  "spotinst:gcp/elastigroup:Elastigroup",
  { category: "compute", find: named("gcpGroups", "name") },
);
