import * as z from "zod";
import { allPages } from "../calls";
import { type CatalogList, STATIC_SECONDS } from "../driver";
import type { AlibabaApi } from "./api";
import { callEhpcV1 } from "./ehpc";
import { callEhpc } from "./ehpc-v2";

const Region = z.object({ RegionId: z.string(), LocalName: z.string().optional() });
const RegionsV1 = z.object({ Regions: z.object({ RegionInfo: z.array(Region) }) });
const RegionsV2 = z.object({ Regions: z.array(Region).default([]), NextToken: z.string().optional() });

/** `home` is asked, because a region without E-HPC has no host to ask. */
export function ehpcRegionLists(home: AlibabaApi): Record<string, CatalogList> {
  return {
    ehpcRegions: {
      maxAgeSeconds: STATIC_SECONDS,
      // This version names them only in Chinese, so the names are those of ECS.
      async load(_params, list) {
        const { RegionInfo } = (await callEhpcV1(home, "ListRegions", {}, RegionsV1)).Regions;
        return (await list("regions")).filter(({ value }) =>
          RegionInfo.some(({ RegionId }) => RegionId === value),
        );
      },
    },
    ehpcV2Regions: {
      maxAgeSeconds: STATIC_SECONDS,
      async load() {
        const regions = await allPages(async (_page, NextToken) => {
          const query = { AcceptLanguage: "en-US", MaxResults: 100, NextToken };
          const page = await callEhpc(home, "ListRegions", query, RegionsV2);
          return { items: page.Regions, nextToken: page.NextToken };
        });
        return regions.map(({ RegionId, LocalName }) => ({ value: RegionId, label: LocalName }));
      },
    },
  };
}
