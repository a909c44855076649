import type { shapes } from "@/lib/clouds/spot/shapes.generated";
import type { ArgsOf } from "@/lib/spec/shape";
import { named, resourceType } from "../resource-type";

export const azureGroup = resourceType<
  ArgsOf<(typeof shapes)["spotinst:index/elastigroupAzureV3:ElastigroupAzureV3"]>
>("spotinst:index/elastigroupAzureV3:ElastigroupAzureV3", {
  category: "compute",
  find: named("azureGroups", "name"),
  // An imported group can have secrets. They have no field, so the provider would plan to remove them.
  options: { ignoreChanges: ["secrets"] },
});
