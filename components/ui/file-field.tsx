import type { ReactNode } from "react";
import { Labelled } from "./labelled";

export function FileField({
  label,
  help,
  accept,
  multiple,
  onPick,
}: {
  label: string;
  help: string;
  accept?: string;
  multiple?: boolean;
  onPick(file: File, others: File[]): void;
}): ReactNode {
  return (
    <Labelled {...{ label, help }}>
      {(control) => (
        <input
          type="file"
          {...{ accept, multiple }}
          className="block w-full file:mr-3 file:h-9 file:rounded-md file:border file:border-edge file:px-3 file:font-medium"
          onChange={({ target }) => {
            const [file, ...others] = target.files ?? [];
            if (file) onPick(file, others);
            // The same file can then be chosen again once it is corrected.
            target.value = "";
          }}
          {...control}
        />
      )}
    </Labelled>
  );
}
