import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";

interface Props {
  trigger: ReactNode;
  children(Item: typeof DropdownMenu.Item): ReactNode;
}

/** It opens at once, because it is first drawn when its trigger has been pressed. */
export function MenuPopup({ trigger, children }: Props): ReactNode {
  return (
    <DropdownMenu.Root defaultOpen modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="end"
          sideOffset={4}
          collisionPadding={8}
          className="z-40 max-w-72 min-w-52 panel p-1 shadow-lg"
        >
          {children(DropdownMenu.Item)}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
