import { useSyncExternalStore, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { ProblemNotice } from "@/components/ui/notice";

interface Props {
  title: string;
  submit: string;
  action: {
    isPending: boolean;
    isSuccess: boolean;
    error: Error | null;
    mutate(values: Record<string, unknown>): void;
  };
  children: ReactNode;
}

export function DoorForm({ title, submit, action, children }: Props): ReactNode {
  const hydrated = useSyncExternalStore(
    () => () => {},
    () => true,
    () => false,
  );
  return (
    // POST, so that no password can reach the address bar before the script has loaded.
    <form
      method="post"
      noValidate
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        action.mutate(Object.fromEntries(new FormData(event.currentTarget)));
      }}
    >
      <h1 className="text-lg font-semibold">{title}</h1>
      {children}
      <ProblemNotice error={action.error} />
      <Button
        type="submit"
        variant="primary"
        className="w-full"
        disabled={!hydrated}
        busy={action.isPending || action.isSuccess}
      >
        {submit}
      </Button>
    </form>
  );
}
