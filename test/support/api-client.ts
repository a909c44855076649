// test/api.test.ts generates `./api` from the OpenAPI document, then checks and runs this.
import createClient from "openapi-fetch";
import type { paths } from "./api";

const client = createClient<paths>({
  baseUrl: `${process.env.SLIPWAY_URL}/api/v1`,
  headers: { authorization: `Bearer ${process.env.TOKEN}` },
});

function answerOf<Data>({ data, error }: { data?: Data; error?: { detail: string } }): Data {
  if (!data) throw new Error(error?.detail);
  return data;
}

const [account] = answerOf(await client.GET("/accounts")).data.filter(({ cloud }) => cloud === "spot");
const body = {
  name: "generated",
  blueprintId: "elastigroup-gcp",
  accountId: account.id,
  region: "us-central1",
  preset: "batch",
};
const { runId } = answerOf(await client.POST("/deployments", { body }));
const rested = async () =>
  answerOf(await client.GET("/runs/{runId}", { params: { path: { runId }, query: { wait: 200 } } }));

await rested();
answerOf(await client.POST("/runs/{runId}/confirm", { params: { path: { runId } } }));
const { status, deployment } = await rested();
console.log(status, deployment.status);
