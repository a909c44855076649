import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { driver } from "./driver";

const costs = (actual) => ({ costs: { actual, potential: 9 } });

/** A Spot that gives these items by path, or this status. Other paths are empty. */
async function connect(answers) {
  const asked = [];
  const server = createServer(({ url }, response) => {
    const path = url.split("?")[0];
    const answer = answers[path] ?? [];
    asked.push(path);
    response
      .writeHead(typeof answer === "number" ? answer : 200)
      .end(JSON.stringify({ response: { items: answer } }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const endpoint = new URL(`http://127.0.0.1:${server.address().port}`);
  return { asked, client: driver.connect({ token: "t", accountId: "act-1" }, { endpoint }) };
}

test("a bill has every instance of a group, and outlasts a group whose answer is not understood", async () => {
  const { client, asked } = await connect({
    "/aws/ec2/group": [{ id: "sig-1" }, { id: "sig-2" }, { id: "sig-3", createdAt: "2027-01-05T00:00:00Z" }],
    "/aws/ec2/group/sig-1/costs/detailed": [costs(1), costs(2)],
    "/aws/ec2/group/sig-2/costs/detailed": [costs("n/a")],
  });
  const faults = [];
  expect(await client.monitor.bill("2027-01-01", (fault) => faults.push(fault))).toMatchObject([
    { resourceId: "sig-1", amount: "3" },
  ]);
  expect(faults).toMatchObject([
    { params: { code: "UnexpectedAnswer", message: expect.stringContaining("costs.actual") } },
  ]);
  expect(asked.filter((path) => /sig-[23]/.test(path))).toHaveLength(1);
});

test("once throttled, the client neither retries nor asks anything else", async () => {
  const { client, asked } = await connect({ "/aws/ec2/group": 429 });
  const { awsGroups, gcpGroups } = client.lists("us-east-1");
  for (const list of [awsGroups, gcpGroups])
    await expect(list.load({})).rejects.toThrow("RequestLimitExceeded");
  expect(asked).toEqual(["/aws/ec2/group"]);
});

test("a token is accepted if it lists one cloud's groups, and refused if it lists none", async () => {
  const refusing = { "/setup/account": 401, "/aws/ec2/group": 400, "/azure/compute/group": 400 };
  expect(await (await connect(refusing)).client.identify()).toBe("act-1");
  await expect((await connect({ ...refusing, "/gcp/gce/group": 401 })).client.identify()).rejects.toThrow(
    "HTTP401",
  );
});
