import type { shapes } from "@/lib/clouds/spot/shapes.generated";
import type { ArgsOf } from "@/lib/spec/shape";
import { named, resourceType } from "../resource-type";

export const awsGroup = resourceType<ArgsOf<(typeof shapes)["spotinst:aws/elastigroup:Elastigroup"]>>(
  "spotinst:aws/elastigroup:Elastigroup",
  { category: "compute", find: named("awsGroups", "name") },
);
