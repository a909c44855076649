import { type ComponentProps, useState } from "react";

type InputProps = Pick<ComponentProps<"input">, "value" | "onChange" | "onBlur">;

/**
 * For inputs whose values live in the address. One shows what is typed while it has the focus, because the address
 * lags behind. Otherwise it shows the value that the page uses.
 */
export function useFilterInput(): (
  name: string,
  value: string | undefined,
  onChange: (typed: string) => void,
) => InputProps {
  const [typing, setTyping] = useState<{ name: string; text: string }>();
  return (name, value, onChange) => ({
    value: typing?.name === name ? typing.text : (value ?? ""),
    onChange({ target: { value: text } }) {
      setTyping({ name, text });
      onChange(text);
    },
    onBlur: () => setTyping(undefined),
  });
}
