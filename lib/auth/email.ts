import * as z from "zod";
import { TypedText } from "@/lib/input";

/** The browser's own rule, which also allows a host with no dot, such as `admin@localhost`. */
export const Email = TypedText.toLowerCase().max(254).regex(z.regexes.html5Email, "email");
