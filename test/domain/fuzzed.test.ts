// What Schemathesis found in the API.
import Ajv from "ajv/dist/2020";
import { expect, test } from "vitest";
import { openApiDocument } from "@/lib/entry/api/openapi";
import * as api from "@/lib/entry/api/operations";
import { parseInput } from "@/lib/platform/input";

test.for(["Pass word 12", "Pässword-12", "Password12\u0001"])(
  "a cluster user's password %j is refused before the cloud sees it",
  (password) => {
    expect(() =>
      parseInput(api.addClusterUser.input, { deploymentId: "", name: "worker", password }),
    ).toThrow(
      expect.objectContaining({
        problem: { code: "invalid", issues: [{ path: "password", code: "passwordCharacters" }] },
      }),
    );
  },
);

test("the repeat of an answer that is not kept fits the description", () => {
  const { paths, components } = openApiDocument();
  const ajv = new Ajv({ strict: false, validateFormats: false });
  const fits = (path, answer) =>
    ajv.validate(
      { ...paths[path].post.responses[200].content["application/json"].schema, components },
      answer,
    );
  for (const path of ["/members/{userId}/reset", "/invitations", "/deployments/{deploymentId}/kubeconfig"])
    expect([fits(path, { replayed: true }), fits(path, {})]).toEqual([true, false]);
  expect(fits("/deployments", { replayed: true })).toBe(false);
});
