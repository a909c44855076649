import * as z from "zod";
import { dayOf, monthOf } from "@/lib/platform/calendar";
import { permissionProbe, type ReadinessCheck, runProbes } from "../readiness";
import type { ReadList } from "../types";
import type { VolcengineApi } from "./api";

const POLICIES = "https://console.volcengine.com/iam/policymanage";
const Balance = z.object({ AvailableBalance: z.string(), ArrearsBalance: z.string().default("0") });

export function volcengineReadiness(billing: VolcengineApi, list: ReadList): Promise<ReadinessCheck[]> {
  const today = dayOf(new Date());
  const bill = { BillPeriod: monthOf(today), ExpenseDate: today, GroupPeriod: 1, Limit: 1 };
  return runProbes(
    [
      permissionProbe("ecs:DescribeKeyPairs", POLICIES, () => list("keyPairs"), true),
      permissionProbe("vpc:DescribeVpcs", POLICIES, () => list("vpcs"), true),
      permissionProbe("storage_ebs:DescribeVolumes", POLICIES, () => list("volumes"), true),
      permissionProbe("billing:ListBillDetail", POLICIES, () =>
        billing.post("billing", "ListBillDetail", bill, z.unknown()),
      ),
      {
        id: "balance",
        remedy: "balance",
        subject: "",
        link: "https://console.volcengine.com/finance/",
        action: "billing:QueryBalanceAcct",
        always: true,
        async run() {
          const balance = await billing.post("billing", "QueryBalanceAcct", {}, Balance);
          return {
            ok: Number(balance.AvailableBalance) > 0 && Number(balance.ArrearsBalance) === 0,
            subject: `${balance.AvailableBalance} CNY`,
          };
        },
      },
    ],
    POLICIES,
  );
}
