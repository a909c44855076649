import type { ReactNode } from "react";
import { Labelled } from "./labelled";

export function FileField({
  label,
  help,
  accept,
  onPick,
}: {
  label: string;
  help: string;
  accept: string;
  onPick(file: File): void;
}): ReactNode {
  return (
    <Labelled {...{ label, help }}>
      {(control) => (
        <input
          type="file"
          accept={accept}
          className="block w-full file:mr-3 file:h-9 file:rounded-md file:border file:border-edge file:px-3 file:font-medium"
          onChange={({ target }) => {
            if (target.files?.[0]) onPick(target.files[0]);
            // The same file can then be chosen again once it is corrected.
            target.value = "";
          }}
          {...control}
        />
      )}
    </Labelled>
  );
}
