import type * as z from "zod";
import type { JsonObject } from "@/lib/platform/json";
import { choice, picker, secret } from "@/lib/spec/controls";
import { is, type Traits, unlessImported, when } from "@/lib/spec/field";
import { onceKnown } from "@/lib/spec/placeholders";
import { from } from "./sources";

export const PASSWORD_CHARACTERS = /^[A-Za-z\d()~!@#$%^&*\-_+=|{}[\]:;'<>,.?/]*$/;

const CHARACTER_KINDS = [/[A-Z]/, /[a-z]/, /\d/, /[^A-Za-z\d]/];

export function hasThreeKinds(password: string): boolean {
  return CHARACTER_KINDS.filter((kind) => kind.test(password)).length >= 3;
}

/** No cloud reports a password back. */
export function rootPassword(options: Traits & { max?: number } = {}): z.ZodOptional<z.ZodString> {
  return unlessImported(
    secret({
      min: 8,
      max: 30,
      rules: [
        [(value) => PASSWORD_CHARACTERS.test(value), "passwordCharacters"],
        [hasThreeKinds, "passwordKinds"],
      ],
      ...options,
    }),
  );
}

export function keyPair(options: Traits = {}): z.ZodOptional<z.ZodString> {
  return when(is("loginMethod", "keyPair"), picker(from("keyPairs"), options));
}

export const loginFields = {
  loginMethod: choice(["keyPair", "password"], { initial: "keyPair", cards: true }),
  keyPairName: keyPair(),
  password: when(is("loginMethod", "password"), rootPassword()),
};

export function loginMethodOf(keyPairName: unknown): "keyPair" | "password" {
  return keyPairName ? "keyPair" : "password";
}

/** Infers the login method, which no file states. `otherwise` is for a file with no key or password. */
export function impliedLogin(
  { keyName, keyPairName = keyName, password, kmsEncryptedPassword }: JsonObject,
  otherwise = "keyPair",
): JsonObject {
  const withoutKey = kmsEncryptedPassword ? "kms" : password ? "password" : undefined;
  if (!keyPairName) return { loginMethod: withoutKey ?? otherwise };
  // A module often sets both a key and a password from variables, so the method waits for the key.
  return { loginMethod: withoutKey ? onceKnown(keyPairName, () => "keyPair") : "keyPair" };
}
