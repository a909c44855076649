import { token } from "@/lib/spec/controls";
import type { Traits } from "@/lib/spec/field";
import { map } from "@/lib/spec/wire";

/** The cloud reserves these prefixes, and the provider leaves such tags out of what it reads. */
const UNRESERVED_KEY = /^(?!aliyun|acs:|https?:\/\/)/;

/** A resource takes twenty tags, and one names its deployment. */
export function alibabaTags(traits: Traits): ReturnType<typeof map> {
  return map({ ...traits, max: 19 }, token({ rules: [[UNRESERVED_KEY, "reservedTag"]] }));
}
