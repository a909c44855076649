import { expect, test } from "vitest";
import { createRedactor } from "./redact";

test("masks a secret as it is, in JSON, in a URL and in base64, at any depth", () => {
  const redact = createRedactor(['p"a&ss', ""]);
  expect(redact({ lines: ['is p"a&ss', '{"x":"p\\"a&ss"}', "?x=p%22a%26ss", "cCJhJnNz"], count: 1 })).toEqual(
    {
      lines: ["is [secret]", '{"x":"[secret]"}', "?x=[secret]", "[secret]"],
      count: 1,
    },
  );
});

test("a role's token is masked in a quoted request, though no one named it", () => {
  expect(
    createRedactor([])('Post "https://nas/?SecurityToken=CAIS%2Bx&Version=1" SecurityToken%3DCAIS%26V'),
  ).toBe('Post "https://nas/?SecurityToken=[secret]&Version=1" SecurityToken%3D[secret]%26V');
});
