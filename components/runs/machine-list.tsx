import type { ReactNode } from "react";

export function MachineList({ machines }: { machines: { id: string; name: string }[] }): ReactNode {
  return (
    <ul>
      {machines.map(({ id, name }) => (
        <li key={id} className="wrap-anywhere">
          {name} <code className="text-xs">{id}</code>
        </li>
      ))}
    </ul>
  );
}
