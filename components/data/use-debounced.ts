import { useEffect, useState } from "react";

/** Follows `value` once it has stayed the same, as JSON, for a moment. */
export function useDebounced<T>(value: T, milliseconds = 250): T {
  const json = JSON.stringify(value);
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(JSON.parse(json)), milliseconds);
    return () => clearTimeout(timer);
  }, [json, milliseconds]);
  return settled;
}
