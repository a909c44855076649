import { choice, picker, secret } from "@/lib/spec/controls";
import { is, when } from "@/lib/spec/field";
import { from } from "./sources";

const CHARACTER_KINDS = [/[A-Z]/, /[a-z]/, /\d/, /[^A-Za-z\d]/];

export const rootPassword = secret({
  min: 8,
  max: 30,
  rules: [
    [(value) => /^[A-Za-z\d()~!@#$%^&*\-_+=|{}[\]:;'<>,.?/]*$/.test(value), "passwordCharacters"],
    [(value) => CHARACTER_KINDS.filter((kind) => kind.test(value)).length >= 3, "passwordKinds"],
  ],
});

export const loginMethod = choice(["keyPair", "password"], { initial: "keyPair", cards: true });

export const loginFields = {
  loginMethod,
  keyPairName: when(is("loginMethod", "keyPair"), picker(from("keyPairs"))),
  password: when(is("loginMethod", "password"), rootPassword),
};
