import type { GatedAction } from "../actions/action";
import type { NodeSummary } from "../core/node-requests";

/** One that can wait for an approval. */
export interface NodeAction extends GatedAction {
  summary: NodeSummary;
}
