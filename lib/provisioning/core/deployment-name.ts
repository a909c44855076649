import * as z from "zod";
import { TypedText } from "@/lib/platform/input";

/** The name goes into cloud resources and is typed to confirm, so it keeps to what every cloud accepts. */
export const DeploymentName = TypedText.toLowerCase()
  .min(1, { error: "required", abort: true })
  .max(40)
  .pipe(z.string().regex(/^[a-z][a-z\d-]*[a-z\d]$/, "deploymentName"));
